"""Saves in the browser, by a user who tries again after each failure and overwrites no one."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import NamedTuple

from kazoo.exceptions import NodeExistsError, NoNodeError

from tests.faults import trees
from tests.faults.injection import NETWORK, SERVER, Kind, draw_fault
from tests.faults.live_tree import browser_of
from tests.faults.trial import require
from zkui.screens.browser import Browser
from zkui.screens.changes.operation import Operation
from zkui.screens.changes.review import Review
from zkui.screens.dialogs.confirmation import Confirmation

_TRIES = 6
_KINDS = (*NETWORK, *SERVER, Kind.LOST_REPLY, Kind.RIVAL, Kind.RIVAL)
_THEIR_ACL = trees.PRIVATE


class Save(NamedTuple):
    keys: str
    """That open the dialog and fill it in."""
    draft: str
    """What the screen shows of the user's work."""
    is_made: Callable
    """Gets the nodes under the trial's own, by their paths below it."""
    rival: Callable
    """Gets kazoo and the full path of /app, and gives the path that it wrote to."""


def _holding_mine(tree):
    return [path for path, node in tree.items() if node.data == b"mine"]


SAVES = {
    "edit": Save(
        "e m i n e",
        "mine",
        lambda tree: b"mine" in tree["/app"].data,
        lambda kazoo, app: kazoo.set(app, b"theirs") and app,
    ),
    "ACL": Save(
        "a d",
        "●      ·     ●",
        lambda tree: tree["/app"].acl[0].perms == 23,
        lambda kazoo, app: kazoo.set_acls(app, list(_THEIR_ACL)) and app,
    ),
    "new node": Save(
        "n x shift+tab m i n e",
        "mine",
        _holding_mine,
        lambda kazoo, app: kazoo.create(f"{app}/x", b"theirs"),
    ),
    "sequential node": Save(
        "n x tab tab space shift+tab shift+tab shift+tab m i n e",
        "mine",
        _holding_mine,
        lambda kazoo, app: kazoo.create(f"{app}/x", b"theirs", sequence=True),
    ),
    "delete": Save(
        "",
        "",
        lambda tree: "/app" not in tree,
        lambda kazoo, app: kazoo.set(f"{app}/b", b"theirs") and f"{app}/b",
    ),
}


def saves_under_faults(trial):
    asyncio.run(_Saving(trial).run())


class _Saving:
    def __init__(self, trial):
        self.trial, name = trial, trial.rng.choice(list(SAVES))
        self.save, self.theirs, self.was_made = SAVES[name], {}, False
        trial.log.append(f"save: {name}")

    def tree(self):
        self.trial.rig.await_quorum()
        nodes = trees.read(self.trial.other, self.trial.root)
        return {p.removeprefix(self.trial.root): n._replace(counter=0) for p, n in nodes.items()}

    def rival(self, _):
        self.was_made |= bool(self.save.is_made(self.tree()))
        with contextlib.suppress(NodeExistsError, NoNodeError):
            path = self.save.rival(self.trial.other, f"{self.trial.root}/app")
            path = path.removeprefix(self.trial.root)
            self.theirs[path] = self.tree()[path]

    def faults(self):
        rng = self.trial.rng
        first = draw_fault(rng, _KINDS, requests=2, writes=1)
        later = [draw_fault(rng, _KINDS, requests=12, writes=2) for _ in range(rng.randint(0, 2))]
        # A write from before the plan was shown is one that the user agrees to delete.
        return [
            fault._replace(writes_only=True, nth=1) if fault.kind is Kind.RIVAL else fault
            for fault in (first, *later)
        ]

    async def run(self):
        trial, save = self.trial, self.save
        for path in "/app", "/app/a", "/app/b":
            trial.other.create(trial.root + path, b"old")
        before = self.tree()
        async with browser_of(trial, "/app") as ui:
            for key in save.keys.split():
                await ui.press(key)
                await ui.until(lambda: not isinstance(ui.app.screen, Browser | Operation))
            await ui.shows(save.draft)
            with trial.injecting(self.faults(), self.rival):
                succeeded = await self.try_to_save(ui)
            after = self.tree()
            made = self.was_made or save.is_made(after)
            require(made or not succeeded, "success was shown, and the change is not there")
            require(made or self.theirs, f"{_TRIES} tries did not make the change")
            require(self.theirs.items() <= after.items(), "someone else's write was overwritten")
            require(len(_holding_mine(after)) <= 1, "the node was made twice")
            if not self.theirs:
                await self.undo(ui)
                require(self.tree() == before, "undo did not restore the tree")

    async def try_to_save(self, ui):
        """Whether success was shown."""
        for number in range(_TRIES):
            notices = await self.attempt(ui, "ctrl+s" if self.save.draft else "d")
            if not self.save.draft:
                gone = "/app" not in self.tree()
                if "Done" in notices or gone or self.theirs:
                    return "Done" in notices
            elif isinstance(ui.app.screen, Browser):
                return True
            else:
                require(self.save.draft in ui.text(), f"the draft is lost:\n{ui.text()}")
                if self.theirs and number:
                    break
        return False

    async def undo(self, ui):
        require(isinstance(ui.app.screen, Browser), f"it never ended:\n{ui.text()}")
        await ui.shows("● connected")
        await self.attempt(ui, "u")

    async def attempt(self, ui, key):
        """Agrees to plans and to nothing else. Gives the notices that came."""
        notices, app = [], ui.app
        app.notify = lambda text, **_: notices.append(text)
        operations, push = [], app.push_screen
        app.push_screen = lambda screen, *more: operations.append(screen) or push(screen, *more)
        await ui.press(key)
        await ui.until(lambda: operations)
        while True:
            await ui.until(lambda: not isinstance(app.screen, Operation))
            await ui.pilot.pause()
            if isinstance(app.screen, Confirmation):
                self.trial.log.append(f"asked: {type(app.screen).__name__}")
                await ui.press("y" if isinstance(app.screen, Review) else "escape")
            elif not isinstance(app.screen, Operation):
                break
        del app.notify, app.push_screen
        verdict = [str(found.content) for found in app.screen.query("#verdict")]
        self.trial.log.append(f"{key}: {' '.join(notices + verdict)}")
        return " ".join(notices)
