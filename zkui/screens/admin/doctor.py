"""The doctor's report on the selected node and the ensemble."""

from zkui.doctor.examination import DoctorOptions, examine
from zkui.job import Job
from zkui.reports.doctor import DoctorReport
from zkui.reports.report import Report
from zkui.screens.admin.report import ReportScreen
from zkui.screens.browser_base import BrowserBase
from zkui.sources.stored import StoredSource
from zkui.znodes import paths

_MOST_CASES = 20


async def show_doctor(browser: BrowserBase) -> None:
    source, top = browser.source, browser.selected
    if isinstance(source, StoredSource) and paths.is_within(source.top, top):
        top = source.top

    def read(job: Job) -> Report:
        options = DoctorOptions(most_cases=_MOST_CASES)
        return DoctorReport(source, examine(source, top, options, job))

    # It reads every node, so it is repeated only on request.
    await browser.ask(ReportScreen(browser, "Doctor", read, seconds=None), browser.jump)
