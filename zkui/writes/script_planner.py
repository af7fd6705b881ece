"""Plans a script's writes from one read, each as the earlier ones will leave things."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoNode
from zkui.connections.identity import Identity
from zkui.connections.requests import Request
from zkui.job import Job
from zkui.trees.small_subtrees import read_small_subtrees
from zkui.trees.walk import Detail, read_nodes
from zkui.writes.create_plan import plan_create
from zkui.writes.order import in_phases
from zkui.writes.plan import Action, Change, Plan, ScriptWrite
from zkui.writes.request_batches import request_for
from zkui.writes.sizes import multi_size
from zkui.writes.system_nodes import keeps_its_acl
from zkui.writes.transaction import MultiPlanner
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence

_FAILING_CHECK = Change(Action.CHECK, paths.ROOT, version=-2)


class Trial(NamedTuple):
    """Stands in for a write that looks bound to fail."""

    change: Change

    @property
    def request(self) -> Request[Any]:
        """The write plus a failing check: it changes nothing, and gets the error that it would."""
        return requests.multi([request_for(self.change), request_for(_FAILING_CHECK)])

    def depends_on(self, earlier: Change) -> bool:
        """Whether its error could be another before that change than after it."""
        action, path = self.change.action, self.change.path
        if earlier.action is Action.SET_DATA:
            return earlier.path == path and action is not Action.CREATE
        asks_parent = action in (Action.CREATE, Action.DELETE)
        return earlier.path == path or (asks_parent and earlier.path == paths.parent(path))


class SubtreeWrite(Plan):
    """A `deleteall` or a `setAcl -R` whose subtree is yet to be read. Its change is the top's."""


class CreateWithParents(Plan):
    """A `create -p` whose ancestors are yet to be read. Its change has an ACL if one was given."""


class _MustGoAlone(Exception):
    """What a write would do cannot be told until those before it are made."""


def plan_together(
    client: Client, writes: list[Plan], *, inspect: bool
) -> Iterator[ScriptWrite | Trial]:
    """Plans each write in turn, and stops before one that cannot be planned ahead."""
    if not inspect and not any(isinstance(w, SubtreeWrite | CreateWithParents) for w in writes):
        yield from (ScriptWrite(write.description, write.changes) for write in writes)
        return
    try:
        yield from map(_ScriptPlanner(client, writes, inspect).plan, writes)
    except _MustGoAlone:
        return


class _ScriptPlanner:
    """The nodes that some writes need, as those planned so far leave them."""

    def __init__(self, client: Client, writes: list[Plan], inspect: bool) -> None:
        self._client, self._identity = client, Identity(client)
        self._walked: set[str] = set()
        """The tops whose subtrees were read whole."""
        self._with_unknown_child: set[str] = set()
        """The name of a sequential node is not known until it is made."""
        self._with_unknown_acl: set[str] = set()
        """The server rewrites some ACLs, and hides parts of others."""
        self._steps = MultiPlanner(self._read(writes, inspect))

    def plan(self, write: Plan) -> ScriptWrite | Trial:
        change = write.changes[0]
        if change.mode.is_sequential:
            self._with_unknown_child.add(paths.parent(change.path))
        if isinstance(write, SubtreeWrite):
            return self._subtree(write)
        step = write
        if isinstance(write, CreateWithParents):
            details = (change.path, change.data, change.acl, change.mode, change.number)
            step = plan_create(self._client, *details, parents=True, acl_of=self._acl_of)
            change = step.changes[-1]
        exists = not change.mode.is_sequential and self._node(change.path)
        if not (exists and change.action is Action.CREATE):
            try:
                changes = [self._add(each) for each in step.changes]
                return ScriptWrite(write.description, changes, needs_earlier=step is not write)
            except (NoNode, BadVersion):
                pass
        fits = multi_size(self._client, [change, _FAILING_CHECK]).is_accepted(self._client)
        if change.action is Action.SET_ACL or not fits:
            raise _MustGoAlone
        return Trial(change)

    def _read(self, writes: list[Plan], inspect: bool) -> list[Node]:
        changes = [write.changes[0] for write in writes]
        detail = _detail_for(writes) if inspect else Detail.ACL_ALONE
        nodes = self._walk(
            [w.changes[0].path for w in writes if isinstance(w, SubtreeWrite)], detail
        )
        named = (c.path for c in changes if not c.mode.is_sequential)
        above = (
            ancestor
            for write, change in zip(writes, changes, strict=True)
            if isinstance(write, CreateWithParents)
            for ancestor in paths.ancestors(change.path + "0" * change.mode.is_sequential)
        )
        for wanted, each in (named, detail), (above, Detail.ACL_ALONE):
            unread = {path: None for path in wanted if path not in nodes}
            nodes |= ((n.path, n) for n in read_nodes(self._client, unread, Job(), each))
        return list(nodes.values())

    def _walk(self, tops: list[str], detail: Detail) -> dict[str, Node]:
        nodes, walked = read_small_subtrees(self._client, tops, detail)
        hidden = [path for path, node in nodes.items() if node.presence is Presence.UNREADABLE]
        self._walked.update(t for t in walked if not any(paths.is_within(p, t) for p in hidden))
        return nodes

    def _subtree(self, write: SubtreeWrite) -> ScriptWrite | Trial:
        client, (wanted,) = self._client, write.changes
        top = wanted.path
        if self._walked.isdisjoint([top, *paths.ancestors(top)]):
            raise _MustGoAlone
        if not self._node(top):
            return Trial(Change(Action.CHECK, top))
        below = self._steps.subtree(top)
        for path in below:
            # A `multi` makes all of a line or none, but ACLs are set one by one.
            may_fail = wanted.action is Action.SET_ACL and (
                keeps_its_acl(client, path)
                or not self._identity.is_allowed(self._acl_of(path), acls.ADMIN)
            )
            if may_fail or path in self._with_unknown_child or not self._node(path):
                raise _MustGoAlone
        ordered = below[::-1] if wanted.action is Action.DELETE else below
        changes = [self._add(Change(wanted.action, path, acl=wanted.acl)) for path in ordered]
        if wanted.action is Action.SET_ACL and len(changes) > 1:
            changes = in_phases(client, Plan("", changes))[0].changes
        return ScriptWrite(write.description, changes, needs_earlier=len(changes) > 1)

    def _add(self, wanted: Change) -> Change:
        if wanted.action in (Action.SET_ACL, Action.DELETE):
            self._acl_of(wanted.path)
        change = self._steps.add(self._client, Plan("", [wanted]))
        self._note_acl(change)
        return change

    def _note_acl(self, change: Change) -> None:
        acl, node = change.acl, self._steps.node(change.path)
        if not (acl and node) or (acl == acls.OPEN and change.action is Action.CREATE):
            return
        if not self._identity.is_allowed(acl, acls.READ):
            node.presence = Presence.UNREADABLE
        is_kept = len(set(acl)) == len(acl) and all(entry.scheme != "auth" for entry in acl)
        if not (is_kept and self._identity.is_allowed(acl, acls.ADMIN)) or self._client.is_keeper:
            self._with_unknown_acl.add(change.path)

    def _node(self, path: str) -> Node | None:
        node = self._steps.node(path)
        if node.presence is Presence.UNREADABLE if node else self._may_be_sequential(path):
            raise _MustGoAlone
        return node

    def _may_be_sequential(self, path: str) -> bool:
        return paths.parent(path) in self._with_unknown_child

    def _acl_of(self, path: str) -> Acl:
        if not (node := self._node(path)):
            raise self._client.error(NoNode.code, path)
        if not node.acl or path in self._with_unknown_acl:
            raise _MustGoAlone
        return node.acl


def _detail_for(writes: list[Plan]) -> Detail:
    actions = {write.changes[0].action for write in writes}
    if actions == {Action.SET_ACL}:
        return Detail.ACL_ALONE
    inherits = any(isinstance(write, CreateWithParents) for write in writes)
    return Detail.ACL if inherits or actions & {Action.SET_ACL, Action.DELETE} else Detail.DATA
