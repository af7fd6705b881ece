"""A batch of whole nodes as columns, which is how many nodes are read quickly."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from zkui.sources.datadir.snapshots.node_index import STAT_FIELDS, Column
from zkui.sources.datadir.snapshots.snapshot import Snapshot, StoredNode
from zkui.znodes.node import Node, NodeKind, Presence, kind_of_owner, version_is_state
from zkui.znodes.stat import COUNTER_RANGE, Stat

_NUMBERS = StoredNode._fields[3:]


class NodeColumns(NamedTuple):
    """The fields of `StoredNode`. The first three hold Python objects."""

    path: Column
    data: Column
    acl: Column
    czxid: Column
    mzxid: Column
    ctime: Column
    mtime: Column
    version: Column
    counter: Column
    aversion: Column
    owner: Column
    pzxid: Column

    @classmethod
    def blank(cls, size: int) -> "NodeColumns":
        return cls._make([*np.empty((3, size), object), *np.zeros((len(_NUMBERS), size), np.int64)])

    def copy_from(self, snapshot: Snapshot, indexes: Column, positions: Column) -> None:
        """Put the snapshot's nodes at ascending `indexes` into these positions."""
        paths: list[str] = []
        values: list[bytes | None] = []
        parts = []
        for block in snapshot.blocks(indexes):
            content, stops = block.content, block.path_stops
            spans = zip(block.path_starts.tolist(), stops.tolist(), strict=True)
            paths += [content[start:stop].decode(errors="replace") or "/" for start, stop in spans]
            spans = zip((stops + 4).tolist(), block.data_stops.tolist(), strict=True)
            values += [content[start:stop] for start, stop in spans]
            parts.append(block.stats().tobytes())
        stats = np.frombuffer(b"".join(parts), STAT_FIELDS)
        self.path[positions], self.data[positions] = objects(paths), objects(values)
        self.data[positions[snapshot.index.data_lengths[indexes] < 0]] = None
        self.acl[positions] = objects(map(snapshot.acls.get, stats["acl_key"].tolist()))
        for name in _NUMBERS:
            getattr(self, name)[positions] = stats[name]

    def stored_nodes(self) -> list[StoredNode]:
        fields = zip(*(column.tolist() for column in self), strict=True)
        return list(map(tuple.__new__, repeat(StoredNode), fields))

    def nodes(self, counts: Column, children: Iterable[Sequence[str]]) -> list[Node]:
        """The nodes as a client saw them, and with their kinds, which a client cannot see."""
        sizes = np.array([len(data) if data else 0 for data in self.data.tolist()])
        owners = self.owner.copy()
        owned = np.flatnonzero(owners)
        kinds = list(zip(owned.tolist(), map(kind_of_owner, owners[owned].tolist()), strict=True))
        owners[[at for at, (kind, _) in kinds if kind is not NodeKind.PLAIN]] = 0
        cversions = (2 * self.counter - counts).astype(np.int32)
        times = self.czxid, self.mzxid, self.ctime, self.mtime
        columns = *times, self.version, cversions, self.aversion, owners, sizes, counts, self.pzxid
        stats = zip(*(column.tolist() for column in columns), strict=True)
        nodes = list(
            map(
                Node,
                *(column.tolist() for column in (self.path, self.data, self.acl)),
                repeat(Presence.PERSISTENT),
                (self.counter % COUNTER_RANGE).tolist(),
                map(tuple.__new__, repeat(Stat), stats),
                children,
            )
        )
        for at, (kind, ttl) in kinds:
            nodes[at].kind, nodes[at].ttl = kind, ttl
            if kind is NodeKind.PLAIN:
                nodes[at].presence = Presence.EPHEMERAL
        for at in np.flatnonzero(self.version).tolist():
            if version_is_state(nodes[at].path, nodes[at].data):
                nodes[at].version = self.version.item(at)
        return nodes


def objects(items: Iterable[object]) -> Column:
    """A column of the items themselves, where NumPy would unpack tuples and pad strings."""
    return np.fromiter(items, object)
