"""Tells a file from a location, where an argument may be either."""

import os.path
from pathlib import Path

from zkui.connections.locations import Location, resolve_location
from zkui.errors import InputError

_FILE_ENDINGS = (".yaml", ".yml", ".json", ".gz")


def file_or_stream(text: str) -> Path | None:
    return None if text == "-" else Path(text)


def file_or_location(text: str, *, bare_hosts: bool = False) -> Location | Path | None:
    """None is stdin. With `bare_hosts`, a dotted word that looks like no file is a host."""
    if text == "-" or text.startswith((".", "/")):
        return file_or_stream(text)
    # Unlike Path's, these tests take a path too long for a file's name, as a location may be.
    is_file = os.path.exists(text) and not os.path.isdir(text)  # noqa: PTH110, PTH112
    # backup.yaml is a host's name too. A mistyped file must not be looked up on the network.
    may_be_host = bare_hosts and not is_file and not text.lower().endswith(_FILE_ENDINGS)
    if "." in text and ":" not in text and not may_be_host:
        if not is_file:
            raise InputError(f"There is no file {text}. For a host of that name, add its port.")
        return Path(text)
    if not is_file:
        return resolve_location(text)
    try:
        location = resolve_location(text)
    except InputError:
        return Path(text)
    as_location = "rename the file" if location.path else f"write {text}:/"
    raise InputError(
        f"{text} is both a file and a location. For the file, write ./{text}; "
        f"for the location, {as_location}."
    )
