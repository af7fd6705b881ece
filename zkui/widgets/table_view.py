"""A report's rows in columns that shrink to fit, with marks on those that were added or removed."""

import time
from collections.abc import Hashable, Sequence

from rich.cells import cell_len

from zkui.live.events import FRESH_SECONDS
from zkui.reports.report import Row
from zkui.reports.results import Column
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line, Span

_ROWS_MEASURED = 300
_NARROWEST = 8
_MOST_MARKED = 2_000
_SECONDS_GONE = 10


class TableView(CursorLines):
    """A table whose cursor stays on the same row's key from one reading to the next."""

    _columns: Sequence[Column] = ()
    _rows: Sequence[Row] = ()
    _widths: Sequence[int] = ()

    def __init__(self) -> None:
        super().__init__(id="table")
        self._added: dict[Hashable, float] = {}
        self._removed: dict[Hashable, float] = {}

    def show(self, columns: Sequence[Column], rows: Sequence[Row]) -> None:
        key = self._rows[self.cursor].key if self._rows else None
        if tuple(columns) == tuple(self._columns) and len(rows) + len(self._rows) <= _MOST_MARKED:
            rows = self._with_removed(rows)
        self._columns, self._rows = columns, rows
        if not (self.cursor < len(rows) and rows[self.cursor].key == key):
            self.cursor = next((n for n, row in enumerate(rows) if row.key == key), self.cursor)
        self.cursor = max(min(self.cursor, len(rows) - 1), 0)
        self.redraw(len(rows))
        self._fit()
        self.moved()

    @property
    def selected(self) -> Row | None:
        """The row under the cursor, or None if it is shown only as having just been removed."""
        row = self._rows[self.cursor] if self._rows else None
        return None if row is None or row.key in self._removed else row

    def heading(self) -> Line:
        return [("  ", "plain"), *self._laid_out([(c.heading, "muted") for c in self._columns])]

    def on_resize(self) -> None:
        self._fit()

    def _with_removed(self, rows: Sequence[Row]) -> list[Row]:
        now, present = time.monotonic(), {row.key for row in rows}
        before = {row.key for row in self._rows} - self._removed.keys()
        came = {key: self._added.get(key, 0.0) if key in before else now for key in present}
        self._added = {key: at for key, at in came.items() if now - at < FRESH_SECONDS}
        went = {r.key: self._removed.get(r.key, now) for r in self._rows if r.key not in present}
        self._removed = {key: at for key, at in went.items() if now - at < _SECONDS_GONE}
        merged = list(rows)
        for position, row in enumerate(self._rows):
            if row.key in self._removed:
                merged.insert(position, row)
        return merged

    def _fit(self) -> None:
        sample = self._rows[:: len(self._rows) // _ROWS_MEASURED + 1]
        widths = [
            max([len(column.heading), *(cell_len(self._span(row, n)[0]) for row in sample)])
            for n, column in enumerate(self._columns)
        ]
        gap = 2 if sum(widths) + 2 * len(widths) <= self.text_width else 1
        excess = sum(widths) + gap * (len(widths) - 1) + 2 - self.text_width
        while excess > 0 and max(widths, default=0) > _NARROWEST:
            widest = max(widths)
            cut = max(min(excess, widest // 8), 1)
            widths[widths.index(widest)] -= cut
            excess -= cut
        self._widths, self._gap = widths, " " * gap
        self.refresh()

    def _span(self, row: Row, column: int) -> Span:
        cell = row.cells[column]
        text, style = (cell, self._columns[column].style) if isinstance(cell, str) else cell
        return printable(text), style

    def _laid_out(self, spans: Sequence[Span]) -> list[Span]:
        line = []
        for (text, style), width, column in zip(spans, self._widths, self._columns, strict=True):
            text = shorten(text, width, 0 if column.cut_at_end else width // 2)
            padding = " " * (width - cell_len(text))
            line.append(
                ((padding + text if column.right_aligned else text + padding) + self._gap, style)
            )
        return line

    def line(self, index: int) -> Line:
        row = self._rows[index]
        spans = self._laid_out([self._span(row, n) for n in range(len(self._columns))])
        if row.key in self._removed:
            return [("- ", "bad"), *((text, "faint") for text, _ in spans)]
        return [("+ " if row.key in self._added else "  ", "good"), *spans]


class RankingView(TableView):
    """A table whose rows change places, with no marks. A cursor on the first row stays there."""

    def show(self, columns: Sequence[Column], rows: Sequence[Row]) -> None:
        if not self.cursor:
            self._rows = ()
        before = self.cursor
        super().show(columns, rows)
        if self.cursor != before:
            self.move_to(self.cursor)

    def _with_removed(self, rows: Sequence[Row]) -> list[Row]:
        return list(rows)
