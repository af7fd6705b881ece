"""The open branches of the tree as numbered rows, in a time independent of the row count."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from zkui.live.listing import Listing
from zkui.znodes import paths


class _RowRange(NamedTuple):
    """Siblings on consecutive rows."""

    row: int
    parent: str
    start: int
    stop: int


class Rows:
    """Maps row numbers to paths and back. Row 0 is the root."""

    def __init__(self, listings: Mapping[str, Listing]) -> None:
        self.listings = listings
        self._runs: list[_RowRange] = []
        self._runs_of: dict[str, list[_RowRange]] = defaultdict(list)
        self._length = 1
        open_children: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for path in listings.keys() - {paths.ROOT}:
            position = self._position(path)
            if position is not None:
                open_children[paths.parent(path)].append((position, path))
        for children in open_children.values():
            children.sort(reverse=True)
        stack = [(paths.ROOT, 0)] if paths.ROOT in listings else []
        while stack:
            parent, start = stack.pop()
            stop = len(listings[parent])
            if open_children[parent]:
                position, child = open_children[parent].pop()
                stop = position + 1
                stack += [(parent, stop), (child, 0)]
            if start < stop:
                self._runs.append(run := _RowRange(self._length, parent, start, stop))
                self._runs_of[parent].append(run)
                self._length += stop - start

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, row: int) -> str:
        if row == 0:
            return paths.ROOT
        run = self._runs[bisect_right(self._runs, row, key=lambda run: run.row) - 1]
        return paths.join(run.parent, self.listings[run.parent][run.start + row - run.row])

    def row_of(self, path: str) -> int | None:
        if path == paths.ROOT:
            return 0
        position = self._position(path)
        for run in self._runs_of.get(paths.parent(path), ()):
            if position is not None and run.start <= position < run.stop:
                return run.row + position - run.start
        return None

    def _position(self, path: str) -> int | None:
        siblings = self.listings.get(paths.parent(path))
        return None if siblings is None else siblings.position(paths.name(path))
