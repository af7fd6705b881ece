"""Undo: reverting a change that the journal recorded."""

from zkui.connections.client import Client
from zkui.operations.operator import Operator
from zkui.operations.writing import WriteOptions, carry_out, refuse_early
from zkui.subtrees.apply import Applied
from zkui.subtrees.undo.planning import plan_undo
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
    refuse_early(client, writing)
    with operator.job(writing.rate) as job:
        plan = plan_undo(
            client, job, entry_id=entry_id, fallback_acl=fallback_acl, skip_changed=skip_changed
        )
        job.advance(0)
    return carry_out(client, plan, operator, writing)
