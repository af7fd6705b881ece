"""Waiting for watch events on a session of its own, and for one node to appear, change or go."""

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

Heard = tuple[float, WatchEvent | State]
"""With the time at which it arrived."""


class WatchSession:
    """Its watches end with its session, on 3.4 too, and never meet anyone else's."""

    def __init__(self, client: Client, job: Job, timeout: float | None) -> None:
        self.client, self.job = client, job
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._heard: queue.SimpleQueue[Heard] = queue.SimpleQueue()
        client.listeners.append(lambda event: self._heard.put((time.time(), event)))

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def is_connected(self) -> bool:
        return self.client.state is State.CONNECTED

    @property
    def backlog(self) -> int:
        return self._heard.qsize()

    def listen(self, most: int) -> list[Heard]:
        """What has arrived, after a short wait if nothing has."""
        self.job.advance(0)
        heard: list[Heard] = []
        with contextlib.suppress(queue.Empty):
            heard.append(self._heard.get(timeout=_SECONDS_TO_NOTICE_A_CANCEL))
            while len(heard) < most:
                heard.append(self._heard.get_nowait())
        return heard


@contextlib.contextmanager
def watch_session(client: Client, job: Job, timeout: float | None) -> Iterator[WatchSession]:
    with client.twin() as twin:
        # It may have reached a server that has yet to see the caller's last write.
        twin.sync()
        yield WatchSession(twin, job, timeout)


class WaitResult(StrEnum):
    EXISTS = "exists"
    CHANGED = "changed"
    GONE = "gone"


class TimedOut(ZkuiError):
    pass


_PROOFS = {
    WaitResult.EXISTS: {EventKind.CREATED},
    # A restored watch can report a change that never was, so for that only the stat counts.
    WaitResult.CHANGED: {EventKind.CREATED, EventKind.DELETED},
    WaitResult.GONE: {EventKind.DELETED},
}
_STILL = {
    WaitResult.EXISTS: "does not exist",
    WaitResult.CHANGED: "has not changed",
    WaitResult.GONE: "still exists",
}


def wait_for(vigil: WatchSession, path: str, outcome: WaitResult) -> None:
    """One request both looks and sets the watch, so nothing falls between the two."""
    first = now = vigil.client.exists(path, watch=True)
    stale = False
    while not _has_come(outcome, first, now):
        if vigil.is_over:
            raise TimedOut(
                f"Timed out: {printable(path)} {_STILL[outcome]}."
                if vigil.is_connected
                else f"Timed out with no connection, so nothing is known of {printable(path)}."
            )
        for _, event in vigil.listen(most=100):
            if isinstance(event, WatchEvent) and event.change in _PROOFS[outcome]:
                return
            stale = True
        if stale and vigil.is_connected:
            with contextlib.suppress(ConnectionLost):
                now, stale = vigil.client.exists(path, watch=True), False


def _has_come(outcome: WaitResult, first: Stat | None, now: Stat | None) -> bool:
    if outcome is WaitResult.EXISTS:
        return now is not None
    if outcome is WaitResult.GONE:
        return not (first and now and first.czxid == now.czxid)
    return (first and first.mzxid) != (now and now.mzxid)
