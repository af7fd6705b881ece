"""`d`: delete the selected node and all below it."""

from typing import TYPE_CHECKING

from zkui.job import Job
from zkui.screens.flows.writing import write
from zkui.writes.edits import plan_delete_all
from zkui.writes.plan import Plan
from zkui.znodes import units

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path = browser.client, browser.selected

    def plan_it(job: Job) -> Plan:
        plan = plan_delete_all(client, path, job)
        plan.description = f"delete {path}"
        if descendants := len(plan.changes) - 1:
            plan.notes.insert(0, f"It has {units.count(descendants, 'descendant')}.")
        return plan

    await write(browser, plan_it)
