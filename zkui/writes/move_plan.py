"""Plans a move: a copy, and then a delete of what was copied."""

import contextlib
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, Refused
from zkui.connections.identity import Identity
from zkui.job import Job
from zkui.trees.same_ensemble import share_node
from zkui.trees.subtree import Subtree
from zkui.trees.walk import Detail, walk
from zkui.writes import counters
from zkui.writes.create_plan import missing_parents
from zkui.writes.edits import all_readable, require_removable
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.quota_transfer import SubtreeQuotas
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable


class Move(NamedTuple):
    """The two halves of a move."""

    copy: Plan
    """For the target's client."""
    removal: Plan
    """For the source's client."""

    def joined(self) -> Plan:
        """Both halves as one plan, for a move within one client."""
        copy, removal = self
        changes, notes = copy.changes + removal.changes, copy.notes + removal.notes
        plan = Plan(
            copy.description, changes, notes=notes, checks_counters=True, remedy=copy.remedy
        )
        plan.masking = copy.masking
        return plan


def plan_halves(
    source: Subtree[Client],
    target: Subtree[Client],
    job: Job,
    *,
    home: Client | None = None,
    fallback_acl: Acl | None = None,
) -> Move:
    """Plans a move that creates all before it deletes any, and never deletes a changed node.

    `home` is the client that a bare path means to the user; by default the source's.
    `fallback_acl` is for the nodes whose ACL is masked or may not be read.
    """
    client, top = source.source, source.root
    require_removable(client, top)
    bare = client is target.source and home in (None, client)
    old, new = (top, target.root) if bare else (source.name, target.name)
    by_hand = f"`cp {_word(old)} {_word(new)}` and then `deleteall {_word(top)}`"
    if not bare:
        by_hand += f" on {client.profile.name}"
    _refuse_overlap(source, target, old, new)
    if target.source.exists(target.root):
        raise Refused(
            f"{printable(new)} already exists, and mv never overwrites. To merge the two, or "
            f"to finish a move that stopped, run {by_hand}."
        )
    remedy = f"No node is lost: {by_hand} finishes the job"
    copy, removal = (Plan(f"move {old} to {new}", remedy=remedy) for _ in range(2))
    removal.checks_counters = True
    masking = copy.masking.with_alias(target.root, source.server_root)
    copy.masking = removal.masking = masking.with_alias(top, target.server_root)
    missing, inherited = missing_parents(target.source, target.root)
    inherited = acls.or_fallback(inherited, fallback_acl)
    copy.changes += (Change(Action.CREATE, parent, b"", inherited) for parent in missing)
    copies: dict[str, Node] = {}
    for node in all_readable(client, walk(client, top, Detail.ACL, job)):
        if node.presence is Presence.EPHEMERAL:
            raise Refused(f"Cannot move {printable(node.path)}: it is ephemeral.")
        path = paths.under(target.root, paths.relative(node.path, top))
        acl = acls.or_fallback(node.acl, fallback_acl)
        copy.changes.append(Change(Action.CREATE, path, node.data, acl))
        removal.changes.append(Change.of(Action.DELETE, node))
        copies[path] = node
    copy.changes += counters.for_copies(copies)
    removal.changes.reverse()
    _move_quotas(Move(copy, removal), source, target, job)
    return Move(copy, removal)


def require_permission(client: Client, removal: Plan) -> None:
    """Raises NoAuth if the originals may not be deleted, which would leave the move half done."""
    deletes = removal.changes
    identity, above = Identity(client), paths.parent(deletes[-1].path)
    acl_of: dict[str, Acl | None] = {change.path: change.old_acl for change in deletes}
    with contextlib.suppress(NoAuth):
        acl_of[above] = client.get_acl(above)[0]
    child_under = {acl_of.get(paths.parent(change.path)): change.path for change in deletes}
    for acl, path in child_under.items():
        if not identity.is_allowed(acl or (), acls.DELETE):
            # Only the server knows a super user, so ask it. Deleting one node twice always fails
            # and changes nothing, but a lack of permission is reported first.
            trial = requests.multi([requests.delete(path, requests.ANY_VERSION)] * 2)
            if isinstance(error := client.send([trial])()[0], NoAuth):
                raise error


def _refuse_overlap(source: Subtree[Client], target: Subtree[Client], old: str, new: str) -> None:
    """Refuses a move into or over itself, where `cp` and `deleteall` could lose the only copy."""
    here, there = source.server_root, target.server_root
    overlap = paths.is_within(here, there) or paths.is_within(there, here)
    if not (overlap and share_node(source.source, target.source, here)):
        return
    if here == there and source.source is not target.source:
        raise Refused(
            f"Cannot move {printable(old)} into itself: {printable(new)} is the same node, or "
            "was restored from the same data directory."
        )
    if paths.is_within(there, here):
        raise Refused(f"Cannot move {printable(old)} into itself.")
    raise Refused(
        f"{printable(new)} already exists and holds {printable(old)}, and mv never overwrites. "
        "Move the children one by one."
    )


def _move_quotas(move: Move, source: Subtree[Client], target: Subtree[Client], job: Job) -> None:
    leaving = SubtreeQuotas(move.removal, source, job)
    if not leaving.readable:
        move.copy.notes.append(
            f"The quotas of {printable(source.name)} cannot be read, if it has any."
        )
    if not leaving.present:
        return
    arriving = SubtreeQuotas(move.copy, target, job)
    for path, limits in sorted(leaving.present.items()):
        arriving.set(path, limits)
        leaving.remove(path)
    arriving.finish()
    one_ensemble = share_node(source.source, target.source, source.server_root)
    leaving.finish(keep=target.server_root if one_ensemble else paths.ROOT)


def _word(place: str) -> str:
    """Quotes a place for the shell. Cut at a space, it would name another node."""
    quote = "" if " " not in place else "'" if '"' in place else '"'
    return printable(f"{quote}{place}{quote}")
