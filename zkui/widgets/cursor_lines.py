"""A panel whose lines can be picked, by key or by mouse."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message

from zkui.widgets.lines import LinesView

_MARGIN = 2


class CursorLines(LinesView):
    BINDINGS = [
        Binding("down,j", "step(1)", show=False, priority=True),
        Binding("up,k", "step(-1)", show=False, priority=True),
        Binding("pagedown,ctrl+f", "page(1)", show=False, priority=True),
        Binding("pageup,ctrl+b", "page(-1)", show=False, priority=True),
        Binding("home", "first", show=False, priority=True),
        Binding("end,G", "last", show=False, priority=True),
        Binding("enter", "choose", show=False, priority=True),
    ]

    @dataclass
    class Moved(Message):
        """The cursor or the lines in view changed."""

        view: "CursorLines"

        @property
        def control(self) -> "CursorLines":
            return self.view

    class Chosen(Moved):
        """Enter, or a double click."""

    cursor = 0

    def has_cursor_on(self, index: int) -> bool:
        return index == self.cursor

    def move_to(self, index: int) -> None:
        before, self.cursor = self.cursor, max(min(index, self.line_count - 1), 0)
        top, height = self.scroll_offset.y, self.size.height
        margin = min(_MARGIN, (height - 1) // 2)
        wanted = min(max(top, self.cursor + margin + 1 - height), self.cursor - margin)
        self.scroll_to(y=max(wanted, 0), animate=False)
        self.refresh_line(before)
        self.refresh_line(self.cursor)
        self.moved()

    def moved(self) -> None:
        self.post_message(self.Moved(self))

    def action_step(self, lines: int) -> None:
        self.move_to(self.cursor + lines)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.size.height - 1, 1))

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.line_count - 1)

    def action_choose(self) -> None:
        if self.line_count:
            self.post_message(self.Chosen(self))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Moved(self))

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y + self.scroll_offset.y < self.line_count:
            self.cursor = offset.y + self.scroll_offset.y
            self.refresh()
            self.moved()
            if event.chain == (1 if self.chooses_on_one_click(offset.x) else 2):
                self.action_choose()

    def chooses_on_one_click(self, x: int) -> bool:
        """Whether one click at this column of the cursor's line chooses it."""
        return False
