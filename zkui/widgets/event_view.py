"""The event log, newest last. It follows new events until it is given the focus."""

from zkui.live.events import Event, EventLog
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten
from zkui.znodes import units
from zkui.znodes.percent_encoding import readable_path
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_STYLES = {
    "created": "good",
    "deleted": "bad",
    "changed": "number",
    "disconnected": "bad",
    "reconnected": "good",
}


class EventView(CursorLines):
    _events: tuple[Event, ...] = ()
    hint = ""
    """Shown while there are no events."""
    _total = 0
    _drawn: object = None

    def show(self, log: EventLog) -> None:
        # The list is paused while it has the focus, or nothing could be picked from a busy log.
        if log.total != self._total and not (self.has_focus and self._events):
            self._total, self._events = log.total, tuple(log.events.copy())
            self.redraw(len(self._events))
            self.cursor = self.line_count - 1
            self.scroll_to(y=self.line_count, animate=False)
        waiting = log.total - self._total
        hint = f"paused · {waiting:,} more" if waiting else "" if log.total else self.hint
        self.set_titles("Events", hint)
        details = [self._events[index].detail for index in self.in_view]
        if details != self._drawn:
            self._drawn = details
            self.refresh()

    @property
    def selected(self) -> Event:
        return self._events[self.cursor]

    def has_cursor_on(self, index: int) -> bool:
        return self.has_focus and index == self.cursor

    def line(self, index: int) -> Line:
        event = self._events[index]
        room = self.text_width - 18
        path = printable(readable_path(event.path))
        path = shorten(path, room * 3 // 5 if event.detail else room, 24)
        return [
            (units.clock(event.time), "muted"),
            (f" {event.kind:8} ", _STYLES.get(event.kind, "accent")),
            (path, "plain"),
            (f"  {event.detail}", "muted"),
        ]
