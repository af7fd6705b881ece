"""`3`: the watches that the servers hold. They are read only when a key asks for it."""

from typing import TYPE_CHECKING

from zkui.reports import server_watches
from zkui.screens.admin.report import ReportScreen, RowKey

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    by_session = False

    def switch(_: object) -> None:
        nonlocal by_session
        by_session = not by_session
        screen.action_read_now()

    screen = ReportScreen(
        browser,
        "Server watches",
        lambda _: server_watches.report(browser.client, by_session=by_session),
        [RowKey("v", "by path/session", switch)],
        seconds=None,
    )
    await browser.ask(screen, browser.jump)
