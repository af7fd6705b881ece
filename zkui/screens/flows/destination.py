"""Asks where the selected subtree should go, runs the operation, and follows it there."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from zkui.errors import InputError
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.znodes import paths
from zkui.znodes.printable import printable

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def ask_destination(
    browser: "Browser", verb: str, task: Callable[[ScreenOperator, str], object]
) -> None:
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
