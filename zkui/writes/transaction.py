"""Gathers creates, sets, deletes and checks into one atomic plan."""

from collections.abc import Iterable

from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.writes.create_plan import InheritingCreate
from zkui.writes.edits import expecting, read_node
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import paths, units
from zkui.znodes.node import Node, Presence, tree_order
from zkui.znodes.printable import printable


class MultiPlanner:
    """The steps of a transaction. Each node is read once, and must be unchanged at the commit."""

    def __init__(self, known: Iterable[Node] = ()) -> None:
        self._changes: list[Change] = []
        self._nodes = {n.path: None if n.presence is Presence.MISSING else n for n in known}
        """As the steps so far leave them; None if deleted."""
        self._versions: dict[str, int] = {}
        self._acl_versions: dict[str, int] = {}

    def add(self, client: Client, step: Plan) -> Change:
        """Adds a step, planned with `inspect` off since the server lacks the earlier steps."""
        *parents, change = step.changes
        for parent in parents:
            if not self._nodes.get(parent.path):
                self._inherit(parent)
                self._create(parent)
        if isinstance(step, InheritingCreate):
            self._inherit(change)
        if change.action is Action.CREATE:
            self._create(change)
        else:
            self._change(client, change)
        return self._changes[-1]

    def node(self, path: str) -> Node | None:
        """The node as the steps so far leave it, if it is known to exist."""
        return self._nodes.get(path)

    def subtree(self, top: str) -> list[str]:
        """The paths that are known to exist from `top` down, in tree order."""
        prefix = paths.join(top, "")
        below = (p for p, node in self._nodes.items() if node and p.startswith(prefix))
        return sorted({top, *below}, key=tree_order)

    def plan(self) -> Plan:
        named = list(dict.fromkeys(change.path for change in self._changes))
        plan = Plan(f"txn on {units.first_few(named)}", self._changes, atomic=True)
        plan.notes += (
            f"{printable(change.path)} is unreadable, so its change cannot be undone."
            for change in self._changes
            if not change.reversible
        )
        return plan

    def _inherit(self, create: Change) -> None:
        """Gives the create the ACL of a parent that an earlier step made."""
        parent = self._nodes.get(paths.parent(create.path))
        if parent and parent.acl and not parent.stat:
            create.acl = parent.acl

    def _create(self, change: Change) -> None:
        self._changes.append(change)
        if parent := self._nodes.get(paths.parent(change.path)):
            parent.sequence += 1
        if not change.mode.is_sequential:
            presence = Presence.EPHEMERAL if change.mode is Mode.EPHEMERAL else Presence.PERSISTENT
            self._nodes[change.path] = Node(change.path, change.data, change.acl, presence)
            self._versions[change.path] = self._acl_versions[change.path] = 0

    def _change(self, client: Client, wanted: Change) -> None:
        path = wanted.path
        node = self._nodes[path] if path in self._nodes else read_node(client, path)
        if node is None:
            raise client.error(NoNode.code, path)
        change = Change.of(wanted.action, node, wanted.data, wanted.acl)
        change.aversion = self._acl_versions.get(path, change.aversion)
        change.version = self._versions.get(path, change.version)
        if change.action is Action.SET_ACL:
            self._changes.append(expecting(change, wanted.aversion))
            node.acl, self._acl_versions[path] = change.acl, change.aversion + 1
            return
        self._changes.append(expecting(change, wanted.version))
        self._nodes[path] = None if change.action is Action.DELETE else node
        if change.action is Action.SET_DATA:
            node.data = change.data
            if change.version != ANY_VERSION:
                self._versions[path] = change.version + 1
