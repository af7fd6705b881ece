"""`U`: what zkui has changed here."""

from typing import TYPE_CHECKING

from zkui.screens.changes.history import HistoryDialog
from zkui.screens.flows import undo
from zkui.writes.undo.history import History

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client = browser.client
    await browser.operate(
        lambda _: History(client.profile).runs(),
        lambda runs: browser.ask(
            HistoryDialog(client.profile, runs), lambda options: undo.start(browser, options)
        ),
    )
