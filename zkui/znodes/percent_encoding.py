"""Decodes names that are percent-encoded URLs, as Dubbo's are, for display only."""

import re
from urllib.parse import unquote_plus

_ENCODED_URL = re.compile(r"[a-z][a-z0-9.-]*%3A%2F%2F", re.IGNORECASE)


def readable_name(name: str) -> str:
    if "%" not in name or not _ENCODED_URL.match(name):
        return name
    try:
        return unquote_plus(name, errors="strict")
    except UnicodeDecodeError:
        return name


def readable_path(path: str) -> str:
    return "/".join(map(readable_name, path.split("/"))) if "%" in path else path


def containing(needle: str, names: list[str]) -> list[str]:
    """The names that contain this text in any letter case, either decoded or as stored."""
    needle = needle.casefold()
    is_encoded = "%" in needle
    return [
        name
        for name in names
        if needle in (readable_name(name) if "%" in name else name).casefold()
        or (is_encoded and needle in name.casefold())
    ]
