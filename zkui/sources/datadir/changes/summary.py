"""Ranks the paths and sessions of a log by their writes, bytes and growth."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np

from zkui.sources.datadir.changes import change_table as tables
from zkui.sources.datadir.changes.change_table import NO_ROW, ChangeTable, EarlierWrites, Numbers
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.changes.node_change import ChangeFilter
from zkui.sources.datadir.path_hashes import hash_paths
from zkui.znodes import paths

T = TypeVar("T")

NODE_BYTES = 76
"""What a node takes in a snapshot besides its path and data: two lengths, an ACL key and a stat."""
MEASURES = ("writes", "bytes", "growth")
_UNKNOWN = -2


class Totals(NamedTuple):
    writes: int
    bytes: int
    """Of the values that were written."""
    growth: int
    """In bytes of an uncompressed snapshot."""
    nodes: int
    """Those created, less those deleted."""


class CountedNodes(StrEnum):
    NODE = "node"
    CHILDREN = "children"
    DESCENDANTS = "descendants"


class PathTotals(NamedTuple):
    path: str
    counted: CountedNodes
    totals: Totals


class SessionTotals(NamedTuple):
    session: int
    totals: Totals


class LogSummary(NamedTuple):
    totals: Totals
    start_ms: int | None
    end_ms: int | None
    unknown_sizes: int
    """The changes that replaced a value of unknown size, which the growth leaves out."""
    paths: dict[str, list[PathTotals]]
    sessions: dict[str, list[SessionTotals]]
    """Both have a ranking for each of `MEASURES`."""


def measure_changes(
    history: ChangeHistory, path: str, wanted: ChangeFilter
) -> tuple[ChangeTable, list[Numbers], int]:
    """The wanted changes grouped by path, and what `_amounts` gives for them."""
    table = history.table(path, wanted.recursive)
    passes = history.select(table, wanted)
    if wanted.matches:
        changes = history.read(table, passes)
        passes[passes.copy()] = np.fromiter(map(wanted.matches, changes), bool)
    earlier = EarlierWrites(table, history.coverage.breaks)
    order = earlier.order[passes[earlier.order]]
    table, old_rows = table.take(order), earlier.of_data()[order]
    del earlier, order
    return table, *_amounts(history, table, old_rows)


def summarise(history: ChangeHistory, path: str, wanted: ChangeFilter, most: int) -> LogSummary:
    log = history.log
    table, amounts, unknown = measure_changes(history, path, wanted)
    if not table.size:
        nothing: dict[str, list[Any]] = {measure: [] for measure in MEASURES}
        return LogSummary(Totals(0, 0, 0, 0), None, None, 0, nothing, nothing)
    times = log.times[table.transactions]
    return LogSummary(
        Totals(*(int(column.sum()) for column in amounts)),
        int(times.min()),
        int(times.max()),
        unknown,
        _rank_paths(history, path, table, amounts, most),
        _rank_sessions(log.sessions[table.transactions], amounts, most),
    )


def _amounts(
    history: ChangeHistory, table: ChangeTable, old_rows: Numbers
) -> tuple[list[Numbers], int]:
    """A column for each field of `Totals`, and the number of unknown old sizes."""
    steps, kinds = history.log.steps, table.kinds
    is_create, is_delete = kinds == tables.CREATE, kinds >= tables.DELETE
    is_set = (kinds == tables.SET) | (kinds == tables.RECONFIG)
    written, old = np.zeros((2, table.size), np.int64)
    written[is_create | is_set] = steps.data_sizes[table.rows[is_create | is_set]].clip(0)
    is_logged = (is_set | is_delete) & (old_rows != NO_ROW)
    old[is_logged] = steps.data_sizes[old_rows[is_logged]].clip(0)
    is_stored = (is_set | is_delete) & ~is_logged
    old[is_stored] = _stored_sizes(history, table.take(is_stored))
    is_unknown = old == _UNKNOWN
    nodes = is_create.astype(np.int64) - is_delete
    implied = [len(path.encode(errors="surrogateescape")) for path in history.implied.paths]
    path_sizes = _of_rows(table.rows, steps.path_sizes, np.array(implied, np.int32))
    growth = np.where(is_unknown, 0, written - old) + nodes * (path_sizes + NODE_BYTES)
    return [np.ones(table.size, np.int64), written, growth, nodes], int(is_unknown.sum())


def _stored_sizes(history: ChangeHistory, table: ChangeTable) -> Numbers:
    """The size of what each change replaced, where only a snapshot can tell."""
    sizes = np.full(table.size, _UNKNOWN, np.int64)
    zxids = history.log.zxids[table.transactions]
    stretches = history.coverage.breaks.searchsorted(table.transactions, "right")
    for stretch in np.flatnonzero(np.bincount(stretches)).tolist():
        is_in_it = stretches == stretch
        tree = history.coverage.first_tree_before(int(zxids[is_in_it].max()))
        if tree is None:
            continue
        places, index = (
            np.flatnonzero(is_in_it & (zxids > tree.moment.zxid)),
            tree.base.snapshot.index,
        )
        by_hash, hashes = np.argsort(index.hashes), table.path_hashes[places]
        nodes = by_hash[index.hashes[by_hash].searchsorted(hashes).clip(max=len(by_hash) - 1)]
        is_found = index.hashes[nodes] == hashes
        sizes[places[is_found]] = index.data_lengths[nodes[is_found]].clip(0)
    return sizes


def _of_rows(rows: Numbers, logged: Numbers, implied: Numbers) -> Numbers:
    """A column's values, for rows of which some are implied deletes."""
    values: Numbers = np.concatenate((logged, implied[::-1]))[rows]
    return values


def _starts(keys: Numbers) -> Numbers:
    return np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))


def _grouped(keys: Numbers) -> tuple[Numbers, Numbers]:
    """An order that puts equal keys together, and where in it each key starts."""
    order = np.argsort(keys)
    return order, _starts(keys[order])


def _rank_paths(
    history: ChangeHistory, top: str, table: ChangeTable, amounts: list[Numbers], most: int
) -> dict[str, list[PathTotals]]:
    """Nodes, families of children and subtrees rank together: a queue's nodes are each small."""
    starts = _starts(table.path_hashes)
    rows, of_nodes = table.rows[starts], [np.add.reduceat(column, starts) for column in amounts]
    implied = hash_paths(list(map(paths.parent, history.implied.paths)))
    order, firsts = _grouped(_of_rows(rows, history.log.steps.parent_hashes, implied))
    families = list(map(paths.parent, history.paths(rows[order[firsts]])))
    subtrees = _Subtrees(families)
    # The top's subtree would only repeat the totals.
    is_inner = np.array([path != top for path in subtrees.paths])
    sums, scores = [], []
    for column in of_nodes:
        grouped = column[order]
        of_families = np.add.reduceat(grouped, firsts)
        of_subtrees, largest_parts = subtrees.add_up(of_families)
        sums.append(np.concatenate((column, of_families, of_subtrees)))
        family_scores = _if_shared(of_families, np.maximum.reduceat(grouped, firsts))
        subtree_scores = _if_shared(of_subtrees, largest_parts) * is_inner
        scores.append(np.concatenate((column, family_scores, subtree_scores)))

    def entry(position: int, totals: Totals) -> PathTotals:
        if position < len(rows):
            return PathTotals(history.paths(rows[[position]])[0], CountedNodes.NODE, totals)
        if (position := position - len(rows)) < len(families):
            return PathTotals(families[position], CountedNodes.CHILDREN, totals)
        path = subtrees.paths[position - len(families)]
        return PathTotals(path, CountedNodes.DESCENDANTS, totals)

    return _rankings(sums, scores, most, entry)


def _if_shared(sums: Numbers, largest_parts: Numbers) -> Numbers:
    """0 in place of a sum that is nearly all one part, since it would repeat that part's row."""
    scores: Numbers = sums * (largest_parts * 10 < sums * 9)
    return scores


class _Subtrees:
    """Some parents and all their ancestors."""

    def __init__(self, families: list[str]) -> None:
        self.paths = list(dict.fromkeys(families))
        numbers = {path: number for number, path in enumerate(self.paths)}
        parents = []
        # The list grows while it is read, until it holds the root.
        for path in self.paths:
            if (parent := paths.parent(path)) not in numbers:
                numbers[parent] = len(self.paths)
                self.paths.append(parent)
            parents.append(numbers[parent])
        self._families, self._parents = np.array([numbers[p] for p in families]), np.array(parents)
        depths = np.array([path.count("/") * (path != paths.ROOT) for path in self.paths])
        order, firsts = _grouped(depths)
        self._levels = np.split(order, firsts[1:])[:0:-1]
        """The deepest first, without the root."""

    def add_up(self, of_families: Numbers) -> tuple[Numbers, Numbers]:
        """For each path the sum of all below it, and the most that one family or subtree adds."""
        sums = np.zeros(len(self.paths), np.int64)
        np.add.at(sums, self._families, of_families)
        largest = sums.copy()
        for level in self._levels:
            np.add.at(sums, self._parents[level], sums[level])
            np.maximum.at(largest, self._parents[level], sums[level])
        return sums, largest


def _rank_sessions(
    sessions: Numbers, amounts: list[Numbers], most: int
) -> dict[str, list[SessionTotals]]:
    order, firsts = _grouped(sessions)
    ids = sessions[order[firsts]]
    sums = [np.add.reduceat(column[order], firsts) for column in amounts]
    return _rankings(sums, sums, most, lambda n, totals: SessionTotals(int(ids[n]), totals))


def _rankings(
    sums: list[Numbers], scores: list[Numbers], most: int, entry: Callable[[int, Totals], T]
) -> dict[str, list[T]]:
    """The largest by each measure. What is not above 0 is left out."""
    rankings = {}
    for measure, column in zip(MEASURES, scores, strict=False):
        last = max(len(column) - most, 0)
        least = max(np.partition(column, last)[last], 1)
        above, level = np.flatnonzero(column > least), np.flatnonzero(column == least)
        best = np.concatenate((above[np.argsort(-column[above], kind="stable")], level))[:most]
        rankings[measure] = [entry(n, Totals(*(int(c[n]) for c in sums))) for n in best.tolist()]
    return rankings
