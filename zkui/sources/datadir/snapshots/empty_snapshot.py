"""The snapshot that a server before 3.5 does not write: that of its first tree."""

import struct
import tempfile
import zlib
from pathlib import Path

from zkui.sources.datadir.digest import nodes_digest
from zkui.sources.datadir.files import SNAPSHOT_MAGIC, NumberedFile
from zkui.sources.datadir.logs.transactions import DIGEST_VERSION
from zkui.sources.datadir.records import FILE_HEADER, FORMAT_VERSION
from zkui.sources.datadir.snapshots.snapshot import OPEN_ACL_KEY, Snapshot
from zkui.sources.datadir.snapshots.snapshot_ending import END_MARK, SnapshotDigest
from zkui.znodes import paths
from zkui.znodes.acl import READ


def empty_snapshot(*, with_config: bool) -> Snapshot:
    """The tree of a new server, for a log that starts at the first transaction."""

    def string(text: str) -> bytes:
        return struct.pack(">i", len(text)) + text.encode()

    def node(path: str, acl_key: int = OPEN_ACL_KEY, aversion: int = 0) -> bytes:
        return string(path) + string("") + struct.pack(">q40xi16x", acl_key, aversion)

    content = FILE_HEADER.pack(SNAPSHOT_MAGIC, FORMAT_VERSION, -1)
    content += struct.pack(">iiqii", 0, 1, 1, 1, READ) + string("world") + string("anyone")
    content += node("") + node(paths.SYSTEM) + node(paths.QUOTAS)
    if with_config:
        content += node(f"{paths.SYSTEM}/config", acl_key=1, aversion=-1)
    content += END_MARK
    with tempfile.NamedTemporaryFile() as file:
        file.write(content + struct.pack(">q", zlib.adler32(content)) + END_MARK)
        file.flush()
        snapshot = Snapshot(NumberedFile(Path(file.name), 0))
    # So that a log is refused whose first transaction was made on another tree.
    digest = nodes_digest(snapshot.nodes(range(len(snapshot))))
    snapshot.digest = SnapshotDigest(0, digest, DIGEST_VERSION)
    return snapshot
