"""The browser on a directory, as a whole process on a pty."""

from benchmarks.data_directory.workload import WATCHED, value
from benchmarks.screen_timing import TimedTerminal
from benchmarks.tables import Latency
from benchmarks.tools import COMMAND, Run

_STEPS = 20


def _opened(subject, number):
    return TimedTerminal("connect", f"{subject.at(number)}:{WATCHED}")


def _shown(version):
    """The start of a value as its panel lays it out. The timeline shows values too."""
    return value(WATCHED, version).decode()[1:40].replace(":", ": ")


def first_screen(subject, number):
    with _opened(subject, number) as terminal:
        shown = terminal.shown_at(_shown(subject.rounds[number]["version"]), subject.patience)
        # As a command, so that it is set against the peer.
        return Run(COMMAND, shown - terminal.started, terminal.cpu_seconds(), terminal.peak_mb())


def steps(subject, number):
    """From the key to the node's earlier or later value on the screen."""
    last = subject.rounds[number]["version"]
    versions = range(last - _STEPS, last + 1)
    moves = [*(("<", n) for n in versions[-2::-1]), *((">", n) for n in versions[1:])]
    with _opened(subject, number) as terminal:
        terminal.shown_at("changes here", subject.patience)
        terminal.settle()
        return Latency([terminal.press(key, _shown(n), subject.patience) for key, n in moves])
