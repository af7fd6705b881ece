"""The commands that were run, and their output."""

import threading
from collections import deque
from collections.abc import Sequence

from zkui.widgets.lines import LinesView
from zkui.widgets.textual_internals import refresh_scrollbars
from zkui.widgets.wrapping import Wrapped
from zkui.znodes.text_spans import Line

MOST_LINES = 12_000
MOST_CHARACTERS = 5_000_000


class Transcript:
    """The shell's output, which any thread may add to. The oldest lines are dropped."""

    def __init__(self) -> None:
        self._lines: deque[Line] = deque()
        self._texts: deque[str] = deque()
        self._characters = 0
        self._lock = threading.Lock()
        self.total = self.version = 0
        self.anchor: int | None = None
        """The number of the line to keep in view. With none, the newest is."""

    def add(self, line: Line) -> None:
        line = [(text.expandtabs(4), style) for text, style in line]
        whole = "".join([text for text, _ in line])
        with self._lock:
            self._lines.append(line)
            self._texts.append(whole)
            self._characters += len(whole)
            while len(self._lines) > MOST_LINES or self._characters > MOST_CHARACTERS:
                self._lines.popleft()
                self._characters -= len(self._texts.popleft())
            self.total += 1
            self.version += 1

    def style_last(self, count: int, style: str) -> None:
        with self._lock:
            for back in range(1, min(count, len(self._lines)) + 1):
                self._lines[-back] = [(self._texts[-back], style)]
            self.version += 1

    def snapshot(self) -> tuple[list[Line], list[str], int]:
        """The lines, their texts, and how many have been dropped."""
        with self._lock:
            return list(self._lines), list(self._texts), self.total - len(self._lines)


class TranscriptView(LinesView, can_focus=False):
    """Draws a transcript. It stops following new lines while the user has scrolled back."""

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(id="output")
        self._transcript = transcript
        self._lines: Sequence[Line] = ()
        self._wrapped = Wrapped((), 0)
        self._drawn: object = None
        self._is_held = self._is_placing = False

    def follow(self) -> None:
        self._is_held, self._drawn = False, None

    def turn_pages(self, pages: int) -> None:
        row = self.scroll_y + pages * max(self.size.height - 1, 1)
        self.scroll_to(y=row, animate=False, immediate=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        # A view that grows is pulled back from the end, which is not the user's doing.
        pulled_back = old_value > new_value >= self.max_scroll_y
        if not self._is_placing and not pulled_back:
            self._is_held = new_value < self.max_scroll_y
            self._transcript.anchor = None

    def show_new_lines(self) -> None:
        transcript = self._transcript
        state = transcript.version, transcript.anchor, self.size
        if state == self._drawn or self._is_held or not self.size.height:
            return
        self._drawn, self._is_placing = state, True
        self._lines, texts, dropped = transcript.snapshot()
        self._wrapped = Wrapped(texts, self.text_width)
        self.redraw(len(self._wrapped))
        refresh_scrollbars(self)
        anchor = len(texts) if transcript.anchor is None else transcript.anchor - dropped
        row = self._wrapped.first_row(max(min(anchor, len(texts)), 0))
        self.scroll_to(y=row, animate=False, immediate=True, force=True)
        self._is_placing = False

    def line(self, index: int) -> Line:
        _, start, stop = self._wrapped[index]
        spans, offset = [], 0
        for text, style in self._lines[self._wrapped.line_number(index)]:
            if offset < stop and offset + len(text) > start:
                spans.append((text[max(start - offset, 0) : stop - offset], style))
            offset += len(text)
        return spans
