"""Deletes the selected node and its descendants."""

from zkui.job import Job
from zkui.screens.browser_base import BrowserBase
from zkui.writes.edits import plan_delete_all
from zkui.writes.plan import Plan
from zkui.znodes import units


async def delete(browser: BrowserBase) -> None:
    client, path = browser.client, browser.selected

    def make_plan(job: Job) -> Plan:
        plan = plan_delete_all(client, path, job)
        plan.description = f"delete {path}"
        if descendants := len(plan.changes) - 1:
            plan.notes.insert(0, f"It has {units.count(descendants, 'descendant')}.")
        return plan

    await browser.write(make_plan)
