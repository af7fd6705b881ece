"""The browser as a process on a pty. Emulating every frame would cost more than the browser."""

import contextlib
import os
import re
import signal
import threading
import time
from collections import deque

import pexpect
import psutil
import pyte

from tests.support.commands import ZKUI
from tests.support.waiting import PATIENCE

ESCAPE = "\x1b[27u"
"""As kitty sends it, since a bare one would join the next key."""

_STYLES = re.compile(rb"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, arguments, variables):
        environment = {
            **os.environ,
            "TERM": "xterm-256color",
            "PYTHONFAULTHANDLER": "1",
            **variables,
        }
        self._child = pexpect.spawn(
            ZKUI[0], [*ZKUI[1:], *arguments], dimensions=(24, 80), env=environment
        )
        self.process = psutil.Process(self._child.pid)
        self._recent = deque(maxlen=2_000)
        self._screen = self._stream = None
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.terminate(force=True)

    def _read(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self._child.child_fd, 1 << 16):
                self._recent.append(chunk)

    def press(self, keys):
        self._recent.clear()
        os.write(self._child.child_fd, keys.encode())

    def draws(self, text, seconds):
        """Whether it does in this time, or has since the last key."""
        deadline = time.monotonic() + seconds
        while text not in self._output() and time.monotonic() < deadline:
            assert self._child.isalive(), f"The browser has ended:\n{self._output()[-2000:]}"
            time.sleep(0.05)
        return text in self._output()

    def expect(self, text):
        assert self.draws(text, 2 * PATIENCE), f"{text!r} never showed.\n{self._post_mortem()}"

    def _output(self):
        return _STYLES.sub(b"", b"".join(self._recent.copy())).decode(errors="replace")

    def _post_mortem(self):
        """The screen, and where each thread stands."""
        self.emulate(110, 30)
        time.sleep(5)
        screen = "\n".join(self.lines())
        self.process.send_signal(signal.SIGABRT)
        time.sleep(2)
        return f"{screen}\n{self._output()}"

    def resize(self, columns, rows):
        self._child.setwinsize(rows, columns)

    def emulate(self, columns, rows):
        """From here on `lines` gives the screen, which a new size has drawn afresh."""
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._recent.clear()
        self.resize(columns, rows)

    def lines(self):
        while self._recent:
            self._stream.feed(self._recent.popleft())
        return self._screen.display
