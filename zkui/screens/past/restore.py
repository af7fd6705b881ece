"""Restores a subtree from a moment in a data directory to a live ensemble, through the plan."""

from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.locations import Location, resolve_location
from zkui.connections.profiles.file import read_profiles
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError
from zkui.operations.transfer import transfer_tree
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.sources.datadir.directory import PastTree
from zkui.sources.opening import Place
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.znodes import paths, units
from zkui.znodes.printable import printable

_PROFILES_NAMED = 6


class _Restorable(NamedTuple):
    tree: PastTree
    was_deleted: bool
    profiles: list[str]


async def restore(browser: BrowserBase, path: str | None = None, zxid: int | None = None) -> None:
    """Restore the selection as it is shown, or another node as it was at another moment."""
    travel, top = browser.travel, path or browser.selected
    index, at = travel.index, travel.view.tree.moment.zxid if zxid is None else zxid
    live = browser.came_from.server if browser.came_from else None

    def find() -> _Restorable:
        tree = index.directory.tree(at)
        if was_deleted := not tree.stored(top):
            tree = index.directory.tree(index.before_deletion(top, at))
        if (stat := tree.exists(top)) and stat.is_ephemeral:
            raise InputError(
                f"{printable(top)} is ephemeral, so only its own session could bring it back."
            )
        return _Restorable(tree, was_deleted, list(read_profiles()))

    def read(answers: Answers) -> tuple[Location, TransferOptions]:
        if not (text := answers.texts[0].strip()):
            raise InputError("Name a profile, or a host and its port.")
        name, separator, below = text.partition(":/")
        # The demo's profile is not a saved one.
        if live and name == live.name:
            location = Location(live.profile, paths.check(f"/{below}") if separator else None)
        else:
            location = resolve_location(text)
        return location, TransferOptions(prune=answers.switches[0])

    async def write(tree: PastTree, location: Location, options: TransferOptions) -> None:
        profile = location.profile
        travel.restored_to = profile.name

        def task(operator: ScreenOperator) -> None:
            with Client(profile, look_up(profile, operator.ask_password)) as client:
                origin = Place(tree, top)
                transfer_tree(origin, client, location.path, operator, options, WriteOptions())

        await browser.operate(task, target=profile)

    async def ask(origin: _Restorable) -> None:
        default = travel.restored_to or (live.name if live else "")
        names = units.first_few(origin.profiles, _PROFILES_NAMED)
        why = ", just before it was deleted" if origin.was_deleted else ""
        form = Form(
            f"Restore {printable(top)}",
            [Field("To", default, printable(names) or "PROFILE, or PROFILE:/another/path")],
            read,
            ("Also delete the nodes that it did not have then",),
            f"As it was at {origin.tree.moment}{why}. The plan is shown first.",
        )
        await browser.ask(form, lambda choice: write(origin.tree, *choice))

    await browser.read_then(find, ask)
