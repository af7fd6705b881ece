"""The one place that starts threads.

Each is a daemon, so a call to a hung server never delays quitting. The standard executors and
`asyncio.to_thread` would wait for it.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start(name: str, work: Callable[[], object]) -> threading.Thread:
    """Run work whose result nobody reads. An exception in it is reported as a crash."""
    thread = threading.Thread(target=work, name=name, daemon=True)
    thread.start()
    return thread


def submit(name: str, work: Callable[[], T]) -> Future[T]:
    """Run work and return a future for its result or exception, which the caller must read."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001 - raised again by `future.result()`
                future.set_exception(error)

    start(name, run)
    return future


class ThreadGroup:
    """Many pieces of work that run at once under one deadline. Late ones are left running."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._threads: deque[threading.Thread] = deque()

    def start(self, work: Callable[[], object]) -> None:
        """Add a piece of work. It may add others, which are waited for too."""
        self._threads.append(start(self._name, work))

    def wait(self, until: float) -> None:
        """Block until all the work has ended, or until this time on the monotonic clock."""
        while self._threads:
            self._threads.popleft().join(max(until - time.monotonic(), 0))
