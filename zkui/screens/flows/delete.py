"""`d`: delete the selected node and all below it."""

from typing import TYPE_CHECKING

from zkui.operations.writing import WriteOptions, carry_out
from zkui.screens.changes.operation import ScreenOperator
from zkui.subtrees.edits import plan_delete_all
from zkui.znodes import units

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path = browser.client, browser.selected

    def delete(operator: ScreenOperator) -> None:
        with operator.job() as job:
            plan = plan_delete_all(client, path, job)
        plan.description = f"delete {path}"
        if descendants := len(plan.changes) - 1:
            plan.notes.insert(0, f"It has {units.count(descendants, 'descendant')}.")
        carry_out(client, plan, operator, WriteOptions())

    await browser.operate(delete)
