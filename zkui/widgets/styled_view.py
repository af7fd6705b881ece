"""Wrapped lines, each in one style, as a diff has."""

from collections.abc import Sequence

from zkui.widgets.lines import LinesView
from zkui.widgets.wrapping import Wrapped
from zkui.znodes.text_spans import Line, Span


class StyledView(LinesView):
    _lines: Sequence[Span] = ()
    _wrapped = Wrapped((), 0)

    def show(self, lines: Sequence[Span]) -> None:
        self._lines = lines
        self.scroll_to(y=0, animate=False)
        self.on_resize()

    def on_resize(self) -> None:
        self._wrapped = Wrapped([text for text, _ in self._lines], self.text_width)
        self.redraw(len(self._wrapped))

    def line(self, index: int) -> Line:
        text, start, stop = self._wrapped[index]
        return [(text[start:stop], self._lines[self._wrapped.line_number(index)][1])]
