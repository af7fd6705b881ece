"""Finds the part of a text that belongs on a screen row, without cutting all of it up first."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence

from rich.cells import chop_cells

_MEASURED_CHARACTERS = 20_000


class Wrapped:
    """Lines wrapped to a width, as a sequence of screen rows."""

    def __init__(self, lines: Sequence[str], width: int) -> None:
        self._lines, self._width = lines, max(width, 2)
        self._exact = len(lines) < _MEASURED_CHARACTERS > sum(map(len, lines))
        self._first_rows: Sequence[int] = range(len(lines) + 1)
        if max(map(len, lines), default=0) > self._width // 2:
            narrow = self._width // 2
            counts = [1 if len(line) <= narrow else len(self._cuts(line)) for line in lines]
            self._first_rows = list(itertools.accumulate(counts, initial=0))

    def __len__(self) -> int:
        return self._first_rows[-1]

    def first_row(self, line_number: int) -> int:
        return self._first_rows[line_number]

    def line_number(self, row: int) -> int:
        return bisect_right(self._first_rows, row) - 1

    def __getitem__(self, row: int) -> tuple[str, int, int]:
        """A line, and where the row starts and stops in it."""
        number = self.line_number(row)
        line, part = self._lines[number], row - self._first_rows[number]
        cuts = self._cuts(line) or [0]
        return line, cuts[part], cuts[part + 1] if part + 1 < len(cuts) else len(line)

    def _cuts(self, line: str) -> Sequence[int]:
        if line.isascii():
            return range(0, len(line), self._width)
        if not self._exact:
            # Measuring a long text is slow, and no character is wider than two cells.
            return range(0, len(line), self._width // 2)
        return list(itertools.accumulate(map(len, chop_cells(line, self._width)[:-1]), initial=0))
