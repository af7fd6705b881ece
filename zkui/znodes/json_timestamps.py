"""Puts a readable time beside epoch milliseconds in laid-out JSON."""

import re
from collections.abc import Iterator, Sequence

from zkui.znodes import units

# From 2001 to 2096, as a whole value: a number, or a string as Kafka writes it.
_MILLISECONDS = re.compile(r'(?:\s*+|.*": )("?)([1-3][0-9]{12})\1,?')
_NEAR_THE_END = slice(-3, -2)
"""A digit there is a quick test that spares most lines the pattern."""
_NOTE = "  // "


def with_time(line: str) -> str:
    match = line[_NEAR_THE_END].isdigit() and _MILLISECONDS.fullmatch(line)
    if not match or _is_round(int(match[2])):
        return line
    return f"{line}{_NOTE}{units.moment(int(match[2]))}"


def fitted(lines: Sequence[str], width: int) -> Iterator[str]:
    """Fit lines to a width, by moving a time that would wrap to the line under its number."""
    for line in lines:
        if len(line) > width and line[-1].isdigit() and line[-3:-2] == ":" and _NOTE in line:
            value, _, time = line.rpartition(_NOTE)
            yield value
            yield " " * (len(value) - len(value.lstrip())) + _NOTE + time
        else:
            yield line


def _is_round(number: int) -> bool:
    """Whether the number is likelier a size or a limit. As a time, 1 TiB would fall in 2004."""
    return number % 2**30 == 0 or number % 10**10 == 0
