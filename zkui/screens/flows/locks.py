"""`6`: the locks, elections, semaphores and queues under the selected node."""

from typing import TYPE_CHECKING

from zkui.ensemble.applications.release import RECORDED, plan_release
from zkui.screens.admin.report import RowKey
from zkui.screens.admin.scan_report import ScanScreen
from zkui.screens.flows.writing import write
from zkui.shell.reports import Row
from zkui.shell.views.locks import locks_report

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
