"""`u`: revert zkui's last change here."""

from typing import TYPE_CHECKING

from zkui.operations.undo import undo_change
from zkui.writes.policy import WriteOptions

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser", entry_id: int | None = None) -> None:
    await browser.operate(
        lambda operator: undo_change(browser.client, operator, WriteOptions(), entry_id=entry_id)
    )
