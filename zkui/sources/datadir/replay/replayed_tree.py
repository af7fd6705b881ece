"""A snapshot with the log laid over it up to one moment, as a `Source`."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from zkui.connections.errors import NoNode, ServerError
from zkui.sources.datadir.logs.transactions import Op
from zkui.sources.datadir.moments import Moment
from zkui.sources.datadir.path_hashes import hash_path, hash_paths
from zkui.sources.datadir.replay.base import Base
from zkui.sources.datadir.replay.node_columns import NodeColumns
from zkui.sources.datadir.replay.node_table import NONE, NodeTable, is_among
from zkui.sources.datadir.replay.table_changes import changed_parts
from zkui.sources.datadir.replay.table_sizes import TableSizes
from zkui.sources.datadir.replay.table_walk import batches, walk_order
from zkui.sources.datadir.snapshots.node_index import Column
from zkui.sources.datadir.snapshots.snapshot import StoredNode
from zkui.sources.stored import Provenance, Remainder, StoredSource
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable
from zkui.znodes.quota import folder_of, limits_below
from zkui.znodes.scope import Scope
from zkui.znodes.stat import hex_id

_USAGE_ENDING = f"/{paths.QUOTA_USAGE}"


class ReplayedTree(StoredSource):
    """One moment of a data directory. Making one costs nothing, and any thread may read it."""

    system_node = paths.SYSTEM

    def __init__(self, name: str, base: Base, moment: Moment) -> None:
        super().__init__(f"{name}@{hex_id(moment.zxid)}", paths.ROOT)
        self._directory_name, self.base, self.moment = name, base, moment
        self.time = moment.time
        self.zxid = moment.zxid
        self._log = log = base.log
        self._count = max(log.count_until(moment.zxid), base.start)
        self.rows = range(log.rows_before(base.start), log.rows_before(self._count))
        """The log's steps that are laid over the snapshot."""
        self._narrowed: NodeTable | None = None
        """All that a walk visits, in a tree that `without_common` has made."""

    def stored(self, path: str) -> StoredNode | None:
        """The node as the server kept it, or None if there is none."""
        table, slot = self._family(path)
        return None if slot is None else self._columns(table, np.array([slot])).stored_nodes()[0]

    def stored_nodes(self, top: str) -> Iterator[StoredNode]:
        """The same for a subtree, in no order, which is quicker than a walk."""
        table = self.table(top)
        for slots in batches(table, np.flatnonzero(table.exists)):
            yield from self._columns(table, slots).stored_nodes()

    def table(self, top: str) -> NodeTable:
        """A subtree as columns."""
        snapshot = self.base.snapshot
        index = snapshot.find(top)
        below = range(0) if index is None else snapshot.subtree(index)
        indexes = np.arange(below.start, below.stop, dtype=np.int32)
        if top == paths.ROOT:
            rows = np.arange(self.rows.start, self.rows.stop)
        else:
            rows = self._rows_within(top, snapshot.index.hashes[indexes])
        return NodeTable(self.base, self._count, indexes, rows)

    def sessions(self) -> dict[int, int]:
        """The timeout of each open session, in milliseconds."""
        log, start = self._log, self.base.start
        sessions = dict(self.base.snapshot.sessions)
        ops = log.ops[start : self._count]
        events = np.flatnonzero((ops == Op.CREATE_SESSION) | (ops == Op.CLOSE_SESSION)) + start
        last_events = dict(zip(log.sessions[events].tolist(), events.tolist(), strict=True))
        for session, index in last_events.items():
            if log.ops[index] == Op.CLOSE_SESSION:
                sessions.pop(session, None)
            else:
                sessions[session] = log.transaction(index).timeout
        return sessions

    def ephemerals_of(self, session: int) -> list[str]:
        """The sorted paths of the nodes that a session owns."""
        snapshot, log, steps = self.base.snapshot, self._log, self._log.steps
        window = slice(self.rows.start, self.rows.stop)
        made = np.flatnonzero(steps.is_ephemeral[window]) + window.start
        made = made[log.sessions[steps.transactions[made]] == session]
        indexes = snapshot.index.owned[snapshot.index.owners == session]
        hashes = np.concatenate([snapshot.index.hashes[indexes], steps.path_hashes[made]])
        rows = np.flatnonzero(np.isin(steps.path_hashes[window], hashes)) + window.start
        table = NodeTable(self.base, self._count, indexes, rows)
        return sorted(table.paths(np.sort(table.owned[table.owners == session])))

    def node(self, path: str, *, with_data: bool) -> Node | None:
        table, slot = self._family(path)
        if slot is None:
            return None
        below = np.flatnonzero(table.exists & (table.parents == slot))
        start = len(path.rstrip("/")) + 1
        names = sorted([child[start:] for child in table.paths(below)])
        return self._nodes(table, np.array([slot]), [names])[0]

    def node_alone(self, path: str, *, with_data: bool) -> Node | None:
        table, slot = self._family(path)
        return None if slot is None else self._nodes(table, np.array([slot]), [()])[0]

    def nodes_at(
        self, wanted: Sequence[str], *, with_data: bool, with_children: bool
    ) -> Iterator[Node | None]:
        if len(wanted) <= 1:
            yield from super().nodes_at(wanted, with_data=with_data, with_children=with_children)
            return
        hashes = hash_paths(wanted)
        table = self._families(wanted, hashes)
        slots = table.slots_of(hashes)
        present = slots[slots != NONE]
        names: dict[int, list[str]] = defaultdict(list)
        if with_children:
            below = np.flatnonzero(table.exists & np.isin(table.parents, present))
            for parent, path in zip(table.parents[below].tolist(), table.paths(below), strict=True):
                names[parent].append(paths.name(path))
        nodes = chain.from_iterable(
            self._nodes(table, batch, (sorted(names[slot]) for slot in batch.tolist()))
            for batch in batches(table, present)
        )
        yield from (None if slot == NONE else next(nodes) for slot in slots.tolist())

    def walk(self, top: str, scope: Scope, *, with_data: bool) -> Iterator[Node]:
        table = self._narrowed or self.table(top)
        if (slot := table.slot_of(top)) is None:
            return
        order = walk_order(table, slot, top, scope)
        for slots in batches(table, order.slots):
            nodes = self._nodes(table, slots, map(order.children.pop, slots.tolist(), repeat(())))
            for at in np.flatnonzero(order.is_excluded[slots]).tolist():
                nodes[at] = Node(nodes[at].path, presence=Presence.EXCLUDED)
            yield from nodes

    def count_descendants(self, path: str) -> int | None:
        count = int((self._narrowed or self.table(path)).exists.sum())
        return count - 1 if count else None

    def sizes(self, top: str) -> TableSizes | None:
        table = self.table(top)
        if (slot := table.slot_of(top)) is None:
            return None
        own_bytes = np.where(table.exists, table.data_sizes(np.arange(len(table.exists))), 0)
        for node in self.stored_nodes(paths.QUOTAS):
            if node.path.endswith(_USAGE_ENDING) and (at := table.slot_of(node.path)) is not None:
                own_bytes[at] = len(node.data or b"")
        return TableSizes(table, slot, own_bytes)

    def without_common(self, other: StoredSource, top: str) -> Remainder | None:
        if not isinstance(other, ReplayedTree) or other._log is not self._log:
            return None
        # From one base, the log between the two moments is whole.
        base = min(self, other, key=lambda tree: tree.moment.zxid).base
        if (
            paths.is_within(top, paths.SYSTEM)
            or max(self.moment.zxid, other.moment.zxid) > base.last
        ):
            return None
        ours, theirs = (
            ReplayedTree(each._directory_name, base, each.moment) for each in (self, other)
        )
        earlier, later = sorted([ours, theirs], key=lambda tree: tree._count)
        table = later.table(top)
        parts = changed_parts(table.earlier(earlier._count), table, top)
        earlier._narrowed, later._narrowed = parts.earlier, parts.later
        return Remainder(ours, theirs, parts.persistent, parts.ephemeral)

    def provenance(self, root: str) -> Provenance:
        if self.stored(root) is None:
            log = shlex.quote(f"{self._directory_name}:{root}")
            hint = f"That is at {self.moment}. `zkui log {log}` lists when it came and went."
            raise NoNode(NoNode.code, root, printable(hint))
        folders = self.stored_nodes(folder_of(root))
        limits = limits_below({node.path: Node(node.path, node.data) for node in folders}, root)
        name = f"{self.name}:{root}"
        notes = [f"Reading {self._directory_name} as it was at {self.moment}."]
        return Provenance(
            name,
            root,
            chroot=paths.ROOT,
            has_counters=True,
            quotas=limits,
            latest_zxid=self.moment.zxid,
            notes=notes,
        )

    def error(self, code: int, path: str | None) -> ServerError:
        return ServerError.by_code.get(code, ServerError)(code, path or paths.ROOT, "")

    def _rows_within(self, top: str, in_snapshot: Column) -> Column:
        """The steps at and below `top`, found by their parents, without reading the log."""
        steps, window = self._log.steps, slice(self.rows.start, self.rows.stop)
        hashes, parents = steps.path_hashes[window], steps.parent_hashes[window]
        is_within: Column = hashes == hash_path(top)
        level = np.concatenate([in_snapshot, hashes[is_within]])
        while len(level):
            is_new = is_among(parents, level) & ~is_within
            is_within |= is_new
            level = hashes[is_new]
        return np.flatnonzero(is_within) + window.start

    def _family(self, path: str) -> tuple[NodeTable, int | None]:
        """A table of a node and its children, and the node's slot if it exists."""
        snapshot, steps = self.base.snapshot, self._log.steps
        index, wanted = snapshot.find(path), hash_path(path)
        indexes = np.empty(0, int) if index is None else np.append(index, snapshot.children(index))
        window = slice(self.rows.start, self.rows.stop)
        is_near = (steps.path_hashes[window] == wanted) | (steps.parent_hashes[window] == wanted)
        table = NodeTable(self.base, self._count, indexes, np.flatnonzero(is_near) + window.start)
        return table, table.slot_of(path)

    def _families(self, wanted: Sequence[str], hashes: Column) -> NodeTable:
        """A table of several nodes and their children, from one pass over the log."""
        snapshot, steps = self.base.snapshot, self._log.steps
        found = [index for index in map(snapshot.find, wanted, hashes) if index is not None]
        indexes = np.concatenate([np.array(found, int), *map(snapshot.children, found)])
        window = slice(self.rows.start, self.rows.stop)
        is_near = is_among(steps.path_hashes[window], distinct := np.unique(hashes))
        is_near |= is_among(steps.parent_hashes[window], distinct)
        rows = np.flatnonzero(is_near) + window.start
        return NodeTable(self.base, self._count, np.unique(indexes), rows)

    def _nodes(
        self, table: NodeTable, slots: Column, children: Iterable[Sequence[str]]
    ) -> list[Node]:
        return self._columns(table, slots).nodes(table.child_counts[slots], children)

    def _columns(self, table: NodeTable, slots: Column) -> NodeColumns:
        """Nodes of a table, with quotas' usage counted afresh: the server does not log that."""
        nodes = table.columns(slots)
        for at, path in enumerate(nodes.path.tolist()):
            if path.endswith(_USAGE_ENDING) and paths.parent(path).startswith(f"{paths.QUOTAS}/"):
                counted = self.table(paths.relative(paths.parent(path), paths.QUOTAS))
                sizes = counted.data_sizes(np.flatnonzero(counted.exists))
                nodes.data[at] = f"count={len(sizes)},bytes={sizes.sum(dtype=int)}".encode()
        return nodes
