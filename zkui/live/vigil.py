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
from zkui.connections.syncing import sync_before_reading
from zkui.connections.watches import Change, WatchEvent
from zkui.errors import ZkuiError
from zkui.trees.job import Job
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

_SECONDS_TO_NOTICE_A_CANCEL = 0.1

Heard = tuple[float, WatchEvent | State]
"""With the time at which it arrived."""


class Vigil:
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
def keeping_vigil(client: Client, job: Job, timeout: float | None) -> Iterator[Vigil]:
    with client.twin() as twin:
        # It may have reached a server that has yet to see the caller's last write.
        sync_before_reading(twin)
        yield Vigil(twin, job, timeout)


class Outcome(StrEnum):
    EXISTS = "exists"
    CHANGED = "changed"
    GONE = "gone"


class TimedOut(ZkuiError):
    pass


_PROOFS = {
    Outcome.EXISTS: {Change.CREATED},
    # A restored watch can report a change that never was, so for that only the stat counts.
    Outcome.CHANGED: {Change.CREATED, Change.DELETED},
    Outcome.GONE: {Change.DELETED},
}
_STILL = {
    Outcome.EXISTS: "does not exist",
    Outcome.CHANGED: "has not changed",
    Outcome.GONE: "still exists",
}


def wait_for(vigil: Vigil, path: str, outcome: Outcome) -> None:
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


def _has_come(outcome: Outcome, first: Stat | None, now: Stat | None) -> bool:
    if outcome is Outcome.EXISTS:
        return now is not None
    if outcome is Outcome.GONE:
        return not (first and now and first.czxid == now.czxid)
    return (first and first.mzxid) != (now and now.mzxid)
