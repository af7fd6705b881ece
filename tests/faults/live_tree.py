"""The live tree: whatever broke while others wrote, the screen ends up equal to the servers."""

import asyncio
import contextlib
import itertools

from kazoo.exceptions import KazooException

from tests.faults import on_screen
from tests.faults.injection import NETWORK, SERVER, Kind, draw_fault
from tests.faults.trial import require
from tests.support.browser import browsing
from zkui.connections.client import Client

_KINDS = [k for k in (*NETWORK, *SERVER) if k not in (Kind.LOST_WRITE, Kind.LOST_REPLY)]
_KEYS = ("j", "j", "j", "k", "l", "l", "l", "h", "space", "w", "W", "s")
_PATHS = [f"/{a}{b}" for a in "abc" for b in ("", "/x", "/y", "/x/deep")]
_STEPS = 12


@contextlib.asynccontextmanager
async def browser_of(trial, path, size=(80, 24)):
    """Confined to the trial's own node."""
    profile = trial.profile._replace(chroot=trial.root)
    with Client(profile, trial.credentials).connect(patience=30) as client:
        async with browsing(client, path, size) as ui:
            yield ui


def live_tree_under_faults(trial):
    asyncio.run(_browse(trial))


async def _browse(trial):
    rng, numbers = trial.rng, itertools.count()
    trial.other.set(trial.root, b"top")
    for path in _PATHS:
        trial.other.create(trial.root + path, b"first")

    def write(path, removes):
        """Names come back, so that a node is often made anew while the browser is away."""
        value = b"value-%d" % next(numbers)
        with contextlib.suppress(KazooException):
            if not trial.other.exists(path):
                trial.other.create(path, value)
            elif removes:
                trial.other.delete(path, recursive=True)
            else:
                trial.other.set(path, value)

    async def churn():
        for _ in range(4):
            await asyncio.to_thread(write, trial.root + rng.choice(_PATHS), rng.random() < 0.2)

    faults = [draw_fault(rng, _KINDS, requests=60, writes=0) for _ in range(rng.randint(2, 4))]
    async with browser_of(trial, "/a", (100, 36)) as ui:
        with trial.injecting(faults) as injector:
            for _ in range(_STEPS):
                await ui.press(key := rng.choice(_KEYS))
                trial.log.append(f"key {key}")
                await churn()
            await ui.until(lambda: injector.fired)
            await churn()
        await _await_equality(trial, ui)
        # An equal screen may still have lost its watches.
        trial.other.create(trial.root + "/late", b"late")
        trial.other.set(trial.root + ui.app.screen.selected.rstrip("/"), b"last")
        await _await_equality(trial, ui)


async def _await_equality(trial, ui):
    def differences():
        ui.app.clear_notifications()
        return on_screen.differences(ui.text().splitlines(), trial.other, trial.root)

    try:
        await ui.until(lambda: not differences())
    except AssertionError as error:
        require(False, "\n".join([*differences(), str(error)]))
