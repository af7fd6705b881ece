"""Plans for the everyday writes: set, delete, deleteall and setAcl.

With `inspect` off, nothing that is replaced is read: quicker, but neither checked nor reversible.
"""

import contextlib
from collections.abc import Iterator

from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, NoNode, Refused
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.trees.job import Job
from zkui.trees.nodes import Node, Presence
from zkui.trees.walk import Detail, read_nodes, walk
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable

_CONFIG = f"{paths.SYSTEM}/config"


def plan_set(
    client: Client,
    path: str,
    data: bytes | None,
    version: int = ANY_VERSION,
    *,
    inspect: bool = True,
) -> Plan:
    old = Node(path, presence=Presence.UNREADABLE)
    if inspect:
        try:
            value, stat = client.get(path)
            old = Node(path, value, stat=stat)
        except NoAuth:
            pass
    return _single(f"set {path}", Change.of(Action.SET_DATA, old, data), version, inspect)


def plan_edit(old: Node, data: bytes | None) -> Plan:
    """It holds only while the node is as it was when the editing began."""
    return Plan(f"edit {old.path}", [Change.of(Action.SET_DATA, old, data)])


def plan_delete(
    client: Client, path: str, version: int = ANY_VERSION, *, inspect: bool = True
) -> Plan:
    old = read_node(client, path) if inspect else Node(path, presence=Presence.UNREADABLE)
    return _single(f"delete {path}", Change.of(Action.DELETE, old), version, inspect)


def read_node(client: Client, path: str) -> Node:
    """With its data and ACL, unless it is unreadable."""
    (node,) = read_nodes(client, [paths.check(path)], Job())
    if node.presence is Presence.MISSING:
        raise client.error(NoNode.code, path)
    return node


def plan_delete_all(client: Client, top: str, job: Job, *, inspect: bool = True) -> Plan:
    description = plan_sweep(client, top).description
    detail = Detail.ACL if inspect else Detail.NAMES
    nodes = all_readable(client, top, detail, job)
    plan = Plan(description, [Change.of(Action.DELETE, node) for node in nodes])
    plan.changes.reverse()
    if ephemerals := sum(change.mode is Mode.EPHEMERAL for change in plan.changes):
        count = units.count(ephemerals, "ephemeral node")
        plan.notes.append(
            f"It holds {count}. Their owners may not notice, and undo cannot restore them."
        )
    return plan


class Sweep(Plan):
    """A `deleteall` whose subtree is yet to be read. Its one change names the top."""


def plan_sweep(client: Client, top: str) -> Sweep:
    require_removable(client, top)
    return Sweep(f"deleteall {top}", [Change(Action.DELETE, top)])


def plan_set_acl(
    client: Client,
    top: str,
    acl: Acl,
    job: Job,
    aversion: int = ANY_VERSION,
    *,
    recursive: bool = False,
    inspect: bool = True,
) -> Plan:
    description = f"setAcl {'-R ' * recursive}{top}"
    if not recursive:
        old = Node(top, presence=Presence.UNREADABLE)
        if inspect:
            with contextlib.suppress(NoAuth):
                old_acl, stat = client.get_acl(top)
                old = Node(top, acl=old_acl, stat=stat)
        return _single(description, Change.of(Action.SET_ACL, old, acl=acl), aversion, inspect)
    plan = Plan(description)
    for node in all_readable(client, top, Detail.ACL_ALONE, job):
        if node.path != top and paths.under(client.profile.chroot, node.path) == _CONFIG:
            # Only a super user may change it, and a refusal would stop the job partway.
            plan.notes.append(f"Left out: {_CONFIG}, which belongs to ZooKeeper itself.")
        else:
            plan.changes.append(expecting(Change.of(Action.SET_ACL, node, acl=acl), aversion))
    return plan


def all_readable(client: Client, top: str, detail: Detail, job: Job) -> Iterator[Node]:
    for node in walk(client, top, detail, job, counters=detail is Detail.ACL):
        if node.presence is Presence.UNREADABLE:
            raise client.error(NoAuth.code, node.path)
        yield node


def require_removable(client: Client, top: str) -> None:
    if top == paths.ROOT:
        raise Refused("/ cannot be deleted or moved. Name the nodes below it.")
    if top == paths.SYSTEM and client.profile.chroot == paths.ROOT:
        raise Refused(f"{top} belongs to ZooKeeper itself, and is never deleted.")


def _single(description: str, change: Change, version: int, inspected: bool) -> Plan:
    plan = Plan(description, [expecting(change, version)])
    if inspected and not change.reversible:
        plan.notes.append(f"{printable(change.path)} is unreadable, so this cannot be undone.")
    return plan


def expecting(change: Change, version: int) -> Change:
    """What was read must be of the version that is replaced, or the undo record would be wrong."""
    field = "aversion" if change.action is Action.SET_ACL else "version"
    if version != ANY_VERSION:
        if getattr(change, field) not in (ANY_VERSION, version):
            raise BadVersion(BadVersion.code, change.path)
        setattr(change, field, version)
    return change
