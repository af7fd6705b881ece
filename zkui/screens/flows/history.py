"""`U`: what zkui has changed here."""

from typing import TYPE_CHECKING

from zkui.screens.changes.history import History
from zkui.screens.flows import undo
from zkui.writes.undo.journal import history

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client = browser.client
    await browser.operate(
        lambda _: history(client),
        lambda entries: browser.ask(
            History(client.profile, entries), lambda entry_id: undo.start(browser, entry_id)
        ),
    )
