"""The clients' sessions, with the ephemerals and the watches that they hold."""

from zkui.ensemble.sessions import SessionReader
from zkui.reports import server_watches, sessions
from zkui.reports.report import Report
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.browser_base import BrowserBase


async def show_sessions(browser: BrowserBase) -> None:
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


async def show_server_watches(browser: BrowserBase) -> None:
    """List the servers' watches. That is costly, so they are read again only on request."""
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
