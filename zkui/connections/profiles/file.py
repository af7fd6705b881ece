"""Finding and reading the profiles file."""

import os
from pathlib import Path

from yaml import MappingNode

from zkui import yaml_files
from zkui.connections.profile import Profile
from zkui.connections.profiles.names import PROFILE_KEYS, check_name
from zkui.connections.profiles.section import Section, is_empty
from zkui.connections.profiles.settings import read_profile
from zkui.did_you_mean import nearest
from zkui.errors import InputError
from zkui.files import decode_text, read_limited, user_path

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 20

Entries = dict[str, Profile | InputError]
"""Each profile in the file's order, or what is wrong with it."""


def profiles_path() -> Path:
    if named := os.environ.get("ZKUI_CONFIG"):
        return user_path(named).absolute()

    from platformdirs import user_config_path

    return user_config_path("zkui") / "profiles.yaml"


def read_profiles() -> Entries:
    """Read every profile. It raises only for an error that affects the whole file."""
    file = profiles_path()
    return parse_profiles(decode_text(read_content(file), file), file)


def read_content(file: Path) -> bytes:
    """The file's content: empty if it is missing, and an error if it cannot be read."""
    try:
        file.stat()
    except FileNotFoundError:
        return b""
    except OSError:
        pass  # Reading it reports the cause.
    return read_limited(file, MAX_BYTES)


def parse_profiles(text: str, file: Path) -> Entries:
    listing = profiles_section(top_section(text, file))
    if listing is None:
        return {}
    entries: Entries = {}
    for name in listing.values:
        try:
            with listing.errors_at(name):
                check_name(name)
            entries[name] = read_profile(name, listing.section(name, PROFILE_KEYS))
        except InputError as error:
            # This may be a `tls` that lost its indent, leaving the profile above in clear text.
            if _is_stray_setting(name, listing):
                raise listing.error(
                    name, "this looks like a setting, not a profile. Indent it under its profile."
                ) from None
            entries[name] = error
    return entries


def _is_stray_setting(name: str, listing: Section) -> bool:
    settings = listing.values[name]
    has_hosts = isinstance(settings, MappingNode) and any(
        key.value == "hosts" for key, _ in settings.value
    )
    return not has_hosts and nearest(name, PROFILE_KEYS) is not None


def top_section(text: str, file: Path) -> Section | None:
    root = yaml_files.compose(text, file, MAX_DEPTH)
    if root is None or is_empty(root):
        return None
    return Section(file, "the top level", root, ["profiles"])


def profiles_section(top: Section | None) -> Section | None:
    if top is None or "profiles" not in top or is_empty(top.values["profiles"]):
        return None
    return top.section("profiles", None)
