"""The changes in a data directory's logs, each with what it replaced."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from zkui.sources.datadir.changes import change_table as tables
from zkui.sources.datadir.changes.change_table import (
    KINDS,
    NO_ROW,
    ChangeTable,
    EarlierWrites,
    Numbers,
)
from zkui.sources.datadir.changes.log_coverage import LogCoverage
from zkui.sources.datadir.changes.node_change import (
    DELETIONS,
    ChangeFilter,
    ChangeKind,
    NodeChange,
    NodeState,
)
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.logs.transactions import Op, Step
from zkui.sources.datadir.replay.implied_deletes import ImpliedDeletes, find_implied_deletes
from zkui.znodes import paths

_EVERYTHING = ChangeFilter()
_MOST_IN_BATCH = 2000
_BATCH_BYTES = 4_000_000
_NODE_TYPES = {Op.CREATE_CONTAINER: "container", Op.CREATE_TTL: "ttl"}


class ChangeHistory:
    """The changes of nodes in a directory. It caches, so make another after a refresh."""

    def __init__(self, directory: DataDirectory) -> None:
        self.directory, self.log = directory, directory.log
        self.coverage = LogCoverage(directory)

    def changes(
        self, path: str, wanted: ChangeFilter = _EVERYTHING, *, newest_first: bool = False
    ) -> Iterator[NodeChange]:
        """The changes of a node, and usually of all below it. They are read as they are taken."""
        scope = self.table(path, wanted.recursive)
        found = self.read(scope, self.select(scope, wanted), newest_first=newest_first)
        return filter(wanted.matches, found) if wanted.matches else found

    def zxids(self, path: str, recursive: bool) -> Numbers:
        """The zxids that changed the node or its subtree, in order and each once."""
        zxids: Numbers = self.log.zxids[self.table(path, recursive).transactions]
        is_new: Numbers = np.diff(zxids, prepend=-1) != 0
        return zxids.compress(is_new)

    def deleted_children(self, path: str, zxid: int) -> dict[str, int]:
        """The children that are gone at this zxid, each with the zxid of its deletion."""
        table = ChangeTable.of_steps(self.log, self.log.steps_of_children(path))
        table = table.merged(self.implied.table(lambda child: paths.parent(child) == path))
        table = table.take(table.transactions < self.log.count_until(zxid))
        from_end = np.unique(table.path_hashes[::-1], return_index=True)[1]
        last = table.take(np.sort(table.size - 1 - from_end))
        gone = last.take(last.kinds >= tables.DELETE)
        names = map(paths.name, self.paths(gone.rows))
        return dict(zip(names, self.log.zxids[gone.transactions].tolist(), strict=True))

    @cached_property
    def implied(self) -> ImpliedDeletes:
        return find_implied_deletes(self.log, self.coverage)

    def table(self, path: str, recursive: bool) -> ChangeTable:
        """Every change of the node, or of its subtree."""
        log = self.log
        if not recursive:
            rows, implied = log.steps_on(path), self.implied.table(path.__eq__)
        elif path == paths.ROOT:
            rows, implied = np.arange(len(log.steps.ops)), self.implied.table()
        else:
            rows = np.sort(np.concatenate((log.steps_on(path), log.steps_below(path))))
            implied = self.implied.table(lambda other: paths.is_within(other, path))
        return ChangeTable.of_steps(log, rows).merged(implied)

    def select(self, table: ChangeTable, wanted: ChangeFilter) -> Numbers:
        """Whether each change passes the filter, apart from its `matches`."""
        first, stop = self.between(wanted)
        passes: Numbers = (table.transactions >= first) & (table.transactions < stop)
        if wanted.sessions:
            passes &= np.isin(self.log.sessions[table.transactions], list(wanted.sessions))
        if wanted.kinds:
            passes &= np.isin(table.kinds, [KINDS.index(kind) for kind in wanted.kinds])
        return passes

    def between(self, wanted: ChangeFilter) -> tuple[int, int]:
        """The indexes at which the filter's transactions start and stop."""
        first = 0 if wanted.since is None else self.log.count_until(wanted.since - 1)
        return first, len(self.log) if wanted.until is None else self.log.count_until(wanted.until)

    def paths(self, rows: Numbers) -> list[str]:
        logged = iter(self.log.paths(rows[rows >= 0]))
        return [next(logged) if row >= 0 else self.implied.paths[~row] for row in rows.tolist()]

    def read(
        self, scope: ChangeTable, passes: Numbers, *, newest_first: bool = False
    ) -> Iterator[NodeChange]:
        """The changes that pass. `scope` also holds every earlier change of their paths."""
        if np.count_nonzero(passes) < scope.size // 8:
            is_related = np.isin(scope.path_hashes, scope.path_hashes[passes])
            scope, passes = scope.take(is_related), passes[is_related]
        earlier = EarlierWrites(scope, self.coverage.breaks)
        table, data_rows, acl_rows = scope.take(passes), earlier.of_data(), earlier.of_acl()
        kinds = table.kinds
        replaces_acl = (kinds == tables.SET_ACL) | (kinds >= tables.DELETE)
        replaces_data = (kinds != tables.SET_ACL) & (kinds != tables.CREATE)
        data_rows = np.where(replaces_data, data_rows[passes], NO_ROW)
        acl_rows = np.where(replaces_acl, acl_rows[passes], NO_ROW)
        del scope, earlier
        batches = list(self._batches(table.rows, data_rows, acl_rows))
        for part in reversed(batches) if newest_first else batches:
            changes = list(self._read_batch(table.take(part), data_rows[part], acl_rows[part]))
            yield from reversed(changes) if newest_first else changes

    def _batches(self, *row_columns: Numbers) -> Iterator[slice]:
        """Parts of the columns whose values fit in memory together."""
        start, sizes = 0, self.log.steps.data_sizes
        while start < len(row_columns[0]):
            parts = [rows[start : start + _MOST_IN_BATCH] for rows in row_columns]
            total = np.zeros(len(parts[0]), np.int64)
            for rows in parts:
                total[rows >= 0] += sizes[rows[rows >= 0]].clip(0)
            count = max(int(total.cumsum().searchsorted(_BATCH_BYTES)), 1)
            yield slice(start, start + count)
            start += count

    def _read_batch(
        self, table: ChangeTable, data_rows: Numbers, acl_rows: Numbers
    ) -> Iterator[NodeChange]:
        log, indexes = self.log, table.transactions
        rows = np.unique(np.concatenate((table.rows, data_rows, acl_rows)))
        rows = rows[rows >= 0]
        steps = dict(zip(rows.tolist(), log.read_steps(rows), strict=True))
        columns = (
            *(column[indexes] for column in (log.zxids, log.times, log.sessions)),
            log.ops[indexes] == Op.MULTI,
            *(table.kinds, table.rows, data_rows, acl_rows),
        )
        for zxid, time, session, is_in_multi, number, row, data_row, acl_row in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            kind, step = KINDS[number], steps.get(row)
            path = step.path if step else self.implied.paths[~row]
            old, new, node_type, ttl = None, None, "", None
            if step and kind is ChangeKind.CREATE:
                new, ttl = NodeState(step.data, True, step.acl, 0), step.ttl or None
                node_type = "ephemeral" if step.is_ephemeral else _NODE_TYPES.get(step.op, "")
            else:
                old = self._old(kind, path, zxid, steps.get(data_row), steps.get(acl_row))
                if step and kind is ChangeKind.SET_ACL:
                    new = NodeState(acl=step.acl)
                elif step and kind not in DELETIONS:
                    new = NodeState(step.data, True, None, step.version)
            yield NodeChange(zxid, time, session, kind, path, old, new, node_type, ttl, is_in_multi)

    def _old(
        self, kind: ChangeKind, path: str, zxid: int, written: Step | None, permitted: Step | None
    ) -> NodeState:
        """What a change replaced: from the writes before it, or else from a snapshot."""
        # Two paths can have one hash. The old value is then unknown, and never the other's.
        if (written and written.path != path) or (permitted and permitted.path != path):
            return NodeState()
        needs_data = kind is not ChangeKind.SET_ACL
        needs_acl = kind is ChangeKind.SET_ACL or kind in DELETIONS
        stored = None
        if (needs_data and not written) or (needs_acl and not permitted):
            tree = self.coverage.first_tree_before(zxid)
            stored = tree.stored(path) if tree else None
        acl = permitted.acl if permitted else stored.acl if stored and needs_acl else None
        # The server itself writes a quota's usage and the first list of members, with no record.
        is_usage = path.startswith(paths.QUOTAS) and paths.name(path) == paths.QUOTA_USAGE
        is_first_list = kind is ChangeKind.RECONFIG and not (written or (stored and stored.mzxid))
        if is_usage or is_first_list:
            return NodeState(acl=acl)
        if written:
            version = written.version if written.op in (Op.SET_DATA, Op.RECONFIG) else 0
            return NodeState(written.data, True, acl, version)
        if stored and needs_data:
            return NodeState(stored.data, True, acl, stored.version)
        return NodeState(acl=acl)
