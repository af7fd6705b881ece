"""Plans a series of separate writes from one read, each as the earlier ones will leave things."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NodeExists, NoNode, ServerError
from zkui.connections.identity import Identity
from zkui.trees.job import Job
from zkui.trees.nodes import Presence
from zkui.trees.walk import Detail, read_nodes, walk_each
from zkui.writes.edits import Sweep
from zkui.writes.plan import Action, Change, Part, Plan
from zkui.writes.transaction import Transaction
from zkui.znodes import acl as acls
from zkui.znodes import paths

_MOST_SWEPT = 1_000

_Fate = list[Change] | ServerError


class Write(NamedTuple):
    part: Part
    is_last: bool
    """Whether the next write has to wait for its reply."""


def rehearse(
    client: Client, writes: list[Plan], *, inspect: bool, stop_at_failure: bool
) -> list[Write | ServerError]:
    """For each write, how to make it or the error that it is bound to meet.

    The list ends before a write that cannot be planned ahead.
    """
    if not writes:
        return []
    client.require_writable()
    quotas = client.send([requests.quota_tops()])
    sweeping = isinstance(writes[0], Sweep)
    writes = list(itertools.takewhile(lambda write: isinstance(write, Sweep) == sweeping, writes))
    changes = [write.changes[0] for write in writes]
    fates: Iterable[_Fate] = ([change] for change in changes)
    if sweeping:
        fates = _swept(client, [change.path for change in changes], inspect)
    elif inspect:
        fates = _inspected(client, writes)
    (tops,) = quotas()

    def top_of(change: Change) -> str:
        return paths.first_name(paths.under(client.profile.chroot, change.path))

    # A quota is made of ordinary nodes, so one of these very writes may set it.
    sets_quota = paths.name(paths.SYSTEM) in map(top_of, changes)

    def is_last(change: Change) -> bool:
        if change.action is Action.SET_ACL:
            return stop_at_failure
        # A server holds each part of a `multi` to the usage from before it, so all would get by.
        return sets_quota or isinstance(tops, ServerError) or top_of(change) in tops

    rehearsed: list[Write | ServerError] = []
    for fate, write in zip(fates, writes, strict=False):
        if isinstance(fate, list):
            rehearsed.append(Write(Part(write.description, fate), is_last(fate[0])))
            continue
        rehearsed.append(fate)
        if stop_at_failure:
            break
    return rehearsed


def _swept(client: Client, tops: list[str], inspect: bool) -> Iterator[_Fate]:
    """The deletes of each subtree, until one overlaps another, is unreadable or is too large."""
    tops, detail = list(_while_separate(tops)), Detail.ACL if inspect else Detail.NAMES
    nodes = walk_each(client, tops, detail, Job(), counters=inspect)
    node, room = next(nodes, None), _MOST_SWEPT
    for top in tops:
        deletes = []
        while node and paths.is_within(node.path, top):
            room -= 1
            if room < 0 or node.presence is Presence.UNREADABLE:
                return
            deletes.append(Change.of(Action.DELETE, node))
            node = next(nodes, None)
        yield deletes[::-1] or client.error(NoNode.code, top)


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


def _inspected(client: Client, writes: list[Plan]) -> Iterator[_Fate]:
    changes = [write.changes[0] for write in writes]
    named = {change.path: None for change in changes if not change.mode.is_sequential}
    steps = Transaction(read_nodes(client, named, Job(), _detail_for(changes)))
    may_create = _creation_check(client, changes)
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
            break
        if node and node.presence is Presence.UNREADABLE:
            break
        if change.action is Action.SET_ACL or change.acl not in (None, acls.OPEN):
            with_unknown_acl.add(change.path)
        try:
            is_taken = node and change.action is Action.CREATE
            if is_taken and parent not in with_unknown_acl and may_create(change):
                raise client.error(NodeExists.code, change.path)
            yield [steps.add(client, write)]
        except (NoNode, NodeExists, BadVersion) as error:
            yield error


def _detail_for(changes: list[Change]) -> Detail:
    actions = {change.action for change in changes}
    if actions == {Action.SET_ACL}:
        return Detail.ACL_ALONE
    return Detail.ACL if actions & {Action.SET_ACL, Action.DELETE} else Detail.DATA


def _creation_check(client: Client, changes: list[Change]) -> Callable[[Change], bool]:
    """A server says that a node exists only once it has no fault to find with the ACLs."""

    @functools.cache
    def open_parents() -> set[str]:
        parents = {paths.parent(change.path) for change in changes}
        identity = Identity(client)
        return {
            parent.path
            for parent in read_nodes(client, parents, Job())
            if parent.acl and identity.is_allowed(parent.acl, acls.CREATE)
        }

    return lambda change: change.acl == acls.OPEN and paths.parent(change.path) in open_parents()
