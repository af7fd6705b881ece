"""`6`: the locks, elections, semaphores and queues under the selected node."""

from typing import TYPE_CHECKING

from zkui.applications.release import RECORDED, plan_release
from zkui.reports.locks import locks_report
from zkui.reports.report import Row
from zkui.screens.admin.report import RowKey
from zkui.screens.admin.scan_report import ScanScreen
from zkui.screens.flows.writing import write

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    async def release(row: Row | None) -> None:
        if row and (path := row.path):
            await write(
                browser, lambda job: plan_release(browser.client, path, job), record=RECORDED
            )

    key = RowKey("d", "release", release, writes=True)
    await browser.ask(ScanScreen(browser, "Locks", locks_report, key), browser.jump)
