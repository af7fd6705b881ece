"""Plans for the everyday writes: set, delete, deleteall and setAcl.

With `inspect` off, nothing that is replaced is read: quicker, but not reversible.
"""

from collections.abc import Callable, Iterable, Iterator

from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, NoNode, Refused
from zkui.connections.identity import Identity
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.job import Job
from zkui.trees.walk import Detail, read_nodes, walk, walk_each
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.system_nodes import keeps_its_acl, require_writable_node
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable


def plan_set(
    client: Client,
    path: str,
    data: bytes | None,
    version: int = ANY_VERSION,
    *,
    inspect: bool = True,
) -> Plan:
    def read() -> Node:
        value, stat = client.get(path)
        return Node(path, value, stat=stat)

    wanted = Change(Action.SET_DATA, path, data)
    return _single(f"set {path}", wanted, version, read if inspect else None)


def plan_edit(old: Node, data: bytes | None) -> Plan:
    """Plans a set that fails if the node has changed since the editing began."""
    return Plan(f"edit {old.path}", [Change.of(Action.SET_DATA, old, data)])


def plan_delete(
    client: Client, path: str, version: int = ANY_VERSION, *, inspect: bool = True
) -> Plan:
    read = (lambda: read_node(client, path)) if inspect else None
    return _single(f"delete {path}", Change(Action.DELETE, path), version, read)


def read_node(client: Client, path: str) -> Node:
    """Reads one node, with its data and ACL unless it is unreadable."""
    (node,) = read_nodes(client, [paths.check(path)], Job())
    if node.presence is Presence.MISSING:
        raise client.error(NoNode.code, path)
    return node


def plan_delete_all(client: Client, top: str, job: Job, *, inspect: bool = True) -> Plan:
    require_removable(client, top)
    detail = Detail.ACL if inspect else Detail.NAMES
    nodes = all_readable(client, walk(client, top, detail, job))
    changes = [Change.of(Action.DELETE, node) for node in nodes]
    plan = Plan(f"deleteall {top}", changes[::-1], any_version=True, is_subtree=True)
    note_ephemerals(plan)
    return plan


def note_ephemerals(plan: Plan) -> None:
    if ephemerals := sum(change.mode is Mode.EPHEMERAL for change in plan.changes):
        count = units.count(ephemerals, "ephemeral node")
        plan.notes.append(
            f"It holds {count}. Their owners may not notice, and undo cannot restore them."
        )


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
    def read() -> Node:
        old_acl, stat = client.get_acl(top)
        return Node(top, acl=old_acl, stat=stat)

    if not recursive:
        wanted = Change(Action.SET_ACL, top, acl=acl)
        return _single(f"setAcl {top}", wanted, aversion, read if inspect else None)
    nodes = walk(client, top, Detail.ACL_ALONE, job)
    return _plan_acls(client, f"setAcl -R {top}", {top}, nodes, acl, aversion)


def _plan_acls(
    client: Client,
    description: str,
    tops: set[str],
    nodes: Iterable[Node],
    acl: Acl,
    aversion: int,
    *,
    tops_are_set: bool = False,
) -> Plan:
    """Plans the ACL for each node. What lies below an unreadable one is left to `plan_rest`."""
    plan = Plan(description, any_version=aversion == ANY_VERSION, is_subtree=True)
    unlisted: list[str] = []

    def add(node: Node) -> None:
        plan.changes.append(expecting(Change.of(Action.SET_ACL, node, acl=acl), aversion))

    for node in nodes:
        is_top = node.path in tops
        if node.presence is Presence.UNREADABLE:
            if is_top or not Identity(client).is_allowed(acl, acls.READ):
                raise client.error(NoAuth.code, node.path)
            unlisted.append(node.path)
        elif not is_top and keeps_its_acl(client, node.path):
            # The server's refusal would stop the job partway.
            if not keeps_its_acl(client, paths.parent(node.path)):
                plan.notes.append(f"Left out: {node.path}, which belongs to the server itself.")
        elif not (is_top and tops_are_set):
            add(node)
    if not unlisted:
        return plan

    for node in all_readable(client, read_nodes(client, unlisted, Job(), Detail.ACL_ALONE)):
        if node.stat:
            add(node)
    count = units.count(len(unlisted), "node")
    plan.notes.append(f"Whatever lies below {count} that cannot be listed yet gets the ACL too.")

    def plan_rest(job: Job) -> Plan:
        below = walk_each(client, unlisted, Detail.ACL_ALONE, job)
        return _plan_acls(client, description, {*unlisted}, below, acl, aversion, tops_are_set=True)

    plan.plan_rest = plan_rest
    return plan


def all_readable(client: Client, nodes: Iterable[Node]) -> Iterator[Node]:
    """The same nodes, but an unreadable one raises NoAuth."""
    for node in nodes:
        if node.presence is Presence.UNREADABLE:
            raise client.error(NoAuth.code, node.path)
        yield node


def require_removable(client: Client, top: str) -> None:
    if top == paths.ROOT:
        raise Refused("/ cannot be deleted or moved. Name the nodes below it.")
    require_writable_node(client, Action.DELETE, top)


def _single(
    description: str, wanted: Change, version: int, read: Callable[[], Node] | None
) -> Plan:
    """The plan of one write. `read` gives what it replaces.

    A missing node or a wrong version is left for the server to refuse, since the read may be out
    of date and the server checks permissions first.
    """
    plan = Plan(description, any_version=version == ANY_VERSION)

    def change_of(old: Node) -> Change:
        return expecting(Change.of(wanted.action, old, wanted.data, wanted.acl), version)

    change = change_of(Node(wanted.path, presence=Presence.UNREADABLE))
    try:
        change = change_of(read()) if read else change
    except (NoNode, BadVersion) as error:
        plan.expected_error = error
    except NoAuth:
        pass
    if read and not change.reversible and not plan.expected_error:
        plan.notes.append(f"{printable(change.path)} is unreadable, so this cannot be undone.")
    plan.changes.append(change)
    return plan


def expecting(change: Change, version: int) -> Change:
    """Makes the change expect the user's version. If another was read, raises BadVersion."""
    field = "aversion" if change.action is Action.SET_ACL else "version"
    if version != ANY_VERSION:
        if getattr(change, field) not in (ANY_VERSION, version):
            raise BadVersion(BadVersion.code, change.path)
        setattr(change, field, version)
    return change
