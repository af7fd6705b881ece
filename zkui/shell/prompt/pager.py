"""Prints lines as they come, and moves to a pager once they would scroll off the screen."""

import contextlib
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import termios
import threading
from collections.abc import Callable, Iterable, Iterator

from prompt_toolkit.utils import get_cwidth

from zkui import background
from zkui.terminal.dev_tty import restored_on_termination
from zkui.termination import on_termination, stop_process
from zkui.znodes.printable import printable

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ROWS_OF_THE_PROMPT = 3


def pager_command() -> list[str]:
    """The pager and its arguments. Empty if there is none, or $PAGER is set to nothing."""
    if os.environ.get("TERM") == "dumb":
        return []
    if "PAGER" not in os.environ:
        return ["less", "-FRX"] if shutil.which("less") else []
    try:
        return shlex.split(os.environ["PAGER"])
    except ValueError:
        return [os.environ["PAGER"]]


class Pager:
    def __init__(self, command: list[str], on_quit: Callable[[], None]) -> None:
        """`on_quit` is called from another thread."""
        self._command, self._on_quit = command, on_quit
        self._name = printable(command[0])
        self.has_shown = self.was_quit = False
        self.problem = ""

    def show(self, lines: Iterable[str]) -> None:
        columns, height = shutil.get_terminal_size()
        remaining, shown, used = iter(lines), list[str](), 0
        for line in remaining:
            shown.append(line)
            self.has_shown = True
            # Past this length a line overflows the screen, however much of it is colour.
            text = _COLOUR.sub("", line[: columns * height * 16]).expandtabs()
            rows = sum(max(-(-get_cwidth(part) // columns), 1) for part in text.split("\n"))
            if used + rows > height - _ROWS_OF_THE_PROMPT:
                if used:
                    print(f"\x1b[{used}A\x1b[J", end="", flush=True)
                return self._page(itertools.chain(shown, remaining))
            used += rows
            print(line, flush=True)
        return None

    def _page(self, lines: Iterator[str]) -> None:
        with restored_on_termination(), contextlib.ExitStack() as stack:
            modes = termios.tcgetattr(sys.stdin)
            try:
                process = stack.enter_context(on_termination(self._start, stop_process))
            except OSError as error:
                self.problem = f"Cannot run the pager {self._name}: {error.strerror}. Check $PAGER."
                sys.stdout.writelines(f"{line}\n" for line in lines)
                return
            # A pager that was killed leaves the terminal as it had set it.
            stack.callback(termios.tcsetattr, sys.stdin, termios.TCSANOW, modes)
            self._feed(process, lines)

    def _start(self) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            # Without R, less would spell out the colours.
            env={**os.environ, "LESS": f"-R {os.environ.get('LESS', '-FX')}"},
            encoding=sys.stdout.encoding,
            errors="backslashreplace",
            bufsize=1,
        )

    def _feed(self, process: "subprocess.Popen[str]", lines: Iterator[str]) -> None:
        """Write the lines to the pager, and return once it has ended."""
        assert process.stdin
        gone = threading.Event()
        background.start("pager", lambda: self._await_exit(process, gone))
        try:
            with contextlib.suppress(BrokenPipeError):
                for line in lines:
                    process.stdin.write(f"{line}\n")
        finally:
            # The pager gets Ctrl+C too, but keeps the terminal until it is quit.
            while not (gone.is_set() and process.stdin.closed):
                with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
                    process.stdin.close()
                    gone.wait()
            if process.returncode > 0:
                self.problem = f"The pager {self._name} ended with status {process.returncode}."

    def _await_exit(self, process: "subprocess.Popen[str]", gone: threading.Event) -> None:
        process.wait()
        self.was_quit = True
        self._on_quit()
        gone.set()
