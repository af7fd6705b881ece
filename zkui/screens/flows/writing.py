"""Makes a plan, has it reviewed, and carries it out."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from zkui.job import Job
from zkui.screens.changes.operation import ScreenOperator
from zkui.writes import policy
from zkui.writes.plan import Plan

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
        options = policy.WriteOptions(record=record)
        policy.write(browser.client, lambda job, _: plan_it(job), operator, options)

    await browser.operate(task, lambda _: then())
