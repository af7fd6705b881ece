"""Protects a server's own nodes: ZooKeeper's /zookeeper and ClickHouse Keeper's /keeper."""

from zkui.connections import keeper
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.writes.plan import Action, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable

_CONFIG = f"{paths.SYSTEM}/config"
_NEVER_DELETED = frozenset({paths.SYSTEM, _CONFIG, paths.QUOTAS})


def check_system_nodes(client: Client, plan: Plan) -> None:
    """Refuses a plan that deletes one of ZooKeeper's own nodes, or writes any of Keeper's."""
    chroot = client.chroot.rstrip("/")
    keeps_root = not (chroot and plan.reverts)  # An undo of `create /` deletes the chroot.
    for change in plan.changes:
        if change.path == paths.ROOT and change.action is Action.DELETE and keeps_root:
            raise Refused("/ cannot be deleted.")
        if (chroot + change.path).startswith((paths.SYSTEM, keeper.SYSTEM)):
            require_writable_node(client, change.action, change.path)


def require_writable_node(client: Client, action: Action, path: str) -> None:
    whole = paths.on_server(client.chroot, path)
    if action is not Action.CHECK and paths.is_within(whole, keeper.SYSTEM) and client.is_keeper:
        raise Refused(f"{printable(whole)} belongs to Keeper itself, and is never changed.")
    if action is Action.DELETE and whole in _NEVER_DELETED and not client.is_keeper:
        raise Refused(f"{whole} belongs to ZooKeeper itself, and is never deleted.")


def require_ordinary(client: Client, path: str) -> None:
    """Refuses a path at or below the server's own node."""
    if paths.is_within(paths.under(client.chroot, path), client.system_node):
        raise Refused(f"Cannot write into {client.system_node}: it belongs to the server itself.")


def keeps_its_acl(client: Client, path: str) -> bool:
    """Whether the server refuses to set the node's ACL, at least for all but a super user."""
    whole = paths.on_server(client.chroot, path)
    return paths.is_within(whole, keeper.SYSTEM) if client.is_keeper else whole == _CONFIG
