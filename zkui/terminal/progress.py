"""Long work at a terminal: a line of progress on stderr, and Ctrl+C as a clean stop."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator

from zkui import background
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.terminal.boundary import Interrupted
from zkui.terminal.dev_tty import restored_on_termination
from zkui.znodes import units
from zkui.znodes.printable import printable

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_ERASE_REST = "\x1b[K"


@contextlib.contextmanager
def running(rate: float | None = None, *, shown: bool = True) -> Iterator[Job]:
    """A job that the first Ctrl+C cancels, so that it stops between batches."""
    shown = shown and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    job = Job(rate, watched=shown)
    finished = threading.Event()
    painter = background.start("progress", lambda: _paint(job, finished)) if shown else None
    erased = restored_on_termination(f"\r{_ERASE_REST}") if shown else contextlib.nullcontext()
    try:
        with erased, _cancelled_by_ctrl_c(job):
            yield job
    except ZkuiError as error:
        if job.is_cancelled:
            raise Interrupted(str(error)) from None
        raise
    finally:
        finished.set()
        if painter:
            painter.join()


def describe(job: Job) -> str:
    if job.is_cancelled:
        return "Stopping. Press Ctrl+C again to stop at once."
    phase, done, total = job.phase or "Working", job.done, job.total
    elapsed = time.monotonic() - job.began
    text = f"{phase[0].upper()}{phase[1:]}: {done:,}"
    # A live tree can grow past the total that it had at the start.
    remaining = total - done if total and total >= done else None
    if remaining is not None:
        text += f" of {total:,}"
    if done and elapsed > _REDRAW_SECONDS:
        text += f", {done / elapsed:,.0f} a second"
        if remaining:
            text += f", {units.span(max(remaining * elapsed / done, 1))} left"
    return printable(text)


def _paint(job: Job, finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    with contextlib.suppress(OSError):  # The terminal may have hung up.
        while not finished.is_set():
            # A line that wrapped could not be drawn over.
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(
                f"\r{describe(job)[: width - 1]}{_ERASE_REST}", end="", file=sys.stderr, flush=True
            )
            finished.wait(_REDRAW_SECONDS)
        print(f"\r{_ERASE_REST}", end="", file=sys.stderr, flush=True)


@contextlib.contextmanager
def _cancelled_by_ctrl_c(job: Job) -> Iterator[None]:
    previous = signal.getsignal(signal.SIGINT)
    # A script's background commands ignore Ctrl+C, and are meant to.
    if previous is signal.SIG_IGN or threading.current_thread() is not threading.main_thread():
        yield
        return

    def cancel(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # This handler may have interrupted the very code that holds the job's lock.
        background.start("cancel", job.cancel)

    signal.signal(signal.SIGINT, cancel)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
