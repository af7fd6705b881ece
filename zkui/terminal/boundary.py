"""Turns every failure of a command into a message and an exit status."""

import errno
import os
import sys
import threading
from collections.abc import Callable

from zkui.errors import ZkuiError
from zkui.znodes.printable import printable_lines

FAILED = 1
TROUBLE = 2
"""A failure of a command such as diff, whose 1 is an answer."""
INTERRUPTED = 130
PIPE_CLOSED = 141

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Interrupted(ZkuiError):
    """Work that Ctrl+C stopped, with a message that says where."""


def run_guarded(command: Callable[[], int | None], failed: int = FAILED) -> int:
    """Run the command and return its exit status. No traceback gets past this."""
    threading.excepthook = _report_thread
    try:
        try:
            return command() or 0
        finally:
            # Left to the interpreter's exit, a failed flush would print its own complaint.
            _flush_output()
    except ZkuiError as error:
        notify(f"zkui: {error}")
        return INTERRUPTED if isinstance(error, Interrupted) else failed
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except MemoryError:
        notify("zkui: Out of memory. Work on a smaller file or subtree at a time.")
        return failed
    except Exception as error:  # noqa: BLE001
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            notify(f"zkui: Cannot write the output: {error.strerror}.")
            return failed
        _report(error)
        return failed


def _report(error: BaseException) -> None:
    from zkui.terminal.crash_report import report_crash

    notify(f"zkui: {report_crash(error)}")


def _report_thread(crash: threading.ExceptHookArgs) -> None:
    """Report a crash in a thread. Python's own report could show a password."""
    if isinstance(crash.exc_value, Exception) and not isinstance(crash.exc_value, BrokenPipeError):
        _report(crash.exc_value)


def notify(message: str) -> None:
    """Print a message on stderr, apart from the command's data."""
    print(printable_lines(message), file=sys.stderr)


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise ZkuiError(f"Cannot write the output: {error.strerror}.") from None
