"""The results of commands, each of which can be shown as plain text, styled text or JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from zkui.znodes.printable import printable, printable_lines
from zkui.znodes.text_spans import Line, Span


class Result:
    """A command's result. Only one of its methods is called, and once, so it may stream."""

    def plain(self) -> Iterable[str | bytes]:
        """Exact output for a pipe or a file, in zkCli's own words where it has them.

        Each str is a line. Bytes are written as they are. Define this, `styled` or both.
        """
        return ("".join(text for text, _ in line) for line in self.styled())

    def styled(self) -> Iterable[Line]:
        """Output for a terminal. Every span is printable."""
        return ([(line, "plain")] for line in self.printable_lines())

    def printable_lines(self) -> Iterator[str]:
        """The plain output, with whatever a terminal would act on written as an escape."""
        for item in self.plain():
            text = item if isinstance(item, str) else item.decode(errors="backslashreplace")
            yield from printable_lines(f"{text}\n".replace("\r\n", "\n")).split("\n")[:-1]

    def json(self) -> object:
        """The value for --json. An iterator is written as an array, an item at a time."""
        raise NotImplementedError


class Text(Result):
    """Lines with no colour. Without `data`, the JSON is the lines."""

    def __init__(self, lines: Iterable[str], data: object = None) -> None:
        self._lines, self._data = lines, data

    def plain(self) -> Iterable[str]:
        return self._lines

    def json(self) -> object:
        return iter(self._lines) if self._data is None else self._data


class Column(NamedTuple):
    heading: str
    style: str = "plain"
    right_aligned: bool = False
    cut_at_end: bool = False
    """Whether a cell that is too long for the screen loses its end, and not its middle."""


class Table(Result):
    """Rows that are aligned under headings on a terminal, and separated by tabs in a pipe."""

    def __init__(
        self,
        columns: Sequence[Column],
        rows: Iterable[Sequence[str | Span]],
        data: Iterable[Mapping[str, object]] | object,
    ) -> None:
        self._columns, self._rows, self._data = columns, rows, data

    def plain(self) -> Iterable[str]:
        """The headings after a #, so that a script can skip them, and the rows. Or nothing."""
        for number, row in enumerate(self._rows):
            if not number:
                yield "# " + "\t".join(printable(column.heading) for column in self._columns)
            yield "\t".join(printable(c if isinstance(c, str) else c[0]) for c in row)

    def styled(self) -> Iterable[Line]:
        from rich.cells import cell_len

        rows = [[(column.heading, "muted") for column in self._columns]]
        for row in self._rows:
            spans = (
                (cell, column.style) if isinstance(cell, str) else cell
                for cell, column in zip(row, self._columns, strict=True)
            )
            rows.append([(printable(text), style) for text, style in spans])
        widths = [max(cell_len(text) for text, _ in cells) for cells in zip(*rows, strict=True)]
        for cells in rows:
            line: list[Span] = []
            for (text, style), width, column in zip(cells, widths, self._columns, strict=True):
                gap = " " * (width - cell_len(text))
                line.append((f"{gap}{text}  " if column.right_aligned else f"{text}{gap}  ", style))
            yield [*line[:-1], (line[-1][0].rstrip(" "), line[-1][1])]

    def json(self) -> object:
        return self._data
