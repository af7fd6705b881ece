"""The busiest sessions, hosts and subtrees: live on a server, or from a data directory's log."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual import on
from textual.binding import Binding

from zkui import background
from zkui.ensemble.traffic import MOST_SUBTREES, TREND_LENGTH, HostTraffic, Traffic, require_traffic
from zkui.ensemble.traffic_meter import TrafficMeter
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.reports import session_holdings
from zkui.reports.report import Report, Row
from zkui.reports.traffic import NARROW_TREND, TrafficTables, TrafficView
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.browser_base import BrowserBase
from zkui.widgets.table_view import RankingView, TableView
from zkui.znodes import paths
from zkui.znodes.stat import hex_id

if TYPE_CHECKING:
    from zkui.sources.datadir.directory import PastTree

READINGS_AVERAGED = 5
_WIDE = 120


async def show_top(browser: BrowserBase) -> None:
    try:
        require_traffic(browser.source)
    except ZkuiError as error:
        browser.show_error(error)
    else:
        await browser.ask(TopScreen(browser, paths.ROOT), browser.jump)


async def show_top_alone(browser: BrowserBase, path: str) -> None:
    """For `zkui top`: closing the screen quits, unless it is to go to a node."""

    def closed(chosen: str | None) -> None:
        if chosen:
            browser.jump(chosen)
        else:
            browser.app.exit()

    await browser.app.push_screen(TopScreen(browser, path), closed)


class TopScreen(ReportScreen):
    BINDINGS = [
        Binding("escape", "back(True)"),
        Binding("left,h,backspace", "back(False)", priority=True),
        Binding("right,l", "open", priority=True),
    ]
    DEFAULT_CSS = "TopScreen #notes { max-height: 5; }"

    def __init__(self, browser: BrowserBase, path: str) -> None:
        keys = [
            RowKey("v", "sessions/subtrees/hosts", self._next_view),
            RowKey("g", "go to node", self._go_to_node),
        ]
        server = browser.server
        super().__init__(
            browser, "Top", self._measure, keys, seconds=1 if server else None, rest_factor=0
        )
        self._table = RankingView()
        self._browser, self._source = browser, browser.source
        self._meter = TrafficMeter(server, TREND_LENGTH) if server else None
        self._first_path = self._path = path
        self._view = None if path == paths.ROOT else TrafficView.SUBTREES
        """None until the user chooses: sessions if they can be seen, or else subtrees."""
        self._host: HostTraffic | None = None
        self._traffic: Traffic | None = None
        self._hosts: list[HostTraffic] = []
        """Of the reading that is on the screen."""

    def on_mount(self) -> None:
        # The tree's reads would be counted with the clients'.
        self._browser.live.pause(self._meter is not None)

    def on_unmount(self) -> None:
        self._browser.live.pause(False)
        if self._meter:
            background.start("close top", self._meter.close)

    def on_resize(self) -> None:
        self._redraw()

    @functools.cached_property
    def _read_log(self) -> Callable[[str], Traffic]:
        from zkui.operations.logged_traffic import LoggedTraffic

        return functools.lru_cache(16)(LoggedTraffic(cast("PastTree", self._source)).read)

    def _measure(self, _: Job) -> Report:
        if self._meter:
            self._traffic = self._meter.read(self._path, READINGS_AVERAGED)
            self._seconds = self._meter.pause
        else:
            self._traffic = self._read_log(self._path)
        return Report((), (), None)

    def _show(self, _: Report) -> None:
        # The table is laid out here and not by the reading, since a key may have changed the view.
        self._redraw()

    @property
    def _current_view(self) -> TrafficView:
        has_sessions = self._traffic is None or self._traffic.sessions is not None
        return self._view or (TrafficView.SESSIONS if has_sessions else TrafficView.SUBTREES)

    def _redraw(self) -> None:
        if (traffic := self._traffic) is None:
            return
        view, wide = self._current_view, self.app.size.width >= _WIDE
        length = TREND_LENGTH if wide else NARROW_TREND
        tables = TrafficTables(traffic, MOST_SUBTREES, length, wide=wide)
        if view is TrafficView.HOSTS and self._host:
            now = (each for each in tables.hosts or () if each.host == self._host.host)
            report = tables.session_table(next(now, self._host._replace(sessions=[])))
        elif view is TrafficView.HOSTS:
            report = tables.host_table()
        elif view is TrafficView.SESSIONS:
            report = tables.session_table()
        elif traffic.top.path == self._path:
            report = tables.subtree_table()
        else:
            report = Report((), (), None, [(f"{self._path}: measuring…", "plain")])
        report.headline, report.notes = [tables.summary(), *report.headline], tables.notes(view)
        if traffic.sessions is None and self._view is None:
            report.notes = [*traffic.session_notes, *report.notes]
        self._hosts = tables.hosts or []
        super()._show(report)

    def _start_at_first_row(self) -> None:
        self._table.cursor = 0
        self._redraw()

    def _next_view(self, _: Row | None) -> None:
        views = list(TrafficView)
        self._view = views[(views.index(self._current_view) + 1) % len(views)]
        self._host = None
        self._start_at_first_row()

    def _go_to(self, path: str) -> None:
        self._path, self._view = path, TrafficView.SUBTREES
        self._start_at_first_row()
        self.action_read_now()

    def action_back(self, may_close: bool) -> None:
        """Leave a host or a subtree. Escape goes no higher than where the screen began."""
        is_within = self._path != paths.ROOT and self._current_view is TrafficView.SUBTREES
        if self._host:
            self._host = None
            self._start_at_first_row()
        elif is_within and not (may_close and paths.is_within(self._first_path, self._path)):
            self._go_to(paths.parent(self._path))
        elif may_close:
            self.dismiss(None)

    @on(TableView.Chosen)
    async def _open_chosen(self, message: TableView.Chosen) -> None:
        # The base class would jump to the row's node.
        message.prevent_default()
        await self.action_open()

    async def action_open(self) -> None:
        if (row := self._table.selected) is None:
            return
        if row.path:
            if row.path != self._path:
                self._go_to(row.path)
        elif isinstance(row.key, int):
            await self._show_session(row.key)
        else:
            self._host = next(host for host in self._hosts if host.host == row.key)
            self._start_at_first_row()

    async def _show_session(self, id_: int) -> None:
        session = next(s for host in self._hosts for s in host.sessions if s.session == id_)

        def read(_: Job) -> Report:
            if server := self._browser.server:
                return session_holdings.on_server(server, session)
            tree = cast("PastTree", self._source)
            return session_holdings.in_the_past(tree.ephemerals_of(id_), str(tree.moment))

        screen = ReportScreen(self._browser, f"Session {hex_id(id_)}", read, seconds=None)
        await self._browser.ask(screen, self._leave_for)

    def _go_to_node(self, row: Row | None) -> None:
        if row and row.path:
            self.dismiss(row.path)

    def _leave_for(self, path: str) -> None:
        self.dismiss(path)
