"""Which features are timed on which shapes, and by which tools."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks import browser, prompt, shapes
from benchmarks.features import ADMIN, APPLICATIONS, CHANGES, ONE, READS, SCRIPTS, TRANSFERS, named
from benchmarks.shapes import bushy
from benchmarks.tools import BROWSER, COMMAND, SHELL, ZK_SHELL, ZKCLI

OURS = (COMMAND, SHELL, BROWSER)
BULK = (browser.opening, browser.keys, *READS, *TRANSFERS, *CHANGES)
WIDE = (browser.opening, browser.keys, browser.filtering)


class Shape(NamedTuple):
    name: str
    size: int
    """The number that --scale multiplies."""
    nodes: Callable
    """Takes the top's path and the size."""
    features: tuple
    tools: tuple = (*OURS, ZKCLI, ZK_SHELL)
    cap: float = 6
    """Seconds that a peer may take, however quick zkui was."""
    tls: bool = False
    delay: float = 0
    script_lines: int = 5000
    twice: bool = False
    """Whether the shell also runs what the command line has just run with the same code."""


def _hundreds(top, count):
    return bushy(top, count, 99)


def _large(top, count):
    return bushy(top, count, 50, 50)


SHAPES = (
    Shape(
        "small",
        9,
        lambda top, _: bushy(top, 9),
        (*ONE, *BULK, *ADMIN, browser.changes, prompt.opening),
        twice=True,
    ),
    Shape(
        "bushy",
        40,
        _large,
        (
            *READS,
            *named(
                "export", "import", "diff with a file", "undo", "deleteall", "deleteall --no-undo"
            ),
            named("copy")[0].without(ZK_SHELL),
            *SCRIPTS,
            *APPLICATIONS,
            browser.keys_while_finding,
        ),
        cap=45,
    ),
    Shape("flat", 10_000, bushy, (*named("ls"), *BULK, browser.churn), twice=True),
    Shape("deep", 500, shapes.deep, BULK),
    Shape("values of 1 MB", 50, shapes.large_values, (*named("get"), *BULK, browser.paging)),
    Shape("distinct ACLs", 100, shapes.many_acls, (*TRANSFERS, *CHANGES)),
    Shape("long names", 50, shapes.long_names, BULK),
    Shape("20 ms away", 20, _hundreds, (*ONE, *BULK, *SCRIPTS), cap=4, delay=0.02, script_lines=50),
    Shape("deep, 20 ms away", 25, shapes.deep, (*READS, *TRANSFERS, *CHANGES), delay=0.02),
    Shape("one log", 100_000, shapes.log, APPLICATIONS),
    Shape("wide", 300_000, bushy, (*WIDE, browser.churn, prompt.completion), OURS),
    # zk-shell has no TLS.
    Shape("TLS", 100, _hundreds, (*named("get", "set"), *BULK), (*OURS, ZKCLI), tls=True),
    Shape("a million children", 1_000_000, bushy, (*WIDE, *named("ls", "du")), OURS),
    Shape(
        "a million nodes",
        100,
        lambda top, count: bushy(top, count, 100, 100),
        (*READS, *named("export", "import", "diff with a file", "undo")),
        (COMMAND, SHELL),
    ),
)
