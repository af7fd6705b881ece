"""A real zkui process on a pty, timed by when its output arrives."""

import contextlib
import time
from pathlib import Path

from benchmarks.tools import ZKUI
from tests.support.terminal import BufferedTerminal

PATIENCE = 20


class TimedTerminal(BufferedTerminal):
    QUIT = "\x11"

    def __init__(self, *arguments):
        self.started = time.perf_counter()
        super().__init__(*arguments, program=[ZKUI], columns=120, rows=40, COLORTERM="truecolor")

    def __exit__(self, *_):
        # Quitting ends the session, and with it the watches that the next count would include.
        with contextlib.suppress(OSError):
            self.type(self.QUIT)
        deadline = time.monotonic() + 1
        while self.child.isalive() and time.monotonic() < deadline:
            time.sleep(0.01)
        super().__exit__()

    def shown_at(self, wanted, timeout=PATIENCE):
        """When the output arrived that put `wanted` on the screen."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            # Emulating a terminal is slow, and would compete with zkui for the two cores.
            time.sleep(0.08)
            while self.unread and time.monotonic() < deadline:
                arrived = self.emulate_next()
                if wanted in self.text:
                    return arrived
        raise TimeoutError(f"{wanted!r} never showed:\n{self.text}")

    def settle(self, seconds=0.2):
        """Let what is under way finish, so that it does not fall into the next time."""
        time.sleep(seconds)
        self.catch_up()

    def time(self, cause, wanted, timeout=PATIENCE):
        """Seconds from calling `cause` to `wanted` on the screen."""
        self.catch_up()
        assert wanted not in self.text, f"{wanted!r} shows already:\n{self.text}"
        began = time.perf_counter()
        cause()
        return self.shown_at(wanted, timeout) - began

    def press(self, keys, wanted, timeout=PATIENCE):
        return self.time(lambda: self.type(keys), wanted, timeout)

    def peak_mb(self):
        status = Path(f"/proc/{self.child.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in status if "VmHWM" in line) // 1024

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])
