"""The digest of a tree, as a server from 3.6 works it out and logs it."""

import struct
from collections.abc import Iterable
from zlib import crc32

from zkui.sources.datadir.replay.replayed_tree import ReplayedTree
from zkui.sources.datadir.snapshots.snapshot import StoredNode
from zkui.znodes import paths

_STAT = struct.Struct(">5q3iq")


def tree_digest(tree: ReplayedTree) -> int:
    """What the log should have as the digest at the tree's moment."""
    return nodes_digest(tree.stored_nodes(paths.ROOT))


def nodes_digest(nodes: Iterable[StoredNode]) -> int:
    return sum(map(node_digest, nodes))


def node_digest(node: StoredNode) -> int:
    path, data, _, czxid, mzxid, ctime, mtime, version, counter, aversion, owner, pzxid = node
    if path.startswith(f"{paths.SYSTEM}/"):
        return 0
    stat = _STAT.pack(czxid, mzxid, pzxid, ctime, mtime, version, counter, aversion, owner)
    name = path.rstrip("/").encode(errors="surrogateescape")
    return crc32(stat, crc32(data or b"", crc32(name)))
