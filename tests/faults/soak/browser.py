"""The browser as a process, judged by its raw output: emulating every frame would cost too much."""

import re
import signal
import time

from tests.support.terminal import BufferedTerminal
from tests.support.waiting import PATIENCE

ESCAPE = "\x1b[27u"
"""As kitty sends it, since a bare one would join the next key."""

_STYLES = re.compile(rb"\x1b\[[0-9;]*m")


class BrowserProcess(BufferedTerminal):
    def __init__(self, *arguments, **variables):
        super().__init__(
            *arguments, columns=80, most_chunks=2_000, PYTHONFAULTHANDLER="1", **variables
        )

    def press(self, keys):
        self.unread.clear()
        self.type(keys)

    def draws(self, text, seconds):
        """Whether the text has been drawn since the last key, or is within this time."""
        deadline = time.monotonic() + seconds
        while text not in self._output() and time.monotonic() < deadline:
            assert self.child.isalive(), f"The browser has ended:\n{self._output()[-2000:]}"
            time.sleep(0.05)
        return text in self._output()

    def expect(self, text):
        assert self.draws(text, 2 * PATIENCE), (
            f"{text!r} never showed.\n{self._screen_and_stacks()}"
        )

    def redraw(self, columns, rows):
        """Have the whole screen drawn at a new size, after which `catch_up` makes `lines` right."""
        self.unread.clear()
        self.screen.reset()
        self.resize(columns, rows)

    def _output(self):
        output = b"".join(chunk for _, chunk in self.unread.copy())
        return _STYLES.sub(b"", output).decode(errors="replace")

    def _screen_and_stacks(self):
        self.redraw(110, 30)
        time.sleep(5)
        self.catch_up()
        self.process.send_signal(signal.SIGABRT)
        time.sleep(2)
        return f"{self.text}\n{self._output()}"
