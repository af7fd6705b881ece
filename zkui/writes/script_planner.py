"""Plans a script's writes from one read, each as the earlier ones will leave things."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoNode
from zkui.connections.requests import Request
from zkui.job import Job
from zkui.trees.walk import Detail, read_nodes, walk_each
from zkui.writes.edits import SubtreeDelete
from zkui.writes.plan import Action, Change, Plan, ScriptWrite
from zkui.writes.request_batches import request_for
from zkui.writes.sizes import multi_size
from zkui.writes.transaction import MultiPlanner
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.node import Presence

_MOST_DELETES = 1_000
_FAILING_CHECK = Change(Action.CHECK, paths.ROOT, version=-2)

Trial = Request[Any]
"""Stands in for a write that looks bound to fail. It changes nothing, and gets the same error."""


def plan_together(
    client: Client, writes: list[Plan], *, inspect: bool
) -> Iterator[ScriptWrite | Trial]:
    """Plans each write in turn, and stops before one that cannot be planned ahead."""
    if not writes:
        return iter(())
    of_subtrees = isinstance(writes[0], SubtreeDelete)
    writes = list(
        itertools.takewhile(lambda w: isinstance(w, SubtreeDelete) == of_subtrees, writes)
    )
    if of_subtrees:
        return _subtree_deletes(client, writes, inspect)
    if inspect:
        return _single_writes(client, writes)
    return (ScriptWrite(write.description, write.changes) for write in writes)


def _subtree_deletes(
    client: Client, writes: list[Plan], inspect: bool
) -> Iterator[ScriptWrite | Trial]:
    """The deletes of each subtree, until one overlaps another, is unreadable or is too large."""
    tops = list(_while_separate([write.changes[0].path for write in writes]))
    nodes = walk_each(client, tops, Detail.ACL if inspect else Detail.NAMES, Job())
    node, room = next(nodes, None), _MOST_DELETES
    for write, top in zip(writes, tops, strict=False):
        deletes = []
        while node and paths.is_within(node.path, top):
            room -= 1
            if room < 0 or node.presence is Presence.UNREADABLE:
                return
            deletes.append(Change.of(Action.DELETE, node))
            node = next(nodes, None)
        yield (
            ScriptWrite(write.description, deletes[::-1])
            if deletes
            else _trial(Change(Action.CHECK, top))
        )


def _while_separate(tops: list[str]) -> Iterator[str]:
    seen: set[str] = set()
    above: set[str] = set()
    for top in tops:
        line = {top, *paths.ancestors(top)}
        if top in above or not seen.isdisjoint(line):
            return
        seen.add(top)
        above |= line
        yield top


def _single_writes(client: Client, writes: list[Plan]) -> Iterator[ScriptWrite | Trial]:
    changes = [write.changes[0] for write in writes]
    named = {change.path: None for change in changes if not change.mode.is_sequential}
    steps = MultiPlanner(read_nodes(client, named, Job(), _detail_for(changes)))
    # The name of a sequential node is not known until it is made.
    with_unknown_child: set[str] = set()
    # Nor is what the server makes of an ACL, and whether the node can then be read.
    with_unknown_acl: set[str] = set()
    for write, change in zip(writes, changes, strict=True):
        node, parent = steps.node(change.path), paths.parent(change.path)
        if change.mode.is_sequential:
            node = None
            with_unknown_child.add(parent)
        elif parent in with_unknown_child or change.path in with_unknown_acl:
            return
        if node and node.presence is Presence.UNREADABLE:
            return
        if change.action is Action.SET_ACL or change.acl not in (None, acls.OPEN):
            with_unknown_acl.add(change.path)
        if not (node and change.action is Action.CREATE):
            with contextlib.suppress(NoNode, BadVersion):
                yield ScriptWrite(write.description, [steps.add(client, write)])
                continue
        fits = multi_size(client, [change, _FAILING_CHECK]).is_accepted(client)
        if change.action is Action.SET_ACL or not fits:
            return
        yield _trial(change)


def _detail_for(changes: list[Change]) -> Detail:
    actions = {change.action for change in changes}
    if actions == {Action.SET_ACL}:
        return Detail.ACL_ALONE
    return Detail.ACL if actions & {Action.SET_ACL, Action.DELETE} else Detail.DATA


def _trial(change: Change) -> Trial:
    """The write plus a failing check: it changes nothing, and gets the error that it would."""
    return requests.multi([request_for(change), request_for(_FAILING_CHECK)])
