"""Sorting and comparing a node's children, of which there may be millions.

One call into C holds the interpreter until it returns, and no key is answered meanwhile. So
nothing here makes such a call over a whole list.
"""

import functools
import re
from bisect import bisect_left

from zkui.znodes import paths

_SHORT = 20_000
_STRIDE = 256
_DIGITS = re.compile(r"[0-9]+")


def sort(names: list[str]) -> list[str]:
    """Sort by code point, as `sorted` does, but in short steps."""
    if len(names) <= _SHORT:
        return sorted(names)
    pivots = sorted(names[:: _SHORT // 10])
    buckets: list[list[str]] = [[] for _ in range(len(pivots) + 1)]
    for name in names:
        buckets[bisect_left(pivots, name)].append(name)
    result: list[str] = []
    for bucket in buckets:
        result += sorted(bucket)
    return result


def sort_naturally(names: list[str]) -> list[str]:
    """Sort so that 2 comes before 10, with sequential nodes last and in order of creation."""
    return sorted(names, key=_natural_key)


@functools.lru_cache(maxsize=_SHORT)
def _natural_key(name: str) -> tuple[bool, int, str]:
    """The key of `sort_naturally`. Cached, since a busy node is sorted again at every change."""
    number = paths.sequence(name)
    padded = _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold())
    return number is not None, number or 0, padded


def compare(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """The names that were removed and those that were added, between two sorted lists."""
    removed, added = [], []
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] < new[j]:
            removed.append(old[i])
            i += 1
        elif old[i] > new[j]:
            added.append(new[j])
            j += 1
        else:
            skip = i % _STRIDE == 0 and old[i : i + _STRIDE] == new[j : j + _STRIDE]
            step = _STRIDE if skip else 1
            i, j = i + step, j + step
    return removed + old[i:], added + new[j:]


def starting_with(prefix: str, names: list[str]) -> range:
    """The positions of the matches in a sorted list."""
    return range(bisect_left(names, prefix), bisect_left(names, prefix + "\U0010ffff"))
