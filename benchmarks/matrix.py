"""Which features are timed on which shapes, and by which tools."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks import browser, prompt, shapes
from benchmarks.features import (
    ADMIN,
    APPLICATIONS,
    APPS,
    CHANGES,
    KAFKA,
    ONE,
    READS,
    TRANSFERS,
    named,
)
from benchmarks.scripts import SCRIPTS
from benchmarks.shapes import bushy
from benchmarks.tools import BROWSER, COMMAND, SHELL, ZK_SHELL, ZKCLI

OURS = (COMMAND, SHELL, BROWSER)
NO_BROWSER = (COMMAND, SHELL, ZKCLI, ZK_SHELL)

EVERY_WAY = (browser.opening, browser.keys, *READS, *TRANSFERS, *CHANGES)
# The browser's other flows share their screens with export and delete, and each run takes seconds.
WRITES = (
    *named("export"),
    *named("import", "diff", "undo", "copy", "mv", without=[BROWSER]),
    *named("deleteall", "deleteall --no-undo", "setAcl -R"),
)
BULK = (browser.opening, browser.keys, *READS, *WRITES)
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
        (*ONE, *EVERY_WAY, *ADMIN, browser.changes, prompt.opening),
        twice=True,
    ),
    Shape(
        "bushy",
        40,
        _large,
        (
            *READS,
            *named("export"),
            *named("import", "diff with a file", "undo", without=[BROWSER]),
            *named("copy", without=[BROWSER, ZK_SHELL]),
            *named("deleteall", "deleteall --no-undo", without=[ZK_SHELL]),
            *APPLICATIONS,
            browser.keys_while_finding,
        ),
        cap=45,
    ),
    Shape("scripts", 9, bushy, SCRIPTS, cap=45),
    Shape("flat", 10_000, bushy, (*named("ls"), *EVERY_WAY, browser.churn), twice=True),
    Shape("deep", 500, shapes.deep, BULK),
    Shape("values of 1 MB", 50, shapes.large_values, (*named("get"), *BULK, browser.paging)),
    Shape("distinct ACLs", 50, shapes.many_acls, WRITES, NO_BROWSER),
    Shape("long names", 50, shapes.long_names, BULK),
    Shape("20 ms away", 5, _hundreds, (*ONE, *BULK, *SCRIPTS), cap=4, delay=0.02, script_lines=50),
    Shape("deep, 20 ms away", 25, shapes.deep, BULK, NO_BROWSER, delay=0.02),
    Shape("one log", 100_000, shapes.log, APPLICATIONS, OURS),
    Shape("wide", 300_000, bushy, (*WIDE, browser.churn, prompt.completion), OURS),
    # zk-shell has no TLS.
    Shape("TLS", 100, _hundreds, (*named("get", "set"), *BULK), (*OURS, ZKCLI), tls=True),
    Shape("ClickHouse", 1000, shapes.clickhouse, APPS, (SHELL, BROWSER)),
    Shape("Kafka", 50_000, shapes.kafka, KAFKA, OURS),
    Shape(
        "a million children",
        1_000_000,
        bushy,
        (*WIDE, *named("ls"), *named("du", without=[SHELL])),
        OURS,
    ),
    Shape(
        "a million nodes",
        100,
        lambda top, count: bushy(top, count, 100, 100),
        named("ls -R", "grep", "du", "export", "import", "diff with a file", "undo"),
        (COMMAND, SHELL),
    ),
)
