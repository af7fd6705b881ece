"""What a feature is made of. Lines and keys are templates, which `Stage.fill` completes."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.tools import TOOLS


class Keys(NamedTuple):
    """In the browser, opened at `path`. A step is keys, and the text that they bring up."""

    path: str
    untimed: list
    timed: list


class Feature(NamedTuple):
    name: str
    lines: dict
    """By tool. A script is a function from a line's number to the line."""
    check: Callable
    """Takes the stage and the run. What the browser must show is in its keys."""
    before: Callable
    """Takes the stage and the tool, and is not timed."""
    exit_status: int = 0


def as_it_is(stage, tool):
    pass


def feature(name, check, before=as_it_is, both=None, **lines):
    """`both` is the line of the shell and of zkCli."""
    lines = {"shell": both, "zkcli": both} | lines
    by_tool = {tool: lines.get(tool.lower().replace("-", "_")) for tool in TOOLS}
    return Feature(name, {tool: line for tool, line in by_tool.items() if line}, check, before)


def form(path, key, title, typed, *timed):
    """Enter starts the work that a dialog was filled in for."""
    return Keys(path, [(key, title), *typed], [("\r", timed[0]), *timed[1:]])
