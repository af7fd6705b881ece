"""Opens a file for browsing."""

from collections import defaultdict
from pathlib import Path

from zkui.connections.offline import OfflineClient, StoredNode
from zkui.job import Job
from zkui.sources.export.reader import read_file
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import EVERYTHING


def open_file(file: Path, job: Job) -> tuple[OfflineClient, str]:
    """A client that holds the nodes at their paths on the server, and the path of their top."""
    snapshot = read_file(file, job)
    for node in snapshot.contents:
        node.path = paths.under(snapshot.chroot or paths.ROOT, node.path)
    above = [Node(path, b"") for path in paths.ancestors(snapshot.server_root)]
    children: dict[str, list[str]] = defaultdict(list)
    for node in [*above, *snapshot.contents]:
        if node.path != paths.ROOT:
            children[paths.parent(node.path)].append(paths.name(node.path))
    stored = {
        node.path: StoredNode(
            node.data,
            node.acl or (),
            children.get(node.path, ()),
            node.sequence,
            node.presence is Presence.EPHEMERAL,
            node.presence is not Presence.UNREADABLE,
            node.version,
        )
        for nodes in (above, snapshot.nodes(EVERYTHING, job))
        for node in nodes
    }
    return OfflineClient(file.name, stored), snapshot.server_root
