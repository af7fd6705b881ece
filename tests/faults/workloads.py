"""The table of workloads, and the running of one schedule.

To add a workload, write a function of a `Trial` in a file of its own, and give it a line in
`WORKLOADS`. It takes every choice from `trial.rng`, works below `trial.root`, checks the servers
through `trial.other`, and raises an AssertionError, as `require` does, for a broken promise.
Its faults come from `draw_fault`. It passes them to `trial.zkui` for a process, or, for a zkui
inside this process, connects by `trial.profile` and works within `with trial.injecting(faults)`.
Every schedule ends with a restart of all the servers, which must come back with the same tree.
"""

import os
import tempfile
import time
import traceback
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tests.faults import busy_trees, live_tree, saves, scripts, subtrees
from tests.faults.injection import TIMEOUT
from tests.faults.trees import read_with_stats, remove
from tests.faults.trial import Trial, Violation

WORKLOADS = {
    "import": subtrees.under_faults(subtrees.importing),
    "import --prune": subtrees.under_faults(subtrees.pruning),
    "copy": subtrees.under_faults(subtrees.copying),
    "mv": subtrees.under_faults(subtrees.moving),
    "deleteall": subtrees.under_faults(subtrees.deleting),
    "undo": subtrees.undo_under_faults,
    "script": scripts.script_under_faults,
    "live tree": live_tree.live_tree_under_faults,
    "saves": saves.saves_under_faults,
    "busy tree": busy_trees.busy_tree_under_faults,
}


class Outcome(NamedTuple):
    seed: int
    workload: str
    fired: list
    violation: str | None
    log: list[str]
    seconds: float


def workload_of(seed):
    return list(WORKLOADS)[seed % len(WORKLOADS)]


def run_schedule(rig, seed, workload=None, timeout=TIMEOUT):
    workload, began, violation = workload or workload_of(seed), time.monotonic(), None
    with tempfile.TemporaryDirectory(prefix="zkui-faults-") as folder:
        trial = Trial(rig, seed, Path(folder), timeout)
        rig.other.create(trial.root)
        try:
            with mock.patch.dict(os.environ, trial.environment):
                WORKLOADS[workload](trial)
        except Violation as error:
            violation = str(error)
        except Exception:  # noqa: BLE001 - the other schedules still run
            violation = traceback.format_exc(limit=12)
        rig.end_sessions()
        changed = _changed_by_a_restart(rig, trial.root)
        violation = violation or changed
        remove(rig.other, trial.root)
    return Outcome(seed, workload, trial.fired, violation, trial.log, time.monotonic() - began)


def _changed_by_a_restart(rig, root):
    """What a member has lost or gained, if anything. One that cannot start raises StartError."""
    before = read_with_stats(rig.other, root)
    rig.restart()
    for number, server in rig.ensemble.members.items():
        with rig.member_client(server) as kazoo:
            kazoo.sync("/")
            after = read_with_stats(kazoo, root)
        for path in sorted(before.keys() | after.keys()):
            if (was := before.get(path)) != (found := after.get(path)):
                return f"after a restart, {path} on member {number} is {found}, not {was}"
    return None
