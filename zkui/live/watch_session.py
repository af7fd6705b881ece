"""The separate session on which `watch` and `wait` receive events, and the logic of `wait`."""

import contextlib
import math
import queue
import time
from collections.abc import Iterator
from enum import StrEnum

from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

_SECONDS_TO_NOTICE_A_CANCEL = 0.1

TimedEvent = tuple[float, WatchEvent | State]
"""An event with the time at which it arrived."""


class WatchSession:
    """A separate session for watching. Closing it removes its watches, even on 3.4."""

    def __init__(self, client: Client, job: Job, timeout: float | None) -> None:
        self.client, self.job = client, job
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._events: queue.SimpleQueue[TimedEvent] = queue.SimpleQueue()
        client.listeners.append(lambda event: self._events.put((time.time(), event)))

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def is_connected(self) -> bool:
        return self.client.state is State.CONNECTED

    @property
    def backlog(self) -> int:
        return self._events.qsize()

    def listen(self, most: int) -> list[TimedEvent]:
        """Return the events that have arrived, after a short wait if there are none."""
        self.job.advance(0)
        received: list[TimedEvent] = []
        with contextlib.suppress(queue.Empty):
            received.append(self._events.get(timeout=_SECONDS_TO_NOTICE_A_CANCEL))
            while len(received) < most:
                received.append(self._events.get_nowait())
        return received


@contextlib.contextmanager
def watch_session(client: Client, job: Job, timeout: float | None) -> Iterator[WatchSession]:
    """Open a `WatchSession` with the client's logins, and close it afterwards."""
    with client.twin() as twin:
        # The new session may have reached a server that has yet to see the caller's last write.
        twin.sync()
        yield WatchSession(twin, job, timeout)


class WaitResult(StrEnum):
    EXISTS = "exists"
    CHANGED = "changed"
    GONE = "gone"


class TimedOut(ZkuiError):
    pass


_DECISIVE_EVENTS = {
    WaitResult.EXISTS: {EventKind.CREATED},
    # A restored watch can report a change that never was, so for that only the stat counts.
    WaitResult.CHANGED: {EventKind.CREATED, EventKind.DELETED},
    WaitResult.GONE: {EventKind.DELETED},
}
_TIMEOUT_TEXTS = {
    WaitResult.EXISTS: "does not exist",
    WaitResult.CHANGED: "has not changed",
    WaitResult.GONE: "still exists",
}


def wait_for(session: WatchSession, path: str, outcome: WaitResult) -> None:
    """Block until the node exists, has changed or is gone."""
    # One request both reads the stat and sets the watch, so no change falls between the two.
    first = now = session.client.exists(path, watch=True)
    stale = False
    while not _is_reached(outcome, first, now):
        if session.is_over:
            raise TimedOut(
                f"Timed out: {printable(path)} {_TIMEOUT_TEXTS[outcome]}."
                if session.is_connected
                else f"Timed out with no connection, so nothing is known of {printable(path)}."
            )
        for _, event in session.listen(most=100):
            if isinstance(event, WatchEvent) and event.change in _DECISIVE_EVENTS[outcome]:
                return
            stale = True
        if stale and session.is_connected:
            with contextlib.suppress(ConnectionLost):
                now, stale = session.client.exists(path, watch=True), False


def _is_reached(outcome: WaitResult, first: Stat | None, now: Stat | None) -> bool:
    if outcome is WaitResult.EXISTS:
        return now is not None
    if outcome is WaitResult.GONE:
        return not (first and now and first.czxid == now.czxid)
    return (first and first.mzxid) != (now and now.mzxid)
