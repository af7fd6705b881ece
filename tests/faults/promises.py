"""What the workloads share: their faults, comparing trees, and the check of undo."""

from tests.faults.injection import NETWORK, PROCESS, SERVER, Kind, draw_fault
from tests.faults.trees import read
from tests.faults.trial import TARGET, require

_MORE_OFTEN = (Kind.LOST_REPLY, Kind.SIGKILL, Kind.RIVAL, Kind.RIVAL, Kind.RIVAL)
KINDS = (*NETWORK, *SERVER, *PROCESS, Kind.OUTAGE, Kind.RIVAL, *_MORE_OFTEN)
NOTHING_TO_UNDO = "There is nothing to undo"

_MOST_ENTRIES = 500


def choose_request_limit(trial):
    """A low one gives a small tree as many batches as the default gives a large one."""
    if trial.rng.random() < 0.75:
        trial.max_request = 20_000


def draw_faults(trial, written, kinds=KINDS, **points):
    """One is at a write that is sure to come, by a mark from `written`. The others may miss."""
    rng = trial.rng
    faults = [draw_fault(rng, kinds, **points) for _ in range(rng.randint(1, 4))]
    return [faults[0]._replace(nth=1, writes_only=True, mark=rng.choice(written)), *faults[1:]]


def require_same(found, wanted, promise, ignored=()):
    """A counter may be higher than wanted, since none can be turned back."""
    for path in sorted((found.keys() | wanted.keys()) - set(ignored)):
        has, wants = found.get(path), wanted.get(path)
        same = has and wants and has[:2] == wants[:2]
        require(same, f"{promise}: {path} is {has}, not {wants}")
        require(
            has.counter >= wants.counter,
            f"{promise}: the counter of {path} is {has.counter}, not {wants.counter}",
        )


def require_undone(trial, before, rival, leftovers=()):
    """Undo everything that is on record, which must bring back `before` and the rival's writes."""
    flags = " --skip-changed" * bool(rival.wrote) + " --no-undo" * (trial.rng.random() < 0.3)
    script = f"undo --delete-unconfirmed{flags}\n" * _MOST_ENTRIES
    run = trial.zkui("shell", "-e", "-y", TARGET, input=script)
    require(NOTHING_TO_UNDO in run.errors, "undo failed")
    require_restored(read(trial.other, trial.root), before, rival, leftovers)


def require_restored(found, before, rival, leftovers=()):
    rival.require_standing(found, [path for path, value in rival.wrote.items() if value])
    holding = {path for path in found if path not in before and rival.keeps(path)}
    for path in holding:
        require(len(found[path].acl) <= 2, f"{path} was left with an ACL that opens it to zkui")
    require_same(found, before, "not undone", {*rival.wrote, *holding, *leftovers})
