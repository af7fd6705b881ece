"""A background loop that runs a job when woken, then pauses in proportion to its duration."""

import contextlib
import threading
import time
from collections.abc import Callable

from zkui import background
from zkui.connections.errors import ConnectionLost, ServerError

POLL_SECONDS = 1.0
_SHORTEST_REST = 0.025
_LONGEST_REST = 10.0


class Worker:
    """Runs a job on its own thread. Any number of wakes during one run cause one more run."""

    def __init__(
        self, job: Callable[[], None], crashed: Callable[[Exception], None], rest_factor: float = 1
    ) -> None:
        self._job, self._crashed, self._rest_factor = job, crashed, rest_factor
        self._woken, self._hurried = threading.Event(), threading.Event()
        self._stopped = False
        self.is_paused = False
        self.polls = True
        """Whether the job also runs every `POLL_SECONDS` when nothing wakes it."""

    def start(self) -> None:
        background.start("live tree", self._run)

    def wake(self) -> None:
        """Run the job again once the rest is over."""
        self._woken.set()

    def hurry(self) -> None:
        """Run the job again without resting, because the user is waiting."""
        self._woken.set()
        self._hurried.set()

    def stop(self) -> None:
        self._stopped = True
        self.hurry()

    def _run(self) -> None:
        while True:
            self._woken.clear()
            self._hurried.clear()
            if self._stopped:
                return
            began = time.monotonic()
            try:
                # What a lost connection or an overloaded server left undone is still due.
                with contextlib.suppress(ConnectionLost, ServerError):
                    if not self.is_paused:
                        self._job()
            except Exception as error:  # noqa: BLE001 - passed to the application's boundary
                self._crashed(error)
                return
            cost = (time.monotonic() - began) * self._rest_factor
            self._hurried.wait(min(max(cost, _SHORTEST_REST), _LONGEST_REST))
            self._woken.wait(POLL_SECONDS if self.polls else None)
