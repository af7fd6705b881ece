"""A table with a headline and notes, which the shell prints and the browser keeps live."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zkui.reports.results import Column, Result, Table
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line, Span


class Row(NamedTuple):
    key: Hashable
    """Identifies the row from one reading to the next."""
    cells: Sequence[str | Span]
    path: str | None = None
    """The node to jump to."""
    details: Sequence[Span] = ()
    """Lines that the browser shows while the row is selected."""


@dataclass
class Report(Result):
    """A report. Its text is raw, and is made printable when it is shown."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    data: object
    """The report as JSON."""
    headline: Sequence[Span] = ()
    """Lines above the table: a verdict, a total, or why there are no rows."""
    notes: Sequence[str] = ()
    """What the report leaves out, and which setting would show more."""

    def _table(self) -> Table:
        return Table(self.columns, (row.cells for row in self.rows), None)

    def plain(self) -> Iterator[str]:
        """Tab-separated rows. Other lines start with #, so that a script can skip them."""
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
