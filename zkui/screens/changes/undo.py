"""Undoes the last change, or those chosen from the history."""

from zkui.operations.undo import undo_change
from zkui.screens.browser_base import BrowserBase
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Declined
from zkui.writes.policy import WriteOptions
from zkui.writes.undo.planning import UndoOptions, UnknownEnsemble


async def undo(browser: BrowserBase, chosen: UndoOptions | None = None) -> None:
    client, options = browser.client, chosen or UndoOptions()

    def task(operator: Operator) -> Applied | None:
        try:
            return undo_change(client, operator, WriteOptions(), options)
        except UnknownEnsemble as unknown:
            if not operator.confirm(f"{unknown.doubt} Do you know that it is the same one?"):
                raise Declined from None
        return undo_change(client, operator, WriteOptions(), options._replace(same_ensemble=True))

    await browser.operate(task)
