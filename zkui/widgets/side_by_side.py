"""Two versions of a value in two columns, with equal lines level and long runs of them folded."""

import itertools
from collections.abc import Iterator, Sequence

from rich.cells import set_cell_size

from zkui.trees.line_diff import edits
from zkui.widgets.lines import FixedLines
from zkui.widgets.wrapping import Wrapped
from zkui.znodes.text_spans import Line, Span
from zkui.znodes.values import ValueForm, present

Pair = tuple[Span, Span]

_CONTEXT = 3
_MOST_ROWS = 5_000
_BYTES_A_ROW = 8


def pair_up(left: bytes | None, right: bytes | None) -> list[Pair]:
    """Pair the lines of two values. They are formatted, unless that hides the difference."""
    old, new = _lines(left, ValueForm.PRETTY), _lines(right, ValueForm.PRETTY)
    if old == new:
        old, new = _lines(left, ValueForm.RAW), _lines(right, ValueForm.RAW)
    return list(itertools.islice(_pairs(old, new), _MOST_ROWS))


def _lines(data: bytes | None, form: ValueForm) -> Sequence[str]:
    shown = present(data, form)
    starts = range(0, len(shown.binary), _BYTES_A_ROW)
    hex_rows = [shown.binary[start : start + _BYTES_A_ROW].hex(" ") for start in starts]
    return shown.lines or hex_rows or [f"({shown.label})"]


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    done = 0
    for gone, come in edits(old, new):
        yield from _equal(old[done : gone.start])
        lefts, rights = ((old[i], "number") for i in gone), ((new[j], "good") for j in come)
        yield from itertools.zip_longest(lefts, rights, fillvalue=("", "plain"))
        done = gone.stop
    yield from _equal(old[done:])


def _equal(lines: Sequence[str]) -> Iterator[Pair]:
    if (folded := len(lines) - 2 * _CONTEXT) > 1:
        lines = [*lines[:_CONTEXT], f"… {folded:,} equal lines", *lines[-_CONTEXT:]]
    return (((line, "muted"), (line, "muted")) for line in lines)


class SideBySide(FixedLines):
    _pairs: Sequence[Pair] = ()

    def show(self, pairs: Sequence[Pair]) -> None:
        self._pairs = pairs
        self.on_resize()

    def on_resize(self) -> None:
        rows = list(itertools.islice(self._rows((self.text_width - 3) // 2), _MOST_ROWS))
        if len(rows) == _MOST_ROWS:
            rows.append([("… and more", "muted")])
        self.show_lines(rows)

    def _rows(self, width: int) -> Iterator[Line]:
        for (left, left_style), (right, right_style) in self._pairs:
            for a, b in itertools.zip_longest(_cut(left, width), _cut(right, width), fillvalue=""):
                yield [
                    (set_cell_size(a, max(width, 2)), left_style),
                    (" │ ", "faint"),
                    (b, right_style),
                ]


def _cut(text: str, width: int) -> Iterator[str]:
    wrapped = Wrapped([text], width)
    return (text[slice(*wrapped[row][1:])] for row in range(len(wrapped)))
