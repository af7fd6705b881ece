"""`6`: the locks, elections, semaphores and queues under the selected node."""

from typing import TYPE_CHECKING

from zkui.ensemble.applications.release import RECORDED, plan_release
from zkui.operations.writing import WriteOptions, carry_out
from zkui.screens.admin.report import RowKey
from zkui.screens.admin.scan_report import ScanScreen
from zkui.screens.changes.operation import ScreenOperator
from zkui.shell.reports import Row
from zkui.shell.views.locks import locks_report

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    def release(operator: ScreenOperator, path: str) -> None:
        with operator.job() as job:
            plan = plan_release(browser.client, path, job)
        carry_out(browser.client, plan, operator, WriteOptions(record=RECORDED))

    async def release_row(row: Row | None) -> None:
        if row and (path := row.path):
            await browser.operate(lambda operator: release(operator, path))

    key = RowKey("d", "release", release_row, writes=True)
    await browser.ask(ScanScreen(browser, "Locks", locks_report, key), browser.jump)
