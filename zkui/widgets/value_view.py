"""A node's data: wrapped and highlighted text, or hex."""

import textwrap
from typing import NamedTuple

from zkui.widgets.lines import LinesView
from zkui.widgets.wrapping import Wrapped
from zkui.znodes import json_timestamps
from zkui.znodes.pretty_printing import Syntax
from zkui.znodes.syntax_colours import highlight
from zkui.znodes.text_spans import Line
from zkui.znodes.values import Presented

_MOST_LINES_TO_FIT = 20_000
_AS_ASCII = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))


class Layout(NamedTuple):
    """A value's rows at one width. Making it takes time, and any thread may do so."""

    value: Presented
    width: int
    rows: Wrapped

    @classmethod
    def of(cls, value: Presented, width: int) -> "Layout":
        lines = value.lines
        if value.syntax is Syntax.JSON and len(lines) <= _MOST_LINES_TO_FIT:
            lines = list(json_timestamps.fitted(lines, width))
        return cls(value, width, Wrapped(lines, width))


class ValueView(LinesView):
    _value = Presented("")
    _laid_out = Layout.of(_value, 0)
    _style_of_note = ""
    _problem: tuple[str, ...] = ()

    def show(self, value: Presented) -> None:
        self.show_layout(Layout.of(value, self.text_width))

    def show_layout(self, layout: Layout) -> None:
        self._value, self._laid_out, self._style_of_note = layout.value, layout, ""
        self.on_resize()

    def show_note(self, note: str, style: str = "muted") -> None:
        """Show a message from zkui instead of a value."""
        if (self._value.lines, self._style_of_note) != (note.splitlines(), style):
            self._value, self._style_of_note = Presented("", note.splitlines()), style
            self.on_resize()

    def on_resize(self) -> None:
        value, width = self._value, self.text_width
        if self._style_of_note:
            lines = [part for line in value.lines for part in textwrap.wrap(line, width)]
            self._laid_out = Layout(value, width, Wrapped(lines, width))
        elif width != self._laid_out.width:
            self._laid_out = Layout.of(value, width)
        self._problem = tuple(textwrap.wrap(value.problem, width))
        hex_rows = -(-len(value.binary) // self._bytes_a_row)
        self.redraw(len(self._problem) + (len(self._laid_out.rows) or hex_rows))

    @property
    def _bytes_a_row(self) -> int:
        return 16 if self.text_width >= 73 else 8

    def line(self, index: int) -> Line:
        if index < len(self._problem):
            return [(self._problem[index], "notice")]
        index -= len(self._problem)
        if self._value.binary:
            step = self._bytes_a_row
            chunk = self._value.binary[index * step : (index + 1) * step]
            return [
                (f"{index * step:06x}  ", "muted"),
                (chunk.hex(" ").ljust(3 * step + 1), "plain"),
                (chunk.translate(_AS_ASCII).decode(), "string"),
            ]
        line, start, stop = self._laid_out.rows[index]
        if self._style_of_note:
            return [(line[start:stop], self._style_of_note)]
        return highlight(line, self._value.syntax, start, stop)
