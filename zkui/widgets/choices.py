"""Completions under an input. Nothing is picked until the user moves onto one."""

from collections.abc import Sequence

from textual import events

from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line


class Choices(CursorLines, can_focus=False):
    _choices: Sequence[str] = ()

    def show(self, choices: Sequence[str]) -> None:
        self._choices, self.cursor = choices, -1
        self.redraw(len(choices))
        self.scroll_to(y=0, animate=False)

    def on_resize(self, event: events.Resize) -> None:  # type: ignore[override]
        if self.cursor < 0:
            event.prevent_default()  # Which would pick the first.

    @property
    def picked(self) -> str | None:
        return self._choices[self.cursor] if 0 <= self.cursor < len(self._choices) else None

    def line(self, index: int) -> Line:
        return [(shorten(printable(self._choices[index]), self.text_width, 20), "plain")]
