"""The controlling terminal, and putting it back in order when a signal ends zkui."""

import contextlib
import os
import signal
import termios
from collections.abc import Iterator
from typing import Any

from zkui.termination import on_termination

_STDOUT, _STDERR = 1, 2


@contextlib.contextmanager
def controlling_terminal() -> Iterator[int | None]:
    """Open /dev/tty, wherever the standard streams lead. Yields None if there is no terminal."""
    with contextlib.ExitStack() as stack:
        terminal = None
        with contextlib.suppress(OSError):
            terminal = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)
            stack.callback(os.close, terminal)
        yield terminal


@contextlib.contextmanager
def restored_on_termination(reset: str = "") -> Iterator[None]:
    """If a signal ends zkui in this block, the terminal gets `reset` and its present modes."""
    with controlling_terminal() as terminal, contextlib.ExitStack() as stack:
        if terminal is not None:
            with contextlib.suppress(termios.error):  # It may have hung up.
                stack.enter_context(
                    on_termination(
                        lambda: termios.tcgetattr(terminal),
                        lambda modes: _restore(terminal, modes, reset),
                    )
                )
        yield


def _restore(terminal: int, modes: list[Any], reset: str) -> None:
    # Other threads may still be drawing.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in _STDOUT, _STDERR:
        os.dup2(nowhere, stream)
    # In the background, a write to the terminal could otherwise stop the process.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    try:
        os.write(terminal, reset.encode())
    finally:
        # After Ctrl+Z, the modes and the input are the shell's.
        if os.tcgetpgrp(terminal) == os.getpgrp():
            # Half a password, or reports of the mouse, must not reach the shell.
            termios.tcflush(terminal, termios.TCIFLUSH)
            termios.tcsetattr(terminal, termios.TCSANOW, modes)
