"""Decides when the browser paints, so that however fast the server changes, keys get their turn."""

import time
from collections.abc import Callable

from textual.message_pump import MessagePump

_SECONDS_BETWEEN_PAINTS = 0.025
_SECONDS_BETWEEN_PAINTS_IN_A_FLOOD = 0.075
_EVENTS_IN_A_FLOOD = 10


class Pacer:
    def __init__(
        self, screen: MessagePump, paint: Callable[[], None], events: Callable[[], int]
    ) -> None:
        """`events` counts all that have been logged."""
        self._screen, self._paint, self._events = screen, paint, events
        self._is_due = False
        self._next_at = 0.0
        self._events_painted = 0

    def request(self) -> None:
        """From any thread."""
        if not self._is_due:
            self._is_due = True
            self._screen.call_later(self._paint_soon)

    def hurry(self) -> None:
        """The user is waiting, so the next request is met at once."""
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
