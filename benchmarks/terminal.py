"""A real zkui process on a pty, timed by when its output arrives."""

import contextlib
import os
import queue
import signal
import threading
import time

import pexpect
import psutil
import pyte

from benchmarks.tools import ZKUI

COLUMNS, ROWS = 120, 40
PATIENCE = 20


class Terminal:
    QUIT = "\x11"

    def __init__(self, *arguments):
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._chunks = queue.SimpleQueue()
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.started = time.perf_counter()
        self._child = pexpect.spawn(
            ZKUI, list(arguments), dimensions=(ROWS, COLUMNS), env=environment
        )
        self._child.ptyproc.delayafterclose = 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Quitting ends the session, and with it the watches that the next count would include.
        with contextlib.suppress(OSError):
            self.type(self.QUIT)
        deadline = time.monotonic() + 1
        while self._child.isalive() and time.monotonic() < deadline:
            time.sleep(0.01)
        # A pager that outlived zkui would hold the pty open.
        with contextlib.suppress(OSError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.terminate(force=True)
        self._reader.join()
        self._child.close()

    def _read(self):
        try:
            while chunk := os.read(self._child.child_fd, 1 << 16):
                self._chunks.put((time.perf_counter(), chunk))
        except OSError:
            pass

    def text(self):
        lines = (self._screen.buffer[y] for y in range(ROWS))
        return "\n".join("".join(line[x].data for x in range(COLUMNS)) for line in lines)

    def shown_at(self, wanted, timeout=PATIENCE):
        """When the output arrived that put `wanted` on the screen."""
        # Emulating a terminal is slow, and would compete with zkui for the two cores.
        time.sleep(0.08)
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            try:
                arrived, chunk = self._chunks.get(timeout=1)
            except queue.Empty:
                continue
            self._stream.feed(chunk)
            if wanted in self.text():
                return arrived
        raise TimeoutError(f"{wanted!r} never showed:\n{self.text()}")

    def catch_up(self):
        """With what has arrived so far: a busy screen never stops sending."""
        for _ in range(self._chunks.qsize()):
            self._stream.feed(self._chunks.get()[1])

    def settle(self, seconds=0.2):
        """Let what is under way finish, so that it does not fall into the next time."""
        time.sleep(seconds)
        self.catch_up()

    def time(self, cause, wanted, timeout=PATIENCE):
        """Seconds from calling `cause` to `wanted` on the screen."""
        self.catch_up()
        assert wanted not in self.text(), f"{wanted!r} shows already:\n{self.text()}"
        began = time.perf_counter()
        cause()
        return self.shown_at(wanted, timeout) - began

    def type(self, keys):
        os.write(self._child.child_fd, keys.encode())

    def press(self, keys, wanted, timeout=PATIENCE):
        return self.time(lambda: self.type(keys), wanted, timeout)

    def peak_mb(self):
        with open(f"/proc/{self._child.pid}/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) // 1024

    def cpu_seconds(self):
        return sum(psutil.Process(self._child.pid).cpu_times()[:2])
