"""Cleaning up before SIGTERM, SIGHUP or SIGQUIT ends zkui.

The handler runs the registered cleanups and ends the process. It raises nothing: an exception would
reach only the main thread, and would wait for a server on its way out. The undo journal needs no
cleanup, since a write is recorded before it is sent.

Only the main thread can install a handler, and it has one only while it has something to clean up.
A front end with worker threads covers them by its own `on_termination` block.
"""

import atexit
import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from subprocess import Popen

T = TypeVar("T")

SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_SECONDS_FOR_A_CLEANUP = 5

_lock = threading.RLock()
_cleanups: list[Callable[[], object]] = []
_busy = False
"""Whether the holder of the lock is in a step that a signal must not interrupt."""
_postponed: list[int] = []
_notices: list[str] = []


@contextlib.contextmanager
def on_termination(create: Callable[[], T], clean_up: Callable[[T], object]) -> Iterator[T]:
    """Yield what `create` makes, and clean it up if zkui ends before the block does.

    No signal takes effect between its creation and the registration of its cleanup.
    """

    def cleanup() -> None:
        clean_up(created)

    with _handling_signals():
        with uninterrupted():
            created = create()
            _cleanups.append(cleanup)
        try:
            yield created
        finally:
            with _lock:
                _cleanups.remove(cleanup)


def notify_at_end(text: str) -> None:
    """From a cleanup, show a line on the terminal once the other cleanups have restored it."""
    _notices.append(text)


def _show_notices() -> None:
    for text in _notices:
        # The cleanups may have closed stderr.
        with open("/dev/tty", "w") as terminal:  # noqa: PTH123 - pathlib slows the start
            print(text, file=terminal)


def stop_process(process: "Popen[Any]") -> None:
    """End a child process, letting it tidy its own files and the terminal first."""
    process.terminate()
    process.send_signal(signal.SIGCONT)
    try:
        # Popen.wait takes a lock, which the code that the signal interrupted may hold.
        os.waitpid(process.pid, 0)
    except TimeoutError:
        process.kill()


@contextlib.contextmanager
def _handling_signals() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in SIGNALS:
                # One that is ignored, as under nohup, stays ignored.
                if signal.getsignal(number) is signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, _terminate))
        yield


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Postpone the terminating signals until this short block has ended."""
    global _busy
    with _lock:
        _busy = True
        try:
            yield
        finally:
            _busy = False
            if _postponed:
                signal.raise_signal(_postponed.pop())


def _terminate(number: int, _: object) -> None:
    global _busy
    # The lock is kept to the end, so that no other thread creates anything more.
    with _lock:
        if _busy:
            _postponed.append(number)
            return
        _busy = True
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _run_cleanups()
        # SIGQUIT's own action is a core dump, which would hold passwords and node data.
        if number != signal.SIGQUIT:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        os._exit(128 + number)


@atexit.register
def _run_cleanups() -> None:
    """Run the cleanups, newest first. At a normal exit, only running threads have left any."""
    with _lock:
        for cleanup in (*reversed(_cleanups), _show_notices):
            # A child may refuse to end, and a terminal may be gone or may take no output.
            signal.signal(signal.SIGALRM, _time_out)
            with contextlib.suppress(Exception):
                signal.alarm(_SECONDS_FOR_A_CLEANUP)
                try:
                    cleanup()
                finally:
                    signal.alarm(0)


def _time_out(*_: object) -> None:
    raise TimeoutError
