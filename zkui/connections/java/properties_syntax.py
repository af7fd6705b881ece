"""The syntax of a properties file, as `java.util.Properties.load` reads it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import javaproperties

from zkui.files import decode_text, error_at

LINE_END = re.compile(r"\r\n?|\n")
_KEY = re.compile(r"((?:[^\\=: \t\f]++|\\.)*+)[ \t\f]*([=:]?)[ \t\f]*")

# A control code, a character of UTF-8, or a word with no ASCII in it, as in GBK and Cyrillic.
_NOT_LATIN_1 = re.compile(
    rb"[\0\x80-\x9f]|[\xc2-\xdf][\xa0-\xbf]|[\xe0-\xf4][\xa0-\xbf]{2}|[\xa0-\xff]{4}"
)


class PropertyLine(NamedTuple):
    line: int
    """Where it starts, counted from 0."""
    key: str
    separator: str
    """`=`, `:`, or nothing where only white space follows the key."""
    value: str


def decode_properties(content: bytes, file: Path | str, encoding: str = "utf-8-sig") -> str:
    """The text of a file in `encoding`, or in ISO 8859-1, which is Java's own for properties.

    Any bytes are valid ISO 8859-1, so it is chosen only for those that look like it.
    """
    return decode_text(content, file, encoding if _NOT_LATIN_1.search(content) else "latin-1")


def property_lines(text: str, file: Path | str) -> Iterator[PropertyLine]:
    """The entries in order. A key may come again, and then the last one counts."""
    for line, whole in _logical_lines(text):
        _, key, separator, value = _KEY.split(whole, maxsplit=1)
        if "\\" in whole:
            try:
                key, value = javaproperties.unescape(key), javaproperties.unescape(value)
                (key + value).encode()  # Refuses half of a surrogate pair.
            except (javaproperties.InvalidUEscapeError, UnicodeEncodeError):
                problem = "a \\u escape is malformed. Write a backslash as \\\\."
                raise error_at(file, line, problem) from None
        yield PropertyLine(line, key, separator, value)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Drop comments, and join continued lines, for which the library takes quadratic time."""
    first = 0
    parts: list[str] = []
    for number, physical in enumerate([*LINE_END.split(text), ""]):
        line = physical.lstrip(" \t\f")
        if not parts:
            if line.startswith(("#", "!")):
                continue
            first = number
        goes_on = (len(line) - len(line.rstrip("\\"))) % 2
        if part := line[:-1] if goes_on else line:
            parts.append(part)
        if parts and not goes_on:
            yield first, "".join(parts)
            parts.clear()
