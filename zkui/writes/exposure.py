"""Finds the nodes that a plan makes more open than their parents."""

import functools

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, ServerError
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import access, paths, units
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl

_MOST_NAMED = 5


def note_exposure(client: Client, plan: Plan) -> None:
    """Adds a note that names those nodes. ACLs are not inherited, so a parent protects nothing."""
    if exposed := _exposed(client, plan):
        whose = "its parent" if len(exposed) == 1 else "their parents"
        plan.notes.append(f"More open than {whose}: {units.listed(exposed, _MOST_NAMED)}.")


def read_acls(client: Client, wanted: list[str]) -> dict[str, Acl]:
    """The ACLs of those nodes that exist. One that this session may not read is empty."""
    return {
        path: () if isinstance(answer, ServerError) else answer[0]
        for path, answer in zip(wanted, client.acls(wanted), strict=True)
        if isinstance(answer, NoAuth) or not isinstance(answer, ServerError)
    }


def _exposed(client: Client, plan: Plan) -> list[str]:
    last = {change.path: change for change in plan.changes if change.acl}
    if not last:
        return []
    for change in plan.changes:
        # An undo opens some nodes, just to delete their children and then them.
        deleted = last.get(change.path) if change.action is Action.DELETE else None
        if deleted and deleted.action is Action.SET_ACL:
            del last[change.path]
    candidates: list[tuple[Change, str]] = []
    for path, change in last.items():
        above = last.get(parent := paths.parent(path))
        if path != paths.ROOT and (above is None or above.acl != change.acl):
            candidates.append((change, parent))
    acl_of = {parent: last[parent].acl for _, parent in candidates if parent in last}
    acl_of |= read_acls(client, list({parent for _, parent in candidates} - acl_of.keys()))
    return [
        change.path
        for change, parent in candidates
        if parent in acl_of and _opens(change.acl, change.old_acl, acl_of[parent])
    ]


@functools.lru_cache(maxsize=1024)
def _opens(acl: Acl, old: Acl | None, parent: Acl | None) -> bool:
    """Whether `acl` lets someone do what neither the node's old ACL nor its parent's allows."""
    if not parent:
        # The parent's ACL is hidden, which shows only that the world may not read the parent.
        return bool(
            access.granted(acl, acls.OPEN[0]) & ~access.granted(old or (), acls.OPEN[0]) & acls.READ
        )
    limit = (*parent, *(old or ()))
    if acls.is_masked(limit):
        acl, limit = acls.masked(acl), acls.masked(limit)
    # `auth` stands for this session, which is allowed to write here already.
    return not access.is_within(tuple(entry for entry in acl if entry.scheme != "auth"), limit)
