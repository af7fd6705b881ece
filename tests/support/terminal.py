"""zkui on a pty, seen through a terminal emulator: for the tests, the soak and the benchmarks."""

import contextlib
import os
import signal
import threading
import time
from collections import deque

import pexpect
import psutil
import pyte

from tests.support.commands import ZKUI
from tests.support.waiting import PATIENCE

_READ_SIZE = 1 << 16


def spawn(*arguments, program=ZKUI, columns=100, rows=24, variables=None, **options):
    """A process on a pty, as a pexpect child: for tests that read its output and need no screen."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("PAGER", "LESS", "NO_COLOR")}
    return pexpect.spawn(
        program[0],
        [*program[1:], *map(str, arguments)],
        dimensions=(rows, columns),
        env={**inherited, "TERM": "xterm", "LESSHISTFILE": "-", **(variables or {})},
        timeout=PATIENCE,
        **options,
    )


class Terminal:
    """A process on a pty. Its output is read and emulated only while the caller waits."""

    def __init__(self, *arguments, program=ZKUI, columns=100, rows=24, **variables):
        self.child = spawn(
            *arguments, program=program, columns=columns, rows=rows, variables=variables
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(columns, rows)
        self.screen.write_process_input = self.child.send
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""

    @property
    def lines(self):
        # Several times as quick as `screen.display`.
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def line(self):
        """The line that the cursor is on."""
        return self.lines[self.screen.cursor.y]

    def until(self, predicate):
        deadline = time.monotonic() + PATIENCE
        while not predicate():
            assert time.monotonic() < deadline, self.text
            self._read()

    def _read(self):
        with contextlib.suppress(pexpect.TIMEOUT, pexpect.EOF):
            chunk = self.child.read_nonblocking(_READ_SIZE, 0.05)
            self.output += chunk
            self._stream.feed(chunk)

    def sees(self, text):
        self.until(lambda: text in self.text)

    def type(self, keys, expecting=None):
        """Send keys, then wait for the line to end with what is expected."""
        self.child.send(keys)
        if expecting:
            self.until(lambda: self.line.endswith(expecting))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def colour_of(self, text):
        row = next(y for y, line in enumerate(self.lines) if text in line)
        return self.screen.buffer[row][self.lines[row].index(text)].fg

    def status(self):
        self.until(self.child.eof)
        self.child.close()
        return self.child.exitstatus


class BufferedTerminal(Terminal):
    """A terminal whose output a thread reads at once, so that the process never waits to write.

    Emulating costs more CPU than zkui does, so the output is left in `unread` until it is wanted.
    """

    def __init__(self, *arguments, most_chunks=None, **options):
        super().__init__(*arguments, TERM="xterm-256color", **options)
        self.child.ptyproc.delayafterclose = 0
        self.process = psutil.Process(self.child.pid)
        self.unread = deque(maxlen=most_chunks)
        """Each chunk of output, after the `perf_counter` time at which it arrived."""
        self._reader = threading.Thread(target=self._buffer, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # The whole group, since a pager that outlived zkui would hold the pty open.
        with contextlib.suppress(OSError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self._reader.join()
        self.child.close()

    def emulate_next(self):
        """Put the oldest unread chunk on the screen, and return when it arrived."""
        arrived, chunk = self.unread.popleft()
        self._stream.feed(chunk)
        return arrived

    def catch_up(self):
        """Emulate what has arrived so far and no more, since a busy screen never stops sending."""
        for _ in range(len(self.unread)):
            self.emulate_next()

    def _read(self):
        time.sleep(0.05)
        self.catch_up()

    def _buffer(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self.child.child_fd, _READ_SIZE):
                self.unread.append((time.perf_counter(), chunk))
