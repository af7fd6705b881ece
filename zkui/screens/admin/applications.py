"""Live reports on applications: their state, locks, service instances and properties."""

from collections.abc import Callable

from textual.binding import Binding

from zkui.applications.lock_release import RECORDED, plan_release
from zkui.applications.properties import Application, read_configuration
from zkui.applications.scan import Scan
from zkui.ensemble.sessions import SessionDirectory
from zkui.job import Job
from zkui.reports.apps import apps_report
from zkui.reports.locks import locks_report
from zkui.reports.properties import properties_report
from zkui.reports.report import Report, Row
from zkui.reports.services import services_report
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.znodes import paths, units

_NOTICEABLE_SECONDS = 3
_LABELS = ("App", "Profiles", "Root", "Shared", "Separator")
# Each reading walks the contexts, so large ones must be read seldom.
_REST_FACTOR = 30


class ScanScreen(ReportScreen):
    """A report on what a scan finds under the selected node."""

    BINDINGS = [Binding("r", "search_again")]

    def __init__(
        self,
        browser: BrowserBase,
        title: str,
        report: Callable[[Scan, SessionDirectory, Job], Report],
        *keys: RowKey,
    ) -> None:
        top, facts = browser.selected, browser.live.row_stats.known.get(browser.selected)
        if facts and facts.stat and facts.stat.is_ephemeral:
            # Nothing can be under a contender or an instance, so the user means its siblings.
            top = paths.parent(top)
        self._scan = scan = Scan(browser.source, top)
        sessions = SessionDirectory(browser.source)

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


async def show_apps(browser: BrowserBase) -> None:
    def report(scan: Scan, _: SessionDirectory, job: Job) -> Report:
        return apps_report(scan, job, narrow=True)

    await browser.ask(ScanScreen(browser, "Applications", report), browser.jump)


async def show_locks(browser: BrowserBase) -> None:
    async def release(row: Row | None) -> None:
        if row and (path := row.path):
            await browser.write(
                lambda job: plan_release(browser.client, path, job), record=RECORDED
            )

    key = RowKey("d", "release", release, writes=True)
    await browser.ask(ScanScreen(browser, "Locks", locks_report, key), browser.jump)


async def show_services(browser: BrowserBase) -> None:
    await browser.ask(ScanScreen(browser, "Services", services_report), browser.jump)


def _application(answers: Answers) -> Application:
    application = Application(*(text.strip() for text in answers.texts))
    application.contexts()
    return application


async def show_properties(browser: BrowserBase) -> None:
    async def show(application: Application) -> None:
        def read(job: Job) -> Report:
            found = read_configuration(browser.source, application, job)
            return properties_report(application, found, narrow=True)

        title = f"Properties of {application.name}"
        screen = ReportScreen(browser, title, read, rest_factor=_REST_FACTOR)
        await browser.ask(screen, browser.jump)

    guess = Application.at(browser.selected)
    form = Form(
        "Spring Cloud properties",
        [Field(label, value) for label, value in zip(_LABELS, guess, strict=True)],
        _application,
        hint="Put commas between profiles; the last wins. Shared is the default context.",
    )
    await browser.ask(form, show)
