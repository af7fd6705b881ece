"""zkui on a pty, seen through a terminal emulator."""

import contextlib
import os
import time

import pexpect
import pyte

from tests.support.commands import ZKUI
from tests.support.waiting import PATIENCE


class Terminal:
    def __init__(self, *arguments, program=ZKUI, columns=100, **variables):
        inherited = {k: v for k, v in os.environ.items() if k not in ("PAGER", "LESS", "NO_COLOR")}
        self.child = pexpect.spawn(
            program[0],
            [*program[1:], *arguments],
            dimensions=(24, columns),
            env={**inherited, "TERM": "xterm", "LESSHISTFILE": "-", **variables},
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(columns, 24)
        self.screen.write_process_input = self.child.send
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""

    @property
    def lines(self):
        return [line.rstrip() for line in self.screen.display]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def line(self):
        """The one that the cursor is on."""
        return self.lines[self.screen.cursor.y]

    def until(self, predicate):
        deadline = time.monotonic() + PATIENCE
        while not predicate():
            assert time.monotonic() < deadline, self.text
            with contextlib.suppress(pexpect.TIMEOUT, pexpect.EOF):
                chunk = self.child.read_nonblocking(1 << 16, 0.05)
                self.output += chunk
                self._stream.feed(chunk)

    def sees(self, text):
        self.until(lambda: text in self.text)

    def type(self, keys, expecting=None):
        """Then wait for the line to end with what is expected."""
        self.child.send(keys)
        if expecting:
            self.until(lambda: self.line.endswith(expecting))

    def colour_of(self, text):
        row = next(y for y, line in enumerate(self.lines) if text in line)
        return self.screen.buffer[row][self.lines[row].index(text)].fg

    def status(self):
        self.until(self.child.eof)
        self.child.close()
        return self.child.exitstatus
