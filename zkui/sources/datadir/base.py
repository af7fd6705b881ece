"""A snapshot as the start of a replay."""

import struct
import tempfile
import zlib
from functools import cached_property
from pathlib import Path

from zkui.sources.datadir.digest import nodes_digest
from zkui.sources.datadir.files import SNAPSHOT_MAGIC, NumberedFile
from zkui.sources.datadir.log import TransactionLog
from zkui.sources.datadir.records import FILE_HEADER, FORMAT_VERSION
from zkui.sources.datadir.snapshot import OPEN_ACL_KEY, Snapshot
from zkui.sources.datadir.snapshot_ending import END_MARK, SnapshotDigest
from zkui.sources.datadir.snapshot_fuzz import last_included
from zkui.sources.datadir.transactions import DIGEST_VERSION
from zkui.znodes import paths
from zkui.znodes.acl import READ


class Base:
    """A snapshot, and the moments that it gives together with the log."""

    def __init__(
        self,
        snapshot: Snapshot,
        log: TransactionLog,
        zxid: int,
        last: int,
        next_snapshot: int | None = None,
        *,
        is_exact: bool = False,
    ) -> None:
        self.snapshot, self.log = snapshot, log
        self.zxid = zxid
        """Where the replay starts."""
        self.last = last
        """The last zxid that the log reaches from there without a gap."""
        self._next_snapshot, self._is_exact = next_snapshot, is_exact
        count = log.count_until(zxid)
        # 3.4 may name a snapshot after a multi that is only half applied, so it is applied again.
        self.start = count - 1 if count and log.zxids.item(count - 1) == zxid else count
        """The index of the first transaction to apply."""

    @cached_property
    def first(self) -> int:
        """The first exact zxid. There is none if it is past `last`."""
        if self._is_exact:
            return self.zxid
        return last_included(self.snapshot, self.log, self._next_snapshot)

    def gives(self, zxid: int) -> bool:
        return self.zxid <= zxid <= self.last and self.first <= zxid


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
