"""The sizes of a `NodeTable`'s subtrees, summed without reading a node."""

import numpy as np

from zkui.sources.datadir.replay.node_table import NONE, NodeTable
from zkui.sources.datadir.snapshots.node_index import Column
from zkui.sources.subtree_sizes import Ranking, SubtreeSizes
from zkui.znodes import paths


class TableSizes(SubtreeSizes):
    """A node's index is its slot. Names are read only for the nodes that are ranked."""

    def __init__(self, table: NodeTable, top: int, own_bytes: Column) -> None:
        """`own_bytes` has a size for each slot, and 0 where no node exists."""
        self._table, self.top = table, top
        self._names: dict[int, str] = {}
        ancestors = np.where(table.exists, table.parents, NONE)
        below = np.flatnonzero(ancestors != NONE)
        self._by_parent = below[np.argsort(ancestors[below], kind="stable")]
        self._ends = np.cumsum(table.child_counts)
        self._bytes, self._nodes = own_bytes.astype(np.int64), table.exists.astype(np.int64)
        # Each round doubles the number of levels that a sum covers, so a deep chain is quick too.
        while len(below := np.flatnonzero(ancestors != NONE)):
            above = ancestors[below]
            for sums in self._bytes, self._nodes:
                np.add.at(sums, above, sums[below])
            ancestors = np.append(ancestors, NONE)[ancestors]
        self.bytes, self.nodes = self._bytes.data, self._nodes.data

    def name(self, node: int) -> str:
        return self._names[node]

    def rank(self, parent: int, most: int, *, by_count: bool) -> Ranking:
        columns = (self._nodes, self._bytes) if by_count else (self._bytes, self._nodes)
        end = self._ends[parent]
        children = self._by_parent[end - self._table.child_counts[parent] : end]
        if not len(children) or not most:
            return Ranking([], len(children))
        # Only those that tie with the last to be shown, or beat it, need their names read.
        first, second = (column[children] for column in columns)
        last = np.lexsort((-second, -first))[:most][-1]
        kept = (first > first[last]) | ((first == first[last]) & (second >= second[last]))
        slots = children[kept]
        found = list(self._table.paths(slots))
        by_name = np.array(sorted(range(len(found)), key=found.__getitem__))
        chosen = by_name[np.lexsort((-second[kept][by_name], -first[kept][by_name]))[:most]]
        heaviest = slots[chosen].tolist()
        self._names.update(zip(heaviest, (paths.name(found[at]) for at in chosen), strict=True))
        return Ranking(heaviest, len(children))
