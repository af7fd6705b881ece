"""Move: a copy, and only then a delete of what was copied."""

from zkui.connections.client import Client
from zkui.connections.errors import OutcomeUnknown
from zkui.operations.destinations import chroot_notes, default_destination
from zkui.trees.subtree import Subtree
from zkui.writes.move_plan import plan_halves, require_permission
from zkui.writes.operator import Operator
from zkui.writes.policy import WriteOptions, check, write
from zkui.znodes.acl import Acl


def move_subtree(
    origin: Client,
    root: str,
    client: Client,
    top: str | None,
    operator: Operator,
    writing: WriteOptions,
    *,
    home: Client | None = None,
    fallback_acl: Acl | None = None,
) -> None:
    """Move a subtree. Between two clients that is two changes, each confirmed and undone alone.

    With no `top`, the subtree keeps its path. `home` is the client that a bare path means.
    """
    if not writing.dry_run:
        origin.require_writable()
        client.require_writable()
    source = Subtree(origin, root)
    target = Subtree(client, top or default_destination(source, client))
    with operator.job(writing.rate) as job:
        move = plan_halves(source, target, job, home=home, fallback_acl=fallback_acl)
        job.advance(0)
    if top is None:
        move.copy.notes.extend(chroot_notes(source, target))
    if not writing.dry_run:
        require_permission(origin, move.removal)
    if client is origin:
        halves = [(client, move.joined())]
    else:
        halves = [(client, move.copy), (origin, move.removal)]
        move.removal.notes.append(
            f"To move it back, undo on {origin.profile.name} first, and only then on "
            f"{client.profile.name}, which will have the only copy."
        )
        if not writing.dry_run:
            check(origin, move.removal)
    copied, remedy = False, move.copy.remedy
    try:
        for writer, half in halves:
            copied = write(writer, half, operator, writing) is not None
    except BaseException as error:
        # A write that stopped partway says this itself.
        if (copied or isinstance(error, OutcomeUnknown)) and remedy not in str(error):
            operator.notice(f"The move may be half done. {remedy}.")
        raise
