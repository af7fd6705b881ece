"""`2`: the clients' sessions, and the ephemerals that they own."""

from typing import TYPE_CHECKING

from zkui.ensemble.sessions import SessionReader
from zkui.reports import sessions
from zkui.reports.report import Report
from zkui.screens.admin.report import ReportScreen, RowKey

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, ephemerals = browser.client, False
    reader = SessionReader(client)

    def read(_: object) -> Report:
        return sessions.report(client, reader.read(), ephemerals=ephemerals, narrow=True)

    def switch(_: object) -> None:
        nonlocal ephemerals
        ephemerals = not ephemerals
        screen.action_read_now()

    def dump(_: object) -> None:
        reader.want_ephemerals()
        screen.action_read_now()

    keys = [RowKey("v", "sessions/ephemerals", switch), RowKey("e", "reread ephemerals", dump)]
    screen = ReportScreen(browser, "Sessions", read, keys, seconds=2)
    await browser.ask(screen, browser.jump)
