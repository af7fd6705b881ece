"""Lays the log's writes over a snapshot, as columns with no Python object for each node."""

import copy
from collections.abc import Iterator

import numpy as np

from zkui.sources.datadir.logs.step_columns import StepColumns
from zkui.sources.datadir.logs.transactions import CREATES, DELETES, Op
from zkui.sources.datadir.path_hashes import hash_path
from zkui.sources.datadir.replay.base import Base
from zkui.sources.datadir.replay.node_columns import NodeColumns, objects
from zkui.sources.datadir.snapshots.node_index import Column
from zkui.sources.datadir.snapshots.snapshot import StoredNode
from zkui.znodes.node import NodeKind, owner_of_kind

NONE = -1
"""In a column of indexes, rows or slots."""
_CONTAINER_OWNER = owner_of_kind(NodeKind.CONTAINER, 0)
_TTL_OWNER = owner_of_kind(NodeKind.TTL, 0)


class NodeTable:
    """Some nodes at one moment. Each path that the snapshot or the log knows has a slot.

    Nothing is replayed in order. Each part of a node comes from the last step that wrote it, or
    else from the snapshot, so it does not matter which of those steps a fuzzy snapshot holds.
    Paths are matched by their 64-bit hashes.
    """

    def __init__(self, base: Base, count: int, indexes: Column, rows: Column) -> None:
        """`indexes` are the snapshot's nodes and `rows` the log's steps, both ascending.

        `count` is how many of the log's transactions have been made. A node's counter, pzxid and
        number of children are right only if its children are in the table too.
        """
        self._snapshot, self._log = snapshot, log = base.snapshot, base.log
        steps = log.steps
        self.hashes = snapshot.index.hashes[indexes]
        slots = self._add_paths(steps.path_hashes[rows])
        size = len(self.hashes)
        self.indexes = np.full(size, NONE, np.int32)
        """Where each is in the snapshot."""
        self.indexes[: len(indexes)] = indexes
        self.parents = np.full(size, NONE, np.int32)
        self.parents[: len(indexes)] = _find_sorted(snapshot.index.parents[indexes], indexes)
        is_new = slots >= len(indexes)
        self.parents[slots[is_new]] = _find(steps.parent_hashes[rows[is_new]], self.hashes)

        self._base, self._rows, self._row_slots = base, rows, slots
        self._apply(count, rows, slots)

    def earlier(self, count: int) -> "NodeTable":
        """The table after fewer transactions, with each path in the same slot."""
        table, end = copy.copy(self), self._rows.searchsorted(self._log.rows_before(count))
        table._apply(count, self._rows[:end], self._row_slots[:end])
        return table

    def narrowed(self, is_kept: Column) -> "NodeTable":
        """The table with only some of its nodes. Their ancestors must be among them."""
        table = copy.copy(self)
        table.exists = self.exists & is_kept
        table._count_children()
        return table

    def _apply(self, count: int, rows: Column, slots: Column) -> None:
        steps, size = self._log.steps, len(self.hashes)
        ops = steps.ops[rows]

        def last_step(*wanted: Op) -> Column:
            is_wanted = np.logical_or.reduce([ops == op for op in wanted])
            return _greatest(size, slots[is_wanted], rows[is_wanted])

        self.creates, deletes = last_step(*CREATES), last_step(*DELETES)
        self.writes = last_step(Op.SET_DATA, Op.RECONFIG)
        self.acl_writes = last_step(Op.SET_ACL)
        self.writes[self.writes < self.creates] = NONE
        self.acl_writes[self.acl_writes < self.creates] = NONE
        came_or_went = np.maximum(self.creates, deletes)
        self.exists = np.where(came_or_went == NONE, self.indexes != NONE, self.creates > deletes)
        changed = np.flatnonzero(came_or_went != NONE)
        last_change = np.full(size, NONE, np.int32)
        last_change[changed] = steps.transactions[came_or_went[changed]]
        self.owned, self.owners = self._find_owners()
        """The slots of the ephemeral nodes, and their sessions."""
        self._close_sessions(self._base.start, count, last_change)

        changed = np.flatnonzero((last_change != NONE) & (self.parents != NONE))
        self._child_changes = _greatest(size, self.parents[changed], last_change[changed])
        if lost := self._base.lost_ephemerals:
            parents, closes = _find(lost[0], self.hashes), lost[1].astype(np.int32)
            np.maximum.at(self._child_changes, parents[parents != NONE], closes[parents != NONE])
        self._child_creates = _greatest(size, self.parents[changed], self.creates[changed])
        self._child_creates[self._child_creates < self.creates] = NONE
        self._count_children()

    def _count_children(self) -> None:
        parents = self.parents[self.exists & (self.parents != NONE)]
        self.child_counts = np.bincount(parents, minlength=len(self.hashes)).astype(np.int32)

    def may_differ(self, other: "NodeTable") -> Column:
        """For each slot of a table from `earlier`: whether it or a child was written in between."""
        differs: Column = self.exists != other.exists
        differs |= (self.creates != other.creates) | (self.writes != other.writes)
        differs |= self.acl_writes != other.acl_writes
        differs |= self._child_creates != other._child_creates
        return differs & (self.exists | other.exists)

    def slot_of(self, path: str) -> int | None:
        """The slot of the node, or None if it does not exist."""
        found = np.flatnonzero((self.hashes == hash_path(path)) & self.exists)
        return found.item(0) if len(found) else None

    def slots_of(self, hashes: Column) -> Column:
        """The same for the hashes of several paths, with NONE for those that do not exist."""
        slots = _find(hashes, self.hashes)
        return np.where(np.append(self.exists, False)[slots], slots, NONE)

    def data_sizes(self, slots: Column) -> Column:
        """The bytes of data in each node that exists."""
        rows = np.maximum(self.creates[slots], self.writes[slots])
        sizes = self._snapshot.index.data_lengths[self.indexes[slots]]
        sizes[rows != NONE] = self._log.steps.data_sizes[rows[rows != NONE]]
        return np.maximum(sizes, 0)

    def paths(self, slots: Column) -> Iterator[str]:
        """The paths of nodes that exist, for ascending slots."""
        indexes = self.indexes[slots]
        yield from self._snapshot.paths(indexes[indexes != NONE])
        yield from self._log.paths(self.creates[slots[indexes == NONE]])

    def nodes(self, slots: Column) -> list[StoredNode]:
        """Nodes that exist, for slots in any order."""
        return self.columns(slots).stored_nodes()

    def columns(self, slots: Column) -> NodeColumns:
        """The same as columns."""
        log, nodes = self._log, NodeColumns.blank(len(slots))
        kept = np.flatnonzero(self.creates[slots] == NONE)
        kept = kept[np.argsort(slots[kept])]
        nodes.copy_from(self._snapshot, self.indexes[slots[kept]], kept)
        for at, rows, made_in, steps in self._steps(self.creates[slots]):
            nodes.path[at], nodes.data[at] = objects(steps.paths), objects(steps.values)
            nodes.acl[at] = objects(steps.acls)
            nodes.czxid[at] = nodes.mzxid[at] = nodes.pzxid[at] = log.zxids[made_in]
            nodes.ctime[at] = nodes.mtime[at] = log.times[made_in]
            ops = log.steps.ops[rows]
            nodes.owner[at] = np.select(
                [log.steps.is_ephemeral[rows], ops == Op.CREATE_CONTAINER, ops == Op.CREATE_TTL],
                [log.sessions[made_in], _CONTAINER_OWNER, _TTL_OWNER | steps.ttls],
            )
        for at, _, made_in, steps in self._steps(self.writes[slots]):
            nodes.data[at], nodes.version[at] = objects(steps.values), steps.numbers
            nodes.mzxid[at], nodes.mtime[at] = log.zxids[made_in], log.times[made_in]
        for at, _, _, steps in self._steps(self.acl_writes[slots]):
            nodes.acl[at], nodes.aversion[at] = objects(steps.acls), steps.numbers
        for at, _, _, steps in self._steps(self._child_creates[slots]):
            nodes.counter[at] = np.maximum(nodes.counter[at], steps.numbers)
        changes = self._child_changes[slots]
        at = np.flatnonzero(changes != NONE)
        nodes.pzxid[at] = np.maximum(nodes.pzxid[at], log.zxids[changes[at]])
        return nodes

    def _steps(self, rows: Column) -> Iterator[tuple[Column, Column, Column, StepColumns]]:
        """If any rows are not NONE: their positions, rows, transactions and steps, all at once."""
        positions = np.flatnonzero(rows != NONE)
        if len(positions):
            positions = positions[np.argsort(rows[positions])]
            rows = rows[positions]
            yield positions, rows, self._log.steps.transactions[rows], self._log.step_columns(rows)

    def _add_paths(self, hashes: Column) -> Column:
        """The slot of each hash, with new slots for those that the snapshot lacks."""
        distinct, inverse = np.unique(hashes, return_inverse=True)
        slots = _find_distinct(distinct, self.hashes)
        is_new = slots == NONE
        slots[is_new] = np.arange(is_new.sum()) + len(self.hashes)
        self.hashes = np.concatenate([self.hashes, distinct[is_new]])
        return slots[inverse]

    def _find_owners(self) -> tuple[Column, Column]:
        snapshot, log = self._snapshot, self._log
        kept = np.flatnonzero(self.exists & (self.creates == NONE))
        found = _find_sorted(self.indexes[kept], snapshot.index.owned)
        kept, owners = kept[found != NONE], snapshot.index.owners[found[found != NONE]]
        made = np.flatnonzero(self.exists & (self.creates != NONE))
        made = made[log.steps.is_ephemeral[self.creates[made]].astype(bool)]
        sessions = log.sessions[log.steps.transactions[self.creates[made]]]
        return np.concatenate([kept, made]), np.concatenate([owners, sessions])

    def _close_sessions(self, start: int, count: int, last_change: Column) -> None:
        """Delete the ephemerals of closed sessions. Before 3.6 the log has no step for them."""
        if not len(self.owned):
            return
        closes = np.flatnonzero(self._log.ops[start:count] == Op.CLOSE_SESSION) + start
        # A client's close and the session's expiry can both be logged. The first one counts.
        sessions, firsts = np.unique(self._log.sessions[closes], return_index=True)
        closed_in = np.append(closes[firsts], NONE)[_find_sorted(self.owners, sessions)]
        is_gone = closed_in > last_change[self.owned]
        self.exists[self.owned[is_gone]] = False
        last_change[self.owned[is_gone]] = closed_in[is_gone]
        self.owned, self.owners = self.owned[~is_gone], self.owners[~is_gone]


def _greatest(size: int, slots: Column, values: Column) -> Column:
    """The greatest value for each slot, or NONE."""
    greatest = np.full(size, NONE, np.int32)
    np.maximum.at(greatest, slots, values.astype(np.int32))
    return greatest


def _find_sorted(wanted: Column, among: Column) -> Column:
    """The position of each wanted value in a sorted column, or NONE."""
    if not len(among):
        return np.full(len(wanted), NONE)
    positions = np.minimum(among.searchsorted(wanted), len(among) - 1)
    return np.where(among[positions] == wanted, positions, NONE)


def _find_distinct(wanted: Column, among: Column) -> Column:
    """The same where only the wanted values are sorted, and neither column repeats one."""
    likely = _likely_among(among, wanted)
    found = _find_sorted(among[likely], wanted)
    positions = np.full(len(wanted), NONE)
    positions[found[found != NONE]] = likely[found != NONE]
    return positions


def _find(wanted: Column, among: Column) -> Column:
    """The same where neither is sorted, and wanted values may repeat."""
    distinct, inverse = np.unique(wanted, return_inverse=True)
    return _find_distinct(distinct, among)[inverse]


def is_among(hashes: Column, among: Column) -> Column:
    """As `np.isin` for hashes, and several times as quick."""
    found, likely = np.zeros(len(hashes), bool), _likely_among(hashes, among)
    found[likely] = _find(hashes[likely], among) != NONE
    return found


def _likely_among(hashes: Column, among: Column) -> Column:
    """The positions of the hashes that their low bits do not rule out, which saves searches."""
    mask = (8 << len(among).bit_length()) - 1
    is_present = np.zeros(mask + 1, bool)
    is_present[among.view(np.int64) & mask] = True
    return np.flatnonzero(is_present[hashes.view(np.int64) & mask])
