"""Counts the writes below a node with a recursive watch, which it removes before it can flood."""

import threading
from collections import Counter, deque
from typing import NamedTuple

from zkui import background
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoWatcher
from zkui.connections.requests import Request
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.ensemble.traffic import child_towards
from zkui.errors import ZkuiError

MOST_EVENTS = 500
"""After so many, the watch is off until the next reading."""

_GROWTH = {EventKind.CREATED: 1, EventKind.DELETED: -1}


class WatchedWrites(NamedTuple):
    """The writes between two readings, for each child of the watched node."""

    writes: dict[str, float]
    nodes: dict[str, float]
    is_estimate: bool


class WriteCounter:
    """Has a session of its own, so that closing it removes the watch."""

    def __init__(self, client: Client) -> None:
        self.client = client.twin()
        self.requests_sent = 0
        self._events: deque[WatchEvent] = deque()
        self._lock = threading.Lock()
        self._top: str | None = None
        self._set_at = 0
        self._removed_at: int | None = None
        """Both are zxids."""
        self._is_removing = self._was_interrupted = False
        self.client.listeners.append(self._on_event)
        self.client.connect()

    def read(self, top: str) -> WatchedWrites | None:
        """What was written since the last reading. None if this top was not watched all along."""
        with self._lock:
            is_same, set_at, removed_at = top == self._top, self._set_at, self._removed_at
            if self._top and not is_same and removed_at is None:
                self._removed_at = self._send(requests.remove_watch(self._top, None))
            is_set = is_same and removed_at is None
            events = [] if is_set else self._take_events()
            was_interrupted = self._was_interrupted
            # Setting it again changes nothing, and the reply follows every earlier event.
            self._set_at = self._send(requests.add_watch(top, recursive=True))
            if is_set:
                events = self._take_events()
            was_interrupted |= self._was_interrupted
            self._top, self._removed_at = top, None
            self._is_removing = self._was_interrupted = False
            if was_interrupted or not is_same:
                return None
            # By transactions and not by time, which would take a short burst for a steady flood.
            scale = 1.0
            if removed_at is not None and set_at < removed_at < self._set_at:
                scale = (self._set_at - set_at) / (removed_at - set_at)
        writes, nodes = Counter[str](), Counter[str]()
        for event in events:
            child = child_towards(top, event.path)
            writes[child] += 1
            nodes[child] += _GROWTH.get(event.change, 0)
        return WatchedWrites(
            {child: count * scale for child, count in writes.items()},
            {child: count * scale for child, count in nodes.items()},
            scale > 1,
        )

    def _take_events(self) -> list[WatchEvent]:
        return [self._events.popleft() for _ in range(len(self._events))]

    def _send(self, request: Request[None]) -> int:
        """Returns the server's zxid at that moment."""
        self.requests_sent += 1
        try:
            return self.client.call(requests.with_zxid(request))[0]
        except NoWatcher:
            return self.client.seen_zxid
        except ZkuiError:
            self._was_interrupted = True
            raise

    def _on_event(self, event: WatchEvent | State) -> None:
        if isinstance(event, State):
            self._was_interrupted = True
            return
        self._events.append(event)
        if len(self._events) >= MOST_EVENTS and not self._is_removing:
            self._is_removing = True
            background.start("remove a busy watch", self._back_off)

    def _back_off(self) -> None:
        with self._lock:
            # A reading may have come first, and begun a new count.
            if self._top and self._is_removing and self._removed_at is None:
                try:
                    self._removed_at = self._send(requests.remove_watch(self._top, None))
                except ZkuiError:
                    # The next connection restores the watch, and its first event tries again.
                    self._is_removing = False
