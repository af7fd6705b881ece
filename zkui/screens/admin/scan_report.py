"""A live report on what a scan finds under the selected node."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from zkui.applications.scan import Scan
from zkui.ensemble.sessions import SessionDirectory
from zkui.job import Job
from zkui.reports.report import Report
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.znodes import paths, units

if TYPE_CHECKING:
    from zkui.screens.browser import Browser

_NOTICEABLE_SECONDS = 3


class ScanScreen(ReportScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("r", "search_again")]

    def __init__(
        self,
        browser: "Browser",
        title: str,
        report: Callable[[Scan, SessionDirectory, Job], Report],
        *keys: RowKey,
    ) -> None:
        top, facts = browser.selected, browser.live.facts.known.get(browser.selected)
        if facts and facts.stat and facts.stat.is_ephemeral:
            # Nothing can be under a contender or an instance, so its fellows are what is meant.
            top = paths.parent(top)
        self._scan = scan = Scan(browser.client, top)
        sessions = SessionDirectory(browser.client)

        def read(job: Job) -> Report:
            made = report(scan, sessions, job)
            if scan.seconds_between_walks > _NOTICEABLE_SECONDS:
                pause = units.span(scan.seconds_between_walks)
                made.notes = [f"The rest is searched every {pause}, and on r.", *made.notes]
            return made

        super().__init__(browser, title, read, keys, rest_factor=8)

    def action_search_again(self) -> None:
        self._scan.forget()
        self.action_read_now()
