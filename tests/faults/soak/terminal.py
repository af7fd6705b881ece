"""The browser as a process on a pty. Emulating every frame would cost more than the browser."""

import contextlib
import os
import re
import threading
from collections import deque

import pexpect
import psutil
import pyte

from tests.support.commands import ZKUI
from tests.support.waiting import eventually

ESCAPE = "\x1b[27u"
"""As kitty sends it, since a bare one would join the next key."""

_STYLES = re.compile(rb"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, arguments, variables):
        environment = {**os.environ, "TERM": "xterm-256color", **variables}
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

    def press(self, keys, *wanted):
        """Then wait until one of the texts is drawn."""
        self._recent.clear()
        os.write(self._child.child_fd, keys.encode())
        if wanted:
            self.await_any(*wanted)

    def await_any(self, *texts):
        def drawn():
            output = _STYLES.sub(b"", b"".join(self._recent.copy())).decode(errors="replace")
            assert self._child.isalive(), f"The browser has ended:\n{output[-2000:]}"
            return any(text in output for text in texts)

        try:
            eventually(drawn, timeout=60)
        except AssertionError as error:
            self.emulate(100, 40)
            eventually(lambda: "".join(self.lines()).strip() or not self._child.isalive())
            raise AssertionError("\n".join([f"No {texts}: {error}", *self.lines()])) from None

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
