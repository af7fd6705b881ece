"""Move: a copy, and only then a delete of what was copied."""

import contextlib

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, OutcomeUnknown
from zkui.connections.identity import Identity
from zkui.writes.move_plan import plan_move
from zkui.writes.operator import Operator
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.policy import WriteOptions, check, write
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl


def move_subtree(
    origin: Client, root: str, client: Client, top: str, operator: Operator, writing: WriteOptions
) -> None:
    """Between two clients it is two changes, each with its own question and undo record."""
    if not writing.dry_run:
        origin.require_writable()
        client.require_writable()
    with operator.job(writing.rate) as job:
        plan = plan_move(origin, root, top, job, to=client)
        job.advance(0)
    deletes = [change for change in plan.changes if change.action is Action.DELETE]
    if not writing.dry_run:
        _require_permission(origin, deletes)
    halves = [(client, plan)]
    if client is not origin:
        del plan.changes[-len(deletes) :]
        removal = Plan(plan.description, deletes, remedy=plan.remedy)
        halves.append((origin, removal))
        if not writing.dry_run:
            check(origin, removal)
    copied = False
    try:
        for writer, half in halves:
            copied = write(writer, half, operator, writing) is not None
    except BaseException as error:
        # A write that stopped partway says this itself.
        if (copied or isinstance(error, OutcomeUnknown)) and plan.remedy not in str(error):
            operator.notice(f"The move may be half done. {plan.remedy}.")
        raise


def _require_permission(client: Client, deletes: list[Change]) -> None:
    """Originals that may not be deleted would leave the move half done, with no way to finish."""
    identity, above = Identity(client), paths.parent(deletes[-1].path)
    acl_of: dict[str, Acl | None] = {change.path: change.old_acl for change in deletes}
    with contextlib.suppress(NoAuth):
        acl_of[above] = client.get_acl(above)[0]
    child_under = {acl_of.get(paths.parent(change.path)): change.path for change in deletes}
    for acl, path in child_under.items():
        if not identity.is_allowed(acl or (), acls.DELETE):
            # Only the server knows a super user. A node cannot be deleted twice, so this fails
            # whole, and its error tells.
            trial = requests.multi([requests.delete(path, requests.ANY_VERSION)] * 2)
            if isinstance(error := client.send([trial])()[0], NoAuth):
                raise error
