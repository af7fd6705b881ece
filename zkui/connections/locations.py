"""Parses the command line's TARGET (an ensemble) and LOCATION (a path in one)."""

from collections.abc import Mapping
from typing import NamedTuple

from zkui.connections.hosts import parse_connect_string
from zkui.connections.profile import DEFAULT_PORT, Profile
from zkui.connections.profiles.names import could_name_profile
from zkui.did_you_mean import nearest
from zkui.errors import InputError
from zkui.znodes import paths
from zkui.znodes.printable import printable


class Location(NamedTuple):
    """An ensemble that is not connected yet, and a path in it."""

    profile: Profile
    path: str | None
    """None where only a target was given."""


def resolve_location(text: str) -> Location:
    """Read `TARGET` or `TARGET:/path`."""
    target, separator, path = text.partition(":/")
    if not separator or path.startswith("/"):
        return Location(resolve_target(text), None)
    return Location(resolve_target(target), paths.check(f"/{path}"))


def is_profile(word: str) -> bool:
    """Whether a saved profile has this name."""
    return could_name_profile(word) and word in _saved_profiles()


def resolve_target(text: str) -> Profile:
    """Read a profile's name or a connect string."""
    word, slash, path = text.strip().partition("/")
    if slash and word in ("", ".", "..", "~"):
        raise InputError(
            f"{printable(text)} is a path, and a server is needed: a profile or host:port, as in "
            "prod:/config."
        )
    if not could_name_profile(word):
        return parse_connect_string(text)
    profiles = _saved_profiles()
    if word not in profiles:
        # A mistyped profile must not connect in clear text to a host of that name.
        meant = nearest(word, profiles)
        hint = f"Did you mean '{meant}'?" if meant else "`zkui profile list` shows them."
        raise InputError(
            f"There is no profile '{word}'. {hint} "
            f"For a host of that name, write {word}:{DEFAULT_PORT}{printable(slash + path)}."
        )
    if slash:
        raise InputError(f"'{word}' is a profile. For a path, write {word}:/{printable(path)}.")
    profile = profiles[word]
    if isinstance(profile, InputError):
        raise profile
    return profile


def _saved_profiles() -> Mapping[str, Profile | InputError]:
    # Imported only now: a connect string must not pay for PyYAML.
    from zkui.connections.profiles.file import read_profiles

    return read_profiles()
