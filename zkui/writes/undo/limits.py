"""Tells beforehand what an undo will not be able to restore."""

from zkui.connections.client import Client
from zkui.connections.requests import Mode
from zkui.writes.plan import Action, Change, Plan


def undo_caveat(client: Client, plan: Plan, *, record: bool) -> str:
    """A sentence for the question before the write, or nothing if undo will revert it."""
    return "" if record and any(map(_can_be_undone, plan.changes)) else "It cannot be undone."


def _can_be_undone(change: Change) -> bool:
    is_lost_ephemeral = change.action is Action.DELETE and change.mode is Mode.EPHEMERAL
    return change.reversible and not is_lost_ephemeral
