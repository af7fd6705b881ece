"""The shell's prompt as a whole process: start-up, and typing while a huge node is completed."""

import statistics
import time

from benchmarks.screen_timing import TimedTerminal
from benchmarks.stage import TREE
from benchmarks.tables import Latency

ROUNDS = 3
KEYS = 15


class Prompt(TimedTerminal):
    QUIT = "\x15\x04"

    def __init__(self, stage):
        super().__init__("shell", stage.target)
        self.seconds = self.shown_at("(connected) />") - self.started
        self.shown_at("Ctrl+D quits")


def _median(seconds):
    return f"{statistics.median(seconds):.2f} s"


def opening(stage):
    starts, keys = [], []
    for _ in range(ROUNDS):
        with Prompt(stage) as prompt:
            starts.append(prompt.seconds)
            keys += (prompt.press("z", "/> " + "z" * count) for count in range(1, KEYS + 1))
    yield "start to the prompt", _median(starts)
    yield "key to paint at the prompt", Latency(keys)


def completion(stage):
    menus, keys, pages, typed = [], [], [], f"ls {TREE}/"
    for _ in range(ROUNDS):
        with Prompt(stage) as prompt:
            prompt.press(typed, typed)
            menus.append(prompt.press("\t", f"of {stage.count - 1:,}"))
    for _ in range(ROUNDS * 3):
        with Prompt(stage) as prompt:
            prompt.press(typed, typed)
            prompt.type("\t")
            # Only keys that fall within the time that a listing takes are counted.
            deadline, count = time.perf_counter() + min(menus), 0
            while time.perf_counter() < deadline:
                count += 1
                keys.append(prompt.press("z", "z" * count))
    for _ in range(ROUNDS):
        with Prompt(stage) as prompt:
            # The space keeps the line out of the history.
            pages.append(prompt.press(f" ls -R {TREE}\r", f"{TREE}/node-10"))
    yield "tab to the menu", _median(menus)
    yield "key to paint, while completing", Latency(keys)
    yield "`ls -R` to the first page", _median(pages)
