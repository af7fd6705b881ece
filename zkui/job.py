"""The progress, cancellation and rate limit of long work."""

import threading
import time

from zkui.errors import ZkuiError


class Cancelled(ZkuiError):
    """Raised inside the work once its job has been cancelled."""


class Job:
    """One piece of long work, which calls `begin` and `advance`. Any thread may read its fields."""

    def __init__(self, rate: float | None = None, *, watched: bool = False) -> None:
        self.rate = rate
        """The most nodes a second to read or write on a server."""
        self.watched = watched
        """Whether progress is shown, which makes a total worth asking the server for."""
        self._cancelled = threading.Event()
        self.begin("")

    def begin(self, phase: str, total: int | None = None) -> None:
        self.phase, self.total, self.done = phase, total, 0
        self.began = self._paced_until = time.monotonic()

    def advance(self, nodes: int) -> None:
        """Count work as done. This is where a job stops if it was cancelled."""
        self.done += nodes
        if self._cancelled.is_set():
            raise Cancelled("Cancelled.")

    def pace(self, nodes: int) -> None:
        """Wait until the rate allows this many nodes to be asked of a server."""
        if self.rate:
            self._cancelled.wait(self._paced_until - time.monotonic())
            self._paced_until = time.monotonic() + nodes / self.rate
        self.advance(0)

    def sleep(self, seconds: float) -> None:
        """Wait this long, or until the job is cancelled."""
        self._cancelled.wait(seconds)

    def batch_size(self, most: int) -> int:
        """How many nodes to put in a batch. Under a rate limit fewer, so that the load is even."""
        return min(most, max(int(self.rate / 10), 1)) if self.rate else most

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()
