"""Reads the text that names a SOURCE. Nothing is opened, and no host is looked up."""

# Unlike Path's, os.path's tests accept a word too long for a file's name, such as a list of hosts.
# ruff: noqa: PTH110, PTH112, PTH113
import os.path
import re
from pathlib import Path
from typing import NamedTuple

from zkui.connections.locations import Location, is_profile, resolve_location
from zkui.errors import InputError
from zkui.files import user_path
from zkui.znodes import paths
from zkui.znodes.printable import printable

# These endings, also mistyped or with one more after them, mark a file and not a host.
_FILE_ENDING = re.compile(
    r"(?i)\.(?:y[aml]{1,4}|j[son]{2,4}|gz|bak|txt|properties|(?:ya?ml|json)\.\w+)\Z"
)
_MOMENT = re.compile(r"\A[^:]+@(?:0[xX]|-[0-9]|[0-9]{1,2}:[0-9]{2}|[0-9]{4}-[0-9]{2}-)")


class DiskLocation(NamedTuple):
    """A source on disk that is not open yet, and a path in it."""

    file: Path | None
    """None for stdin."""
    path: str | None = None
    """The whole path that the node had on its server. None for all that the file holds."""
    moment: str | None = None
    """The WHEN of `FILE@WHEN`, as it was typed."""
    log_dir: Path | None = None
    """For a data directory, where its transaction logs are kept if that is elsewhere."""


def parse_source(
    text: str, *, bare_hosts: bool = True, profile_wins: bool = False
) -> Location | DiskLocation:
    """Read `prod`, `prod:/config`, `zk1:2181:/config`, `FILE`, `FILE:/config` or `-`.

    A word that names something on disk is never a host. With `bare_hosts` off, neither is any
    other dotted word that has no port and no path. A word that is both a file and a profile is
    refused, unless `profile_wins`.
    """
    word, moment, path = _split(text)
    if word == "-" or word.startswith((".", "/", "~")) or moment is not None:
        return parse_file(text)
    if os.path.exists(word):
        if not is_profile(word):
            return parse_file(text)
        if path is None and not profile_wins and not os.path.isdir(word):
            raise InputError(
                f"{word} is both a file and a profile. For the file, write ./{word}; "
                f"for the profile, write {word}:/."
            )
    elif "@" in word and not is_profile(word) and _MOMENT.search(word):
        name = word.rpartition("@")[0]
        problem = f"There is no directory {printable(name)}."
        if is_profile(name):
            problem += " A server does not tell its past: give its data directory, not its profile."
        raise InputError(problem)
    elif (
        "." in word and ":" not in word and (_FILE_ENDING.search(word) or not (bare_hosts or path))
    ):
        raise InputError(
            f"There is no file {printable(word)}. For a host of that name, add its port."
        )
    return resolve_location(text)


def parse_file(text: str) -> DiskLocation:
    """Read `FILE`, `FILE:/config` or `-`, where only a file can be meant."""
    word, moment, path = _split(text)
    if not word:
        # An unset variable in a script must not stand for the working directory.
        raise InputError("The name of the file or folder is empty.")
    file = None if word == "-" else user_path(word)
    return DiskLocation(file, path and paths.check(path), moment)


def names_file(text: str) -> bool:
    """Whether the word of `WORD` or `WORD:/path` is a file that exists, or has an @WHEN.

    A folder counts only with a path, since many nodes have a folder's name, as `/` has.
    """
    word, moment, path = _split(text)
    exists = os.path.isfile if path is None else os.path.exists
    return moment is not None or exists(user_path(word))


def _split(text: str) -> tuple[str, str | None, str | None]:
    """The word, the moment and the path of `WORD@WHEN:/path`. A file's name may hold @ or `:/`."""
    word, separator, rest = text.partition(":/")
    path: str | None = f"/{rest}"
    if not separator or rest.startswith("/") or os.path.isfile(text):
        word, path = text, None
    name, _, moment = word.rpartition("@")
    if name and not os.path.exists(user_path(word)) and os.path.exists(user_path(name)):
        return name, moment, path
    return word, None, path
