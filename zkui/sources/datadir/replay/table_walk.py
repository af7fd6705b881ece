"""Puts the nodes of a `NodeTable` in tree order, and into batches for reading."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from zkui.sources.datadir.replay.node_table import NONE, NodeTable
from zkui.sources.datadir.snapshots.node_index import Column
from zkui.znodes import paths
from zkui.znodes.scope import Pruner, Scope

_BATCH_BYTES = 16 * 2**20
_NODE_BYTES = 512
"""About what a node takes in memory besides its data."""


class WalkOrder(NamedTuple):
    slots: Column
    children: dict[int, Sequence[str]]
    """The sorted names below each slot that has any."""
    is_excluded: Column
    """For each slot of the table."""


def walk_order(table: NodeTable, top_slot: int, top: str, scope: Scope) -> WalkOrder:
    """The slots that a walk visits. Nothing below an excluded one is among them."""
    present = np.flatnonzero(table.exists)
    names = np.empty(len(table.exists), object)
    if scope.prune:
        _name_unpruned(table, top_slot, scope.prune, names)
    else:
        names[present] = [path[path.rfind("/") + 1 :] for path in table.paths(present)]
    name_of = names.tolist().__getitem__
    below = present[table.parents[present] != NONE]
    by_parent = below[np.argsort(table.parents[below], kind="stable")].data
    counts, ends = table.child_counts.data, np.cumsum(table.child_counts).data

    order = array("i")
    children: dict[int, Sequence[str]] = {}
    excluded = np.zeros(len(table.exists), bool)
    is_excluded, is_wanted = scope.excluder(top), scope.only
    pending = [("", iter([top_slot]))]
    while pending:
        prefix, siblings = pending[-1]
        for slot in siblings:
            if not (counts[slot] or is_excluded or is_wanted):
                order.append(slot)
                continue
            path = prefix + name_of(slot) if order else top
            if order and is_wanted and not is_wanted(path):
                continue
            order.append(slot)
            if is_excluded and is_excluded(path):
                excluded[slot] = True
            elif counts[slot]:
                slots = sorted(by_parent[ends[slot] - counts[slot] : ends[slot]], key=name_of)
                children[slot] = list(map(name_of, slots))
                if scope.prune and (pruned := set(scope.prune(path, children[slot]))):
                    slots = [child for child in slots if name_of(child) not in pruned]
                pending.append((f"{path.rstrip('/')}/", iter(slots)))
                break
        else:
            pending.pop()
    return WalkOrder(np.array(order), children, excluded)


def _name_unpruned(table: NodeTable, top_slot: int, prune: Pruner, names: Column) -> None:
    """Fill in the names a level at a time, so that no path below a pruned node is read."""
    # The extra place is for NONE, the parent of the top.
    is_open = np.zeros(len(table.exists) + 1, bool)
    is_open[top_slot] = True
    while len(level := np.flatnonzero(table.exists & is_open[table.parents])):
        is_open[:] = False
        is_open[level] = True
        families: dict[str, dict[str, int]] = defaultdict(dict)
        for slot, path in zip(level.tolist(), table.paths(level), strict=True):
            parent, _, name = path.rpartition("/")
            names[slot], families[parent][name] = name, slot
        for parent, slots in families.items():
            for name in prune(parent or paths.ROOT, sorted(slots)):
                if name in slots:
                    is_open[slots[name]] = False


def batches(table: NodeTable, slots: Column) -> Iterator[Column]:
    """The slots, cut where their nodes would take too much memory."""
    totals = np.cumsum(table.data_sizes(slots) + _NODE_BYTES, dtype=np.int64)
    yield from np.split(slots, np.flatnonzero(np.diff(totals // _BATCH_BYTES)) + 1)
