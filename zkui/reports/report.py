"""A view of the ensemble or its data. The shell prints it, and the browser keeps it live."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zkui.reports.results import Column, Result, Table
from zkui.znodes.printable import printable
from zkui.znodes.styled import Line, Span


class Row(NamedTuple):
    key: Hashable
    """What it is about, by which it is followed from one reading to the next."""
    cells: Sequence[str | Span]
    path: str | None = None
    """The node to jump to."""
    details: Sequence[Span] = ()
    """Lines that the browser shows while it is selected."""


@dataclass
class Report(Result):
    """No text in it needs to be printable yet."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    data: object
    """Its JSON."""
    headline: Sequence[Span] = ()
    """Lines above the table: a verdict, a total, or why there are no rows."""
    notes: Sequence[str] = ()
    """What it leaves out, and which setting would show more."""

    def _table(self) -> Table:
        return Table(self.columns, (row.cells for row in self.rows), None)

    def plain(self) -> Iterator[str]:
        """What is not a row starts with #, so that a script can skip it."""
        yield from (f"# {printable(text)}" for text, _ in self.headline)
        yield from self._table().plain()
        yield from (f"# {printable(note)}" for note in self.notes)

    def styled(self) -> Iterator[Line]:
        yield from ([(printable(text), style)] for text, style in self.headline)
        if self.rows:
            yield from self._table().styled()
        yield from ([(printable(note), "muted")] for note in self.notes)

    def json(self) -> object:
        return self.data
