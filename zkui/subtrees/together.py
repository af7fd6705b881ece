"""Plans one request for separate writes, which `undo` still reverts one by one."""

import functools
import itertools
from collections.abc import Callable

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NodeExists, NoNode, ServerError
from zkui.connections.identity import Identity
from zkui.subtrees.job import Job
from zkui.subtrees.nodes import Presence
from zkui.subtrees.plan import Action, Change, Plan
from zkui.subtrees.transaction import Transaction
from zkui.subtrees.walk import Detail, read_nodes
from zkui.znodes import acl as acls
from zkui.znodes import paths


def plan_together(
    client: Client, writes: list[Plan], *, inspect: bool, stop_at_failure: bool
) -> tuple[Plan, list[ServerError | None]]:
    """`writes` are from `edits`, of one change each, planned with `inspect` off.

    The list has an item for each write that was dealt with: None if it is in the plan, or the
    error that it is bound to meet. It ends before a write that has to go by itself.
    """
    writes = _before_any_quota(client, writes)
    changes = [write.changes[0] for write in writes]
    fates: list[ServerError | None] = [None] * len(writes)
    if inspect:
        named = {change.path: None for change in changes if not change.mode.is_sequential}
        deletes = any(change.action is Action.DELETE for change in changes)
        steps = Transaction(
            read_nodes(client, named, Job(), Detail.ACL if deletes else Detail.DATA)
        )
        may_create = _creation_check(client, changes)
        fates = []
        for write, change in zip(writes, changes, strict=True):
            node = None if change.mode.is_sequential else steps.node(change.path)
            if (node and node.presence is Presence.UNREADABLE) or (stop_at_failure and any(fates)):
                break
            try:
                if node and change.action is Action.CREATE and may_create(change):
                    raise client.error(NodeExists.code, change.path)
                steps.add(client, write)
                fates.append(None)
            except (NoNode, NodeExists, BadVersion) as error:
                fates.append(error)
        changes = steps.plan().changes
    apart = [write.description for write, fate in zip(writes, fates, strict=False) if not fate]
    return Plan("writes", changes, atomic=True, just_read=True, recorded_apart=apart), fates


def _before_any_quota(client: Client, writes: list[Plan]) -> list[Plan]:
    """A server holds each part of a `multi` to the usage from before it, so all would get by."""
    tops, chroot = set(client.call(requests.quota_tops())), client.profile.chroot

    def is_free(write: Plan) -> bool:
        return paths.under(chroot, write.changes[0].path).split("/")[1] not in tops

    return list(itertools.takewhile(is_free, writes)) if tops else writes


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
