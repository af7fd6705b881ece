"""Finds the nodes that a plan makes more open than their parents."""

import functools

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, ServerError
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import access, paths, units
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable

_MOST_NAMED = 5


def note_exposure(client: Client, plan: Plan) -> None:
    """Adds a note that names them. A node's ACL alone protects it, whatever its parent's is."""
    if exposed := _exposed(client, plan):
        whose = "its parent" if len(exposed) == 1 else "their parents"
        plan.notes.append(
            f"More open than {whose}: {printable(units.first_few(exposed, _MOST_NAMED))}."
        )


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
    outside = list({parent for _, parent in candidates} - acl_of.keys())
    for parent, answer in zip(outside, client.acls(outside), strict=True):
        if not isinstance(answer, ServerError):
            acl_of[parent] = answer[0]
        elif isinstance(answer, NoAuth):
            acl_of[parent] = None
    return [
        change.path
        for change, parent in candidates
        if parent in acl_of and _opens(change.acl, change.old_acl, acl_of[parent])
    ]


@functools.lru_cache(maxsize=1024)
def _opens(acl: Acl, old: Acl | None, parent: Acl | None) -> bool:
    """Whether it lets someone do what neither its old ACL nor its parent's does."""
    if parent is None:
        # All that is known of an ACL that the session may not read is that the world may not.
        return bool(
            access.granted(acl, acls.OPEN[0]) & ~access.granted(old or (), acls.OPEN[0]) & acls.READ
        )
    limit = (*parent, *(old or ()))
    if acls.is_masked(limit):
        acl, limit = acls.masked(acl), acls.masked(limit)
    # `auth` is the session itself, which has just shown that it has a say here.
    return not access.is_within(tuple(entry for entry in acl if entry.scheme != "auth"), limit)
