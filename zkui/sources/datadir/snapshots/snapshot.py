"""One snapshot: its sessions, its ACLs and an index of its nodes."""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zkui.sources.datadir import limits
from zkui.sources.datadir.files import SNAPSHOT_MAGIC, NumberedFile
from zkui.sources.datadir.path_hashes import hash_path
from zkui.sources.datadir.records import (
    FILE_HEADER,
    FORMAT_VERSION,
    DamagedFile,
    RecordReader,
    decode_string,
)
from zkui.sources.datadir.snapshots.node_index import (
    STAT_BYTES,
    STAT_FIELDS,
    Column,
    NodeIndex,
    index_nodes,
    values_at,
)
from zkui.sources.datadir.snapshots.snapshot_ending import END_MARK, read_ending
from zkui.sources.datadir.snapshots.snapshot_file import ChecksumReader, SnapshotFile
from zkui.znodes.acl import ALL, AclEntry

OPEN_ACL_KEY = -1
_SESSION = struct.Struct(">qi")
_STAT = struct.Struct(">5q3i2q")
_SMALLEST_ACL = 12
_UNCHECKED_TABLE_BYTES = 2**20
_BLOCK = 2**20
_LARGEST_GAP = 16 * 1024
"""Between records that are read together."""
_SEARCHES_BEFORE_SORTING = 100


class StoredNode(NamedTuple):
    path: str
    data: bytes | None
    acl: tuple[AclEntry, ...] | None
    """None if it was first used after the snapshot's ACLs were written. The log has it then."""
    czxid: int
    mzxid: int
    ctime: int
    mtime: int
    version: int
    counter: int
    aversion: int
    owner: int
    pzxid: int


class _Tables(NamedTuple):
    sessions: dict[int, int]
    acls: dict[int, tuple[AclEntry, ...]]
    end: int


class NodeBlock(NamedTuple):
    """Some records as they are in the file. The columns are positions in `content`."""

    indexes: Column
    content: bytes
    path_starts: Column
    path_stops: Column
    """The data starts 4 bytes later."""
    data_stops: Column

    def stats(self) -> Column:
        """A structured array of `STAT_FIELDS`."""
        return values_at(self.content, self.data_stops, STAT_FIELDS)


class Snapshot:
    """A snapshot. Its nodes are numbered depth first, from the root at 0.

    Opening reads only its two ends. The first use of a node, a column or `sessions` checks the
    whole file, and may raise DamagedFile.

    A path occurs once, below its parent. But each node was copied at its own moment: a child may
    belong to a later node at its parent's path, and a node that existed at `zxid` may be missing.
    """

    def __init__(self, file: NumberedFile) -> None:
        self.file = file
        self.zxid = file.zxid
        self._content = SnapshotFile(file.path)
        self._check_header()
        self._ending = read_ending(self._content)
        self.digest = self._ending.digest
        """The tree's digest just after the last node was written. From 3.6."""
        self.last_zxid = self._ending.last_zxid
        """The last zxid applied by then. From 3.9."""
        self._searches = 0

    def check(self) -> None:
        """Checksum and index the file now."""
        len(self)

    @property
    def sessions(self) -> dict[int, int]:
        """The timeout of each session, in milliseconds."""
        return self._contents[0].sessions

    @cached_property
    def acls(self) -> dict[int, tuple[AclEntry, ...]]:
        return self._contents[0].acls

    @cached_property
    def index(self) -> NodeIndex:
        return self._contents[1]

    def __len__(self) -> int:
        return len(self.index.ends)

    def find(self, path: str, known_hash: np.uint64 | None = None) -> int | None:
        if path == "/":
            return 0
        wanted = hash_path(path) if known_hash is None else known_hash
        self._searches += 1
        if self._searches < _SEARCHES_BEFORE_SORTING:
            matches = np.flatnonzero(self.index.hashes == wanted)
        else:
            order, hashes = self._by_hash
            matches = order[hashes.searchsorted(wanted) : hashes.searchsorted(wanted, "right")]
        return next((index for index in matches.tolist() if self.path(index) == path), None)

    def path(self, index: int) -> str:
        start = self.index.offsets.item(index) + 4
        return (
            decode_string(self._content[start : start + self.index.path_lengths.item(index)]) or "/"
        )

    def node(self, index: int) -> StoredNode:
        record = self._content[self.index.offsets.item(index) : self.index.offsets.item(index + 1)]
        return self._parse(
            record, 4, 4 + self.index.path_lengths.item(index), len(record) - STAT_BYTES
        )

    def subtree(self, index: int) -> range:
        """The node and all below it."""
        return range(index, self.index.ends.item(index))

    def children(self, index: int) -> Column:
        """The indexes of the node's children, in no order of names."""
        below = self.index.parents[index + 1 : self.index.ends.item(index)]
        return np.flatnonzero(below == index) + (index + 1)

    @cached_property
    def child_counts(self) -> Column:
        return np.bincount(self.index.parents[1:], minlength=len(self)).astype(np.int32)

    def paths(self, indexes: Column | range) -> Iterator[str]:
        """The paths at ascending indexes. Much faster than `path` for each."""
        for _, content, starts, stops, _ in self.blocks(indexes):
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
                yield decode_string(content[start:stop]) or "/"

    def nodes(self, indexes: Column | range) -> Iterator[StoredNode]:
        """The nodes at ascending indexes. Much faster than `node` for each."""
        for _, content, *columns in self.blocks(indexes):
            for positions in zip(*(column.tolist() for column in columns), strict=True):
                yield self._parse(content, *positions)

    def columns(self, *names: str, indexes: Column | range | None = None) -> list[Column]:
        """Fields of `STAT_FIELDS` for ascending indexes, or for all nodes."""
        indexes = range(len(self)) if indexes is None else indexes
        columns = [np.empty(len(indexes), STAT_FIELDS[name].newbyteorder("=")) for name in names]
        done = 0
        for block in self.blocks(indexes):
            stats = block.stats()
            for name, column in zip(names, columns, strict=True):
                column[done : done + len(stats)] = stats[name]
            done += len(stats)
        return columns

    def blocks(self, indexes: Column | range) -> Iterator[NodeBlock]:
        """The records at ascending indexes, about a megabyte at a time."""
        batch = _BLOCK // 16
        for first in range(0, len(indexes), batch):
            part = indexes[first : first + batch]
            rows = np.arange(part.start, part.stop, part.step) if isinstance(part, range) else part
            starts, stops = self.index.offsets[rows], self.index.offsets[rows + 1]
            is_apart = (starts[1:] - stops[:-1] > _LARGEST_GAP) | (np.diff(starts // _BLOCK) != 0)
            cuts = (np.flatnonzero(is_apart) + 1).tolist()
            for low, high in zip([0, *cuts], [*cuts, len(rows)], strict=True):
                base = starts.item(low)
                path_starts = starts[low:high] - (base - 4)
                yield NodeBlock(
                    rows[low:high],
                    self._content[base : stops.item(high - 1)],
                    path_starts,
                    path_starts + self.index.path_lengths[rows[low:high]],
                    stops[low:high] - (base + STAT_BYTES),
                )

    @cached_property
    def _by_hash(self) -> tuple[Column, Column]:
        order = np.argsort(self.index.hashes).astype(np.int32)
        return order, self.index.hashes[order]

    def _parse(self, content: bytes, start: int, path_stop: int, data_stop: int) -> StoredNode:
        acl_key, *stat = _STAT.unpack_from(content, data_stop)
        is_null = content[path_stop] == 0xFF
        return StoredNode(
            decode_string(content[start:path_stop]) or "/",
            None if is_null else content[path_stop + 4 : data_stop],
            self.acls.get(acl_key),
            *stat,
        )

    def _check_header(self) -> None:
        path, size = self.file.path, len(self._content)
        if not SNAPSHOT_MAGIC.startswith(self._content[:4]):
            raise DamagedFile(path, 0, "it does not start as a ZooKeeper snapshot does")
        if size < FILE_HEADER.size:
            state = "cut short" if size else "empty"
            raise DamagedFile(path, size, f"it is {state}, or still being written")
        _, version, _ = FILE_HEADER.unpack(self._content[: FILE_HEADER.size])
        if version != FORMAT_VERSION:
            raise DamagedFile(path, 4, f"its format is version {version}, not {FORMAT_VERSION}")

    @cached_property
    def _contents(self) -> tuple[_Tables, NodeIndex]:
        end = self._ending.end_of_nodes
        content = ChecksumReader(self._content, end + len(END_MARK))
        try:
            tables = self._read_tables(content, _UNCHECKED_TABLE_BYTES)
        except DamagedFile:
            # Large tables are built only once it is known that their lengths are not damaged.
            self._compare_checksum(content)
            tables = self._read_tables(content, limits.MAX_TABLE_BYTES)
        try:
            index = index_nodes(content, tables.end, end)
        except DamagedFile:
            self._compare_checksum(content)  # A wrong one says more than what followed from it.
            raise
        self._compare_checksum(content)
        return tables, index

    def _compare_checksum(self, content: ChecksumReader) -> None:
        if content.checksum() != self._ending.checksum:
            raise DamagedFile(content.path, len(content), "the checksum of all before it is wrong")

    def _read_tables(self, content: ChecksumReader, limit: int) -> _Tables:
        end = min(self._ending.end_of_nodes, limit)
        reader = RecordReader(content.path, content, FILE_HEADER.size, end)
        listed = reader.take(reader.count(_SESSION.size) * _SESSION.size)
        sessions = dict(_SESSION.iter_unpack(listed))
        acls = {reader.int64(): reader.acl() for _ in range(reader.count(_SMALLEST_ACL))}
        acls[OPEN_ACL_KEY] = (AclEntry("world", "anyone", ALL),)
        return _Tables(sessions, acls, reader.position)
