"""`c`: copy the selected subtree to another path."""

from typing import TYPE_CHECKING

from zkui.operations.transfer import copy_subtree
from zkui.screens.flows.destination import ask_destination
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path = browser.client, browser.selected
    await ask_destination(
        browser,
        "Copy",
        lambda operator, destination: copy_subtree(
            client, path, client, destination, operator, TransferOptions(), WriteOptions()
        ),
    )
