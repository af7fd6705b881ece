"""Copies or moves the selected subtree to another path."""

from collections.abc import Callable

from zkui.errors import InputError
from zkui.operations.move import move_subtree
from zkui.operations.transfer import transfer_tree
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.sources.opening import Place
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.znodes import paths
from zkui.znodes.printable import printable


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
