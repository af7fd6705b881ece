"""Opens to this session, for the length of an undo, the ACLs that would block it.

An ACL is opened by one more entry at its end, which only a session with ADMIN can add.
"""

from zkui.connections.identity import Identity
from zkui.connections.requests import ANY_VERSION
from zkui.trees.nodes import Node
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import units
from zkui.znodes.acl import Acl, AclEntry


class Openings:
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._closings: dict[str, Change] = {}
        """For each node, from the ACL that it has to the one that it is meant to have."""

    def is_own(self, entry: AclEntry) -> bool:
        return entry == (self._identity.entry() or acls.OPEN[0])

    def meet(self, node: Node, is_parent: bool, *, opened: bool) -> None:
        """A node that was left open is given its true ACL, to be compared by that."""
        if node.acl and (is_parent or opened):
            true = node.acl[:-1] if opened else node.acl
            self._closings[node.path] = Change.of(Action.SET_ACL, node, acl=true)
            node.acl = true

    def add_to(self, plan: Plan) -> None:
        needed, opened = plan.permissions_needed(), 0
        ends = {
            change.path: change
            for change in plan.changes
            if change.path in self._closings and change.action in (Action.SET_ACL, Action.DELETE)
        }
        for path, closing in self._closings.items():
            end, has = ends.get(path, closing), closing.old_acl or ()
            if wider := self._wider(has, end.acl, needed[path] & ~acls.WRITE):
                opening = Change(Action.SET_ACL, path, acl=wider, old_acl=has, czxid=end.czxid)
                opening.aversion, has = end.aversion, wider
                plan.changes.append(opening)
                # A delete's second look may come before the opening, or after it.
                end.aversion = ANY_VERSION if end.action is Action.DELETE else end.aversion + 1
                opened += 1
            if end.action is Action.SET_ACL:
                end.old_acl = has
            if end is closing and end.acl != has:
                plan.changes.append(closing)
        if opened:
            count = units.count(opened, "ACL")
            plan.notes.append(f"Opened to this session while the undo runs: {count}.")

    def _wider(self, acl: Acl, final: Acl | None, needed: int) -> Acl | None:
        """None where it is not called for, or cannot be done."""
        allows = self._identity.is_allowed
        if allows(acl, needed) or (final and allows(final, needed)) or not allows(acl, acls.ADMIN):
            return None
        return self._identity.opened(acl)
