"""The way from a plan to a changed server: check, show, ask, apply, report."""

from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import ReadOnly
from zkui.connections.requests import Mode
from zkui.errors import ZkuiError
from zkui.operations.operator import Operator
from zkui.subtrees import preview
from zkui.subtrees.apply import Applied, apply, check
from zkui.subtrees.plan import Action, Change, Plan


class Declined(ZkuiError):
    def __init__(self, message: str = "Nothing was changed.") -> None:
        super().__init__(message)


class WriteOptions(NamedTuple):
    dry_run: bool = False
    yes: bool = False
    """The user has agreed beforehand."""
    record: bool = True
    """Whether the journal keeps what is replaced, if the profile allows."""
    rate: float | None = None


def refuse_early(client: Client, options: WriteOptions) -> None:
    """Spares the wait for a plan that could never be applied."""
    if not options.dry_run:
        client.require_writable()


def carry_out(
    client: Client, plan: Plan, operator: Operator, options: WriteOptions
) -> Applied | None:
    """Gives None where there was nothing to write, or for a dry run."""
    try:
        check(client, plan)
    except ReadOnly:
        if not options.dry_run:
            raise
    operator.show_plan(plan, options.dry_run)
    if options.dry_run:
        operator.notice("This was a dry run: nothing was changed.")
        return None
    if not plan.changes and plan.reverts is None:
        operator.notice("Nothing to change.")
        return None

    profile = client.profile
    recorded = options.record and profile.undo and any(map(_can_be_undone, plan.changes))
    if not options.yes:
        where = f"the protected profile {profile.name}" if profile.protected else profile.name
        warning = "" if recorded else " It cannot be undone."
        if not operator.confirm(f"On {where}: {preview.tally(plan.counts())}.{warning} Go ahead?"):
            raise Declined
    done = preview.tally(plan.counts(), done=True)
    with operator.job(options.rate) as job:
        applied = apply(client, plan, job, confirmed=True, record=options.record)
    revertible = recorded and applied.recorded and plan.reverts is None
    hint = f" {operator.undo_hint(profile)}" if revertible else ""
    operator.notice(f"Done: {done}.{hint}")
    return applied


def _can_be_undone(change: Change) -> bool:
    is_lost_ephemeral = change.action is Action.DELETE and change.mode is Mode.EPHEMERAL
    return change.reversible and not is_lost_ephemeral
