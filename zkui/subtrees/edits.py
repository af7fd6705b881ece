"""Plans for the everyday writes: create, set, delete, set an ACL, and move.

With `inspect` off, nothing that is replaced is read: quicker, but neither checked nor reversible.
"""

import contextlib
from collections.abc import Iterator

from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, NoNode, Refused
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.subtrees.job import Job
from zkui.subtrees.nodes import Node, Presence
from zkui.subtrees.plan import Action, Change, Plan
from zkui.subtrees.planning import missing_parents
from zkui.subtrees.walk import Detail, LiveSubtree, read_nodes, walk
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable

_CONFIG = f"{paths.SYSTEM}/config"


def plan_create(
    client: Client,
    path: str,
    data: bytes | None,
    acl: Acl,
    mode: Mode = Mode.PERSISTENT,
    ttl: int = 0,
    *,
    parents: bool = False,
) -> Plan:
    """Missing parents take the ACL of their nearest existing ancestor, not the new node's."""
    plan = Plan(f"create {path}")
    if parents:
        missing, inherited = missing_parents(client, path + "0" * mode.is_sequential)
        # An ACL that cannot be copied gives way to the one that the user chose.
        inherited = acls.or_fallback(inherited, acl)
        plan.changes += (Change(Action.CREATE, parent, b"", inherited) for parent in missing)
    plan.changes.append(Change(Action.CREATE, path, data, acl, number=ttl, mode=mode))
    return plan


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
    nodes = _all_readable(client, top, detail, job)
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
    _require_removable(client, top)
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
    for node in _all_readable(client, top, Detail.ACL_ALONE, job):
        if node.path != top and paths.under(client.profile.chroot, node.path) == _CONFIG:
            # Only a super user may change it, and a refusal would stop the job partway.
            plan.notes.append(f"Left out: {_CONFIG}, which belongs to ZooKeeper itself.")
        else:
            plan.changes.append(expecting(Change.of(Action.SET_ACL, node, acl=acl), aversion))
    return plan


def plan_move(
    client: Client, top: str, destination: str, job: Job, to: Client | None = None
) -> Plan:
    """Everything is created before anything is deleted, and a node changed meanwhile stays.

    With `to`, the creates are for that client.
    """
    _require_removable(client, top)
    to, source, target = to or client, top, destination
    if to is not client:
        source, target = f"{client.profile.name}:{top}", f"{to.profile.name}:{destination}"
    below = LiveSubtree(client, top).place_of(LiveSubtree(to, destination))
    if below or (to is client and destination == top):
        raise Refused(f"Cannot move {printable(top)} into itself.")
    by_hand = f"`cp {_word(source)} {_word(target)}` and then `deleteall {_word(top)}`"
    by_hand += f" on {client.profile.name}" * (to is not client)
    if to.exists(destination):
        raise Refused(
            f"{printable(target)} already exists, and mv never overwrites. To merge the two, or "
            f"to finish a move that stopped, run {by_hand}."
        )
    missing, inherited = missing_parents(to, destination)
    creates = [Change(Action.CREATE, parent, b"", inherited) for parent in missing]
    advances, deletes = [], []
    for node in _all_readable(client, top, Detail.ACL, job):
        if node.presence is Presence.EPHEMERAL:
            raise Refused(f"Cannot move {printable(node.path)}: it is ephemeral.")
        path = paths.under(destination, paths.relative(node.path, top))
        creates.append(Change(Action.CREATE, path, node.data, node.acl))
        if node.sequence > len(node.children):
            advances.append(Change(Action.ADVANCE, path, number=node.sequence - len(node.children)))
        deletes.append(Change.of(Action.DELETE, node))
    remedy = f"No node is lost: {by_hand} finishes the job"
    return Plan(f"move {source} to {target}", creates + advances + deletes[::-1], remedy=remedy)


def _word(place: str) -> str:
    """As the shell takes it. Cut at a space, it would name another node, which may exist."""
    quote = "" if " " not in place else "'" if '"' in place else '"'
    return printable(f"{quote}{place}{quote}")


def _all_readable(client: Client, top: str, detail: Detail, job: Job) -> Iterator[Node]:
    for node in walk(client, top, detail, job, counters=detail is Detail.ACL):
        if node.presence is Presence.UNREADABLE:
            raise client.error(NoAuth.code, node.path)
        yield node


def _require_removable(client: Client, top: str) -> None:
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
