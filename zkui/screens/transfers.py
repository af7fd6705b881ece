"""Export, import, diff, copy and move: the form of each, and the operation that it starts."""

import contextlib
import re
from collections.abc import Callable, Iterator

from zkui.connections.client import Client
from zkui.connections.locations import Location
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError
from zkui.operations.diff import compare, show_differences
from zkui.operations.export import export_tree
from zkui.operations.move import move_subtree
from zkui.operations.transfer import transfer_tree
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form, confirm_replacing, file_named
from zkui.sources.location import DiskLocation, parse_source
from zkui.sources.opening import Place, Side, connect_side
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.znodes import acl, paths
from zkui.znodes.printable import printable

_Choice = tuple[Location | DiskLocation, str | None, TransferOptions]
_SOURCE_FIELD = Field("Source", placeholder="FILE, FILE:/path, PROFILE or PROFILE:/path")


async def import_source(browser: BrowserBase) -> None:
    selected = browser.selected

    def read(answers: Answers) -> _Choice:
        (named, top, fallback), (prune, no_acl) = answers
        options = TransferOptions(
            prune=prune,
            keep_acls=not no_acl,
            fallback_acl=acl.parse(fallback) if fallback else None,
        )
        return _source_named(named), paths.check(top) if top else None, options

    def task(operator: ScreenOperator, choice: _Choice) -> None:
        location, top, options = choice
        with _connected(location, operator) as side:
            transfer_tree(
                side, browser.client, top, operator, options, WriteOptions(), default_top=selected
            )

    fields = [
        _SOURCE_FIELD,
        Field("Into", placeholder="where an export came from; else the selected node"),
        Field("ACL", placeholder="for nodes whose own is masked or absent"),
    ]
    switches = ("Delete what the source does not have", "Ignore the source's ACLs")
    form = Form("Import", fields, read, switches, "The plan is shown first.")
    await browser.ask(form, lambda choice: browser.operate(lambda op: task(op, choice)))


async def export(browser: BrowserBase) -> None:
    source, path = browser.source, browser.selected

    def task(operator: ScreenOperator, answers: Answers) -> None:
        file = file_named(answers.texts[0])
        no_acl, ephemeral, skip_unreadable = answers.switches
        confirm_replacing(file, operator)
        export_tree(
            Place(source, path),
            file,
            operator,
            acls=not no_acl,
            ephemeral=ephemeral,
            skip_unreadable=skip_unreadable,
        )

    stem = re.sub(r"[^\w.,-]+", "_", paths.name(path))[:80].lstrip(".") or "zookeeper"
    form = Form(
        f"Export {printable(path)}",
        [Field("File", f"{stem}.yaml")],
        lambda answers: answers if file_named(answers.texts[0]) else None,
        ("Leave out ACLs", "Include ephemeral nodes", "Skip unreadable nodes"),
        "It is written on the machine that runs zkui. A name ending in .gz is compressed.",
    )
    await browser.ask(form, lambda answers: browser.operate(lambda op: task(op, answers)))


async def diff(browser: BrowserBase) -> None:
    source, path = browser.source, browser.selected

    def read(answers: Answers) -> Location | Side:
        named, place = answers.texts
        if bool(named) == bool(place):
            raise InputError("Give a source or a path.")
        if place.startswith("/"):
            return Place(source, paths.check(place))
        return _source_named(named or place)

    def task(operator: ScreenOperator, location: Location | Side) -> None:
        with _connected(location, operator) as other:
            plan = compare(Place(source, path), other, operator)
        show_differences(plan, operator)

    # In the first field, a word that starts with a slash is a file.
    fields = [_SOURCE_FIELD, Field("or path", placeholder="/path in this tree")]
    form = Form(f"Compare {printable(path)} with", fields, read)
    await browser.ask(form, lambda other: browser.operate(lambda operator: task(operator, other)))


async def copy(browser: BrowserBase) -> None:
    client, path = browser.client, browser.selected
    await _ask_destination(
        browser,
        "Copy",
        lambda operator, destination: transfer_tree(
            Place(client, path), client, destination, operator, TransferOptions(), WriteOptions()
        ),
    )


async def move(browser: BrowserBase) -> None:
    client, path = browser.client, browser.selected
    await _ask_destination(
        browser,
        "Move or rename",
        lambda operator, destination: move_subtree(
            client, path, client, destination, operator, WriteOptions()
        ),
    )


async def _ask_destination(
    browser: BrowserBase, verb: str, task: Callable[[ScreenOperator, str], object]
) -> None:
    """Ask where the subtree should go, run the task, and then select the new node."""
    source = browser.selected
    hint = "Give the new path in full, or just a new name."

    def read(answers: Answers) -> str:
        (typed,) = answers.texts
        relative = typed and not typed.startswith("/")
        destination = paths.check(paths.join(paths.parent(source), typed) if relative else typed)
        if destination == source:
            raise InputError(hint)
        return destination

    async def go(destination: str) -> None:
        await browser.operate(
            lambda operator: task(operator, destination), lambda _: browser.jump(destination)
        )

    await browser.ask(
        Form(f"{verb} {printable(source)}", [Field("To", source)], read, hint=hint), go
    )


def _source_named(text: str) -> Location | DiskLocation:
    if not text.strip():
        raise InputError("Name a file or a profile.")
    location = parse_source(text.strip(), bare_hosts=False)
    if isinstance(location, DiskLocation) and location.file is None:
        raise InputError("The browser needs stdin for its keys. Name a file.")
    return location


@contextlib.contextmanager
def _connected(location: Location | Side, operator: ScreenOperator) -> Iterator[Side]:
    """The location, ready for an operation to read. A session opened for it is closed after."""
    with contextlib.ExitStack() as stack:

        def connect(profile: Profile) -> Client:
            client = stack.enter_context(Client(profile, look_up(profile, operator.ask_password)))
            client.warn_if_stale(operator.notice)
            return client

        yield connect_side(location, connect)
