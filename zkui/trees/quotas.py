"""Reads quotas, which are ordinary nodes under /zookeeper/quota."""

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode, Refused
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.trees.walk import Detail, walk, walk_each
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable
from zkui.znodes.quota import LIMITS_NODE, DamagedQuota, Quota, folder_of


class NoQuota(ZkuiError):
    def __init__(self, path: str) -> None:
        super().__init__(f"quota for {printable(path)} does not exist.")


def read(client: Client, path: str) -> Quota:
    require_whole_tree(client)
    try:
        return Quota.parse(path, lambda node: client.get(node)[0])
    except NoNode:
        raise NoQuota(path) from None


def read_all(client: Client, job: Job) -> tuple[list[Quota], list[str]]:
    """The quotas, and the paths of those whose nodes do not hold one."""
    require_whole_tree(client)
    stored = {
        node.path: node.data
        for node in walk(client, paths.QUOTAS, Detail.DATA, job)
        if paths.name(node.path) in (LIMITS_NODE, paths.QUOTA_USAGE)
    }
    found, damaged = [], []
    for folder in sorted(paths.parent(node) for node in stored if paths.name(node) == LIMITS_NODE):
        path = paths.relative(folder, paths.QUOTAS)
        try:
            found.append(Quota.parse(path, stored.__getitem__))
        except (KeyError, DamagedQuota):
            damaged.append(path)
    return found, damaged


def read_folders(client: Client, whole: str, job: Job) -> dict[str, Node] | None:
    """The nodes that keep the quotas under a path's top-level node. All are whole paths.

    None if those on, above or below the path may not be read, or the server keeps no quotas.
    """
    try:
        names = client.call(requests.quota_tops())
    except (NoAuth, NoNode):
        return None
    top = paths.outside(client.profile.chroot, paths.QUOTAS)
    wanted = [
        paths.join(top, n) for n in names if whole == paths.ROOT or n == paths.first_name(whole)
    ]
    nodes = list(walk_each(client, sorted(wanted), Detail.ACL, job)) if wanted else []
    found = {paths.on_server(paths.ROOT, node.path): node for node in nodes}
    folder = folder_of(whole)
    hidden = (path for path, node in found.items() if node.presence is Presence.UNREADABLE)
    if any(paths.is_within(path, folder) or paths.is_within(folder, path) for path in hidden):
        return None
    return found


def require_whole_tree(client: Client) -> None:
    """Refuse unless the server keeps quotas, and the client's paths are the server's own."""
    client.require(Capability.QUOTAS)
    if client.profile.chroot != paths.ROOT:
        raise Refused(
            f"Quotas are kept in {paths.QUOTAS}, outside the chroot. Connect without it, and "
            "give the node's whole path."
        )
