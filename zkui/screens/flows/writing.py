"""Makes a plan, has it reviewed, and carries it out."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from zkui.operations.writing import WriteOptions, carry_out
from zkui.screens.changes.operation import ScreenOperator
from zkui.subtrees.job import Job
from zkui.subtrees.plan import Plan

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def write(
    browser: "Browser",
    plan_it: Callable[[Job], Plan],
    then: Callable[[], object] = lambda: None,
    *,
    record: bool = True,
) -> None:
    def task(operator: ScreenOperator) -> None:
        with operator.job() as job:
            plan = plan_it(job)
        carry_out(browser.client, plan, operator, WriteOptions(record=record))

    await browser.operate(task, lambda _: then())
