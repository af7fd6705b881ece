"""Undo: reverting a change that the journal recorded."""

from zkui.connections.client import Client
from zkui.trees.job import Job
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied
from zkui.writes.plan import Plan
from zkui.writes.policy import WriteOptions, write
from zkui.writes.undo.planning import plan_undo
from zkui.znodes.acl import Acl


def undo_change(
    client: Client,
    operator: Operator,
    writing: WriteOptions,
    *,
    entry_id: int | None = None,
    fallback_acl: Acl | None = None,
    skip_changed: bool = False,
) -> Applied | None:
    """With no `entry_id`, the latest change that is not yet undone."""

    def planner(job: Job, _: bool) -> Plan:
        return plan_undo(
            client, job, entry_id=entry_id, fallback_acl=fallback_acl, skip_changed=skip_changed
        )

    return write(client, planner, operator, writing)
