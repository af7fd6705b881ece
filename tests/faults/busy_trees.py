"""Workloads on a tree that an application is using: a hot node, and a queue that moves.

The application acts just before zkui's writes reach the server, so it wins every race.
"""

import contextlib
from collections import deque

from kazoo.exceptions import KazooException

from tests.faults.injection import NETWORK, SERVER
from tests.faults.promises import draw_faults, require_same
from tests.faults.trees import PRIVATE, SECRET, Node, moved, plant, random_tree, read, within
from tests.faults.trial import TARGET, require
from zkui.connections.requests import WRITES

_QUEUE_TURNS = 3
"""A queue that gained an item before every write could be deleted by no client."""
_MOST_ENTRIES = 5


class Application:
    def __init__(self, trial):
        self._trial, self.top = trial, f"{trial.root}/app"
        self.hot, self.queue = f"{self.top}/hot", f"{self.top}/jobs"
        self.resting = random_tree(trial.rng, self.top, 20_000, [PRIVATE, SECRET], size=40)
        """The nodes that it never touches."""
        plant(trial.other, self.resting | {self.hot: Node(b""), self.queue: Node(b"")})
        self._items = deque(self._add_item() for _ in range(5))
        self._turns_left = 0
        for _ in range(trial.rng.randint(1, 20)):
            self._move_queue()

    def run_beside(self, *command, faults=()):
        """Gives zkui's run, and the number that the queue would have handed out at its start."""
        self._turns_left = _QUEUE_TURNS
        counter = int(self._items[-1][-10:]) + 1
        with self._trial.tapping(self._act):
            return self._trial.zkui(*command, faults=faults), counter

    def _act(self, request):
        if request.op in WRITES:
            with contextlib.suppress(KazooException):
                self._trial.other.set(self.hot, request.packet[4:8])
            if self._turns_left:
                self._turns_left -= 1
                with contextlib.suppress(KazooException):
                    self._move_queue()

    def _add_item(self):
        return self._trial.other.create(f"{self.queue}/job-", b"job", sequence=True)

    def _move_queue(self):
        self._items.append(self._add_item())
        self._trial.other.delete(self._items.popleft())


def busy_tree_under_faults(trial):
    """A copy, a change of every ACL and a deleteall, one of them with faults, and then an undo."""
    app, copy = Application(trial), f"{trial.root}/copy"
    top, shell = app.top, ("shell", "-y", TARGET)
    steps = {
        "copy": ("copy", f"{TARGET}:{top}", f"{TARGET}:{copy}", "--yes"),
        "setAcl": (*shell, "setAcl", "-R", top, "auth::cdrwa"),
        "deleteall": (*shell, "deleteall", top),
    }
    unlucky = trial.rng.choice(list(steps))

    def succeed(name):
        """Gives the counter of the queue as it was before."""
        faults = []
        if name == unlucky:
            faults = draw_faults(trial, [b"/hot"], (*NETWORK, *SERVER), requests=20, writes=3)
        run, counter = app.run_beside(*steps[name], faults=faults)
        if run.status and faults and trial.other.exists(top):
            run, _ = app.run_beside(*steps[name])
        require(run.status == 0 or not trial.other.exists(top), f"{name} failed on a busy tree")
        return counter

    def require_whole(at, wanted, counter, promise):
        found = moved(read(trial.other, trial.root), at, top)
        require({app.hot, app.queue} <= found.keys(), f"{promise}: a busy node is missing")
        busy = [path for path in found if path == app.hot or within(path, app.queue)]
        require_same(found, wanted, promise, busy)
        # ZooKeeper's own answer, not a reading of the stat.
        item = trial.other.create(f"{at}/jobs/job-", sequence=True)
        trial.other.delete(item)
        require(int(item[-10:]) >= counter, f"{promise}: {item} was handed out before")

    require_whole(copy, app.resting, succeed("copy"), "the copy is not whole")

    locked = {path: node._replace(acl=SECRET) for path, node in app.resting.items()}
    require_whole(top, locked, succeed("setAcl"), "not every ACL was set")

    counter = succeed("deleteall")
    require(not trial.other.exists(top), "deleteall left nodes")
    # A deleteall that was run again is two commands, and so two entries.
    for _ in range(_MOST_ENTRIES):
        run = trial.zkui("undo", TARGET, "--yes")
        require(run.status == 0, "undo failed")
        if unlucky != "deleteall" or locked.keys() <= read(trial.other, trial.root).keys():
            break
    require_whole(top, locked, counter, "not undone")
