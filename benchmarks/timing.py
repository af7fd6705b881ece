"""Times one feature with each tool, and checks every result before it counts."""

import sys

from benchmarks import browser, tools
from benchmarks.tables import FAILED, FAILS, Row
from benchmarks.tools import BROWSER, COMMAND, PEERS, SHELL, Run
from zkui.errors import ZkuiError

_MOST_RUNS = 5
_SECONDS_OF_RUNS = 0.6
_TIMES_AS_LONG = 12
"""A peer runs on until it shows whether zkui is ten times as fast, or for `_LONGEST_CAP`."""
_LONGEST_CAP = 60
FAILURES = (AssertionError, OSError, ValueError, ZkuiError)


def measure(stage, feature, wanted):
    row, ours = Row(stage.fill(feature.name), {}), 0
    for tool, line in feature.lines.items():
        if tool not in wanted or (tool == SHELL and COMMAND in row.cells and not stage.shape.twice):
            continue
        if tool in PEERS:
            if (tool, line) not in stage.peer_results:
                cap = round(min(max(stage.shape.cap, _TIMES_AS_LONG * ours), _LONGEST_CAP))
                stage.peer_results[tool, line] = _median(stage, feature, tool, cap)
            row.cells[tool] = stage.peer_results[tool, line]
        else:
            row.cells[tool] = run = _median(stage, feature, tool, tools.LONGEST)
            if tool != BROWSER and isinstance(run, Run):
                ours = max(ours, run.seconds)
    return [row] if row.cells else []


def watch(stage, scene, wanted):
    """A scene is a function that drives the browser or the prompt, and yields rows."""
    tool = BROWSER if scene.__module__ == browser.__name__ else SHELL
    if tool in wanted:
        try:
            for name, cell in scene(stage):
                yield Row(name, {tool: cell})
        except FAILURES as error:
            yield Row(scene.__name__, {tool: failure(scene.__name__, tool, error)})


def _median(stage, feature, tool, cap):
    runs = []
    try:
        while len(runs) < _MOST_RUNS and sum(run.seconds for run in runs) < _SECONDS_OF_RUNS:
            runs.append(_once(stage, feature, tool, cap))
            if tool == BROWSER:
                break
    except FAILURES as error:
        return failure(stage.fill(feature.name), tool, error)
    return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]._replace(output="")


def _once(stage, feature, tool, cap):
    stage.serial += 1
    feature.before(stage, tool)
    line = feature.lines[tool]
    if tool == BROWSER:
        run = browser.run(stage, line)
    else:
        text = "".join(map(line, range(stage.script_lines))) if callable(line) else line
        run = tools.run(stage, tool, stage.fill(text), cap, feature.exit_status)
    if run.capped:
        return run._replace(seconds=cap)
    assert feature.check(stage, run), f"wrong result: {run.output[-500:]}"
    return run


def failure(name, tool, error):
    print(f"{name}, {tool}: {error}", file=sys.stderr)
    return FAILS if tool in PEERS else FAILED
