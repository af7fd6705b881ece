"""Splits a line into words as zkCli does: only a quote that begins a word means anything."""

import re
from typing import NamedTuple

HIDDEN = "********"
"""What the history shows in place of words that may hold a credential."""

_WORD = re.compile(r""""([^"]*)"|'([^']*)'|([^"'\s]\S*)""", re.ASCII)


class Word(NamedTuple):
    text: str
    start: int
    end: int
    """Its place in the line, quotes included."""


def locate(line: str) -> list[Word]:
    return [Word(match[match.lastindex or 0], *match.span()) for match in _WORD.finditer(line)]


def split(line: str) -> list[str]:
    """The words of a line. A comment, which begins with #, has none."""
    if line.lstrip().startswith("#"):
        return []
    return [double or single or bare for double, single, bare in _WORD.findall(line)]


def quote(word: str) -> str | None:
    """A spelling that splits back into this word, if there is one."""
    for spelling in word, f'"{word}"', f"'{word}'":
        if [found.text for found in locate(spelling)] == [word]:
            return spelling
    return None
