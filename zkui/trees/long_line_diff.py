"""The parts in which two long lines differ, each with a little of what surrounds it."""

import itertools
import os.path
import re
from collections.abc import Iterator

from zkui.trees.line_diff import edits

_CONTEXT = 40
# Where a piece ends depends on its content, so that two lines are cut alike after an insertion.
_PIECE = r"[^\s,;&>]{1,16}+[^\s,;&>aA0]{0,48}+[\s,;&>]?|[\s,;&>]"


def changed_parts(old: str, new: str) -> list[tuple[str, str]]:
    """An old and a new excerpt for each place that differs. Places that are near share one."""
    places: list[tuple[range, range]] = []
    for gone, come in _differences(old, new):
        if places and gone.start - places[-1][0].stop <= 2 * _CONTEXT:
            last_gone, last_come = places.pop()
            places.append((range(last_gone.start, gone.stop), range(last_come.start, come.stop)))
        else:
            places.append((gone, come))
    places = places or [(range(0), range(0))]
    return [(_excerpt(old, gone), _excerpt(new, come)) for gone, come in places]


def _differences(old: str, new: str) -> Iterator[tuple[range, range]]:
    """The characters that go, and those that take their place."""
    gone, come = _trimmed(old, new, range(len(old)), range(len(new)))
    was = re.findall(_PIECE, old[gone.start : gone.stop])
    now = re.findall(_PIECE, new[come.start : come.stop])
    left = list(itertools.accumulate(map(len, was), initial=gone.start))
    right = list(itertools.accumulate(map(len, now), initial=come.start))
    for i, j in edits(was, now):
        yield _trimmed(
            old, new, range(left[i.start], left[i.stop]), range(right[j.start], right[j.stop])
        )


def _trimmed(old: str, new: str, gone: range, come: range) -> tuple[range, range]:
    """The two ranges without the start and the end that they have in common."""
    was, now = old[gone.start : gone.stop], new[come.start : come.stop]
    head = len(os.path.commonprefix([was, now]))  # noqa: RUF071
    tail = len(os.path.commonprefix([was[head:][::-1], now[head:][::-1]]))  # noqa: RUF071
    return range(gone.start + head, gone.stop - tail), range(come.start + head, come.stop - tail)


def _excerpt(text: str, part: range) -> str:
    start, stop = max(part.start - _CONTEXT, 0), part.stop + _CONTEXT
    return ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")
