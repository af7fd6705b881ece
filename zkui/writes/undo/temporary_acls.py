"""Opens to this session, for the length of an undo, the ACLs that would block it.

An ACL is opened by an entry at its end, which only a session with ADMIN can add. The server stores
it as one entry for each of the session's logins.
"""

from zkui.connections.identity import TEMPORARY, Identity
from zkui.connections.requests import ANY_VERSION
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import access, units
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclEntry
from zkui.znodes.node import Node


class TemporaryAcls:
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._closings: dict[str, Change] = {}
        """For each node, from the ACL that it has to the one that it is meant to have."""

    def is_own(self, entry: AclEntry) -> bool:
        """Whether it could be a temporary entry of this session's."""
        return is_temporary(entry) and self._identity.is_own(entry)

    def closed(self, acl: Acl) -> Acl:
        """An ACL that was left open, without its temporary entries."""
        true, last = acl[:-1], acl[-1]
        while len(true) > 1 and true[-1].permissions == last.permissions and self.is_own(true[-1]):
            true = true[:-1]
        return true

    def is_between(self, acl: Acl, a: Acl | None, b: Acl | None) -> bool:
        """Whether it is what `order` gives a node on its way from one of these to the other."""
        if not (a and b) or acls.same(a, b):
            return False
        shared = access.intersection(a, b)
        found, wanted = (
            {e for e in each if not self._identity.is_own(e)} for each in (acl, shared)
        )
        return found == wanted

    def add_node(self, node: Node, is_parent: bool, *, opened: bool) -> None:
        """Notes the node, and takes any leftover temporary entries out of `node.acl`."""
        if node.acl and (is_parent or opened):
            true = self.closed(node.acl) if opened else node.acl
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
            # `order` handles a node whose ACL changes anyway.
            changes_anyway = end is not closing and end.action is Action.SET_ACL
            true = closing.acl or ()
            if not changes_anyway and (wider := self._wider(has, true, needed[path])):
                opening = Change(Action.SET_ACL, path, acl=wider, old_acl=has, czxid=end.czxid)
                opening.aversion, has = end.aversion, wider
                plan.changes.append(opening)
                # A delete's recheck may come before the opening, or after it.
                end.aversion = ANY_VERSION if end.action is Action.DELETE else end.aversion + 1
                opened += 1
            if end.action is Action.SET_ACL:
                end.old_acl = has
            if end is closing and end.acl != has:
                plan.changes.append(closing)
        if opened:
            count = units.count(opened, "ACL")
            plan.notes.append(f"Opened to this session while the undo runs: {count}.")

    def _wider(self, has: Acl, true: Acl, needed: int) -> Acl | None:
        """The ACL with a temporary entry added, or None if that is not needed or not allowed."""
        allows = self._identity.is_allowed
        if allows(has, needed & ~acls.WRITE) or not allows(has, acls.ADMIN):
            return None
        return self._identity.opened(true, needed)


def is_temporary(entry: AclEntry) -> bool:
    """Whether the entry has the permissions of a temporary one, of any session."""
    return entry.permissions & TEMPORARY == TEMPORARY
