"""Limits how often the browser paints, so that keys stay quick on a fast-changing server."""

import time
from collections.abc import Callable

from textual.message_pump import MessagePump

_SECONDS_BETWEEN_PAINTS = 0.025
_SECONDS_BETWEEN_PAINTS_IN_A_FLOOD = 0.075
_EVENTS_IN_A_FLOOD = 10


class PaintScheduler:
    def __init__(
        self, screen: MessagePump, paint: Callable[[], None], events: Callable[[], int]
    ) -> None:
        """`events` returns how many events have been logged so far."""
        self._screen, self._paint, self._events = screen, paint, events
        self._is_due = False
        self._next_at = 0.0
        self._events_painted = 0

    def request(self) -> None:
        """Ask for a paint. Any thread may call this."""
        if not self._is_due:
            self._is_due = True
            self._screen.call_later(self._paint_soon)

    def skip_pause(self) -> None:
        """Let the next request paint at once, since the user is waiting for it."""
        self._next_at = 0.0

    def _paint_soon(self) -> None:
        wait = self._next_at - time.monotonic()
        if wait > 0:
            self._screen.set_timer(wait, self._paint_now)
        else:
            self._paint_now()

    def _paint_now(self) -> None:
        before, self._events_painted = self._events_painted, self._events()
        flood = self._events_painted - before >= _EVENTS_IN_A_FLOOD
        pause = _SECONDS_BETWEEN_PAINTS_IN_A_FLOOD if flood else _SECONDS_BETWEEN_PAINTS
        self._is_due, self._next_at = False, time.monotonic() + pause
        self._paint()
