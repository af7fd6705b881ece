"""Where two lists of lines differ, in O(n log n). difflib is cubic on repetitive input."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

_ROUNDS = 4

Edit = tuple[range, range]
"""The old lines that go, and the new lines that take their place."""


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """The edits that turn `old` into `new`, in order. They are not always the fewest possible."""
    return _edits(old, new, range(len(old)), range(len(new)), _ROUNDS)


def _edits(
    old: Sequence[str], new: Sequence[str], gone: range, come: range, rounds: int
) -> Iterator[Edit]:
    head = _equal_run(old, new, gone, come)
    gone, come = gone[head:], come[head:]
    tail = _equal_run(old, new, gone[::-1], come[::-1])
    gone, come = gone[: len(gone) - tail], come[: len(come) - tail]
    anchors = _anchors(old, new, gone, come) if rounds and gone and come else []
    if not anchors:
        if gone or come:
            yield gone, come
        return
    left, right = gone.start, come.start
    for i, j in (*anchors, (gone.stop, come.stop)):
        if left < i or right < j:
            yield from _edits(old, new, range(left, i), range(right, j), rounds - 1)
        left, right = i + 1, j + 1


def _equal_run(old: Sequence[str], new: Sequence[str], gone: range, come: range) -> int:
    pairs = enumerate(zip(gone, come, strict=False))
    return next((n for n, (i, j) in pairs if old[i] != new[j]), min(len(gone), len(come)))


def _anchors(
    old: Sequence[str], new: Sequence[str], gone: range, come: range
) -> list[tuple[int, int]]:
    """Pairs of equal lines: those that occur once on each side, or else those in the same place."""
    in_old, in_new = Counter(old[i] for i in gone), Counter(new[j] for j in come)
    place = {new[j]: j for j in come if in_new[new[j]] == in_old.get(new[j]) == 1}
    if place:
        return _longest_rising([(i, place[old[i]]) for i in gone if old[i] in place])
    return [(i, j) for i, j in zip(gone, come, strict=False) if old[i] == new[j]]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    lowest_ends: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(lowest_ends, j)
        lowest_ends[length : length + 1] = [j]
        lengths.append(length + 1)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(chain):
            chain.append(pair)
    return chain[::-1]
