"""`m`: move or rename the selected subtree."""

from typing import TYPE_CHECKING

from zkui.operations.writing import WriteOptions, carry_out
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.flows.destination import ask_destination
from zkui.subtrees.edits import plan_move

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path = browser.client, browser.selected

    def move(operator: ScreenOperator, destination: str) -> None:
        with operator.job() as job:
            plan = plan_move(client, path, destination, job)
        carry_out(client, plan, operator, WriteOptions())

    await ask_destination(browser, "Move or rename", move)
