"""Undo: reverting changes that the journal recorded."""

from zkui.connections.client import Client
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied
from zkui.writes.policy import WriteOptions, write
from zkui.writes.undo.planning import UndoOptions, plan_undo


def undo_change(
    client: Client, operator: Operator, writing: WriteOptions, options: UndoOptions
) -> Applied | None:
    """Revert the entries that the options choose, as one plan with one question."""
    return write(client, lambda job, _: plan_undo(client, job, options), operator, writing)
