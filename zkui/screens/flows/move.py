"""`m`: move or rename the selected subtree."""

from typing import TYPE_CHECKING

from zkui.operations.move import move_subtree
from zkui.screens.flows.destination import ask_destination
from zkui.writes.policy import WriteOptions

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path = browser.client, browser.selected
    await ask_destination(
        browser,
        "Move or rename",
        lambda operator, destination: move_subtree(
            client, path, client, destination, operator, WriteOptions()
        ),
    )
