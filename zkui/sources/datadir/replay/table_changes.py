"""The parts of a `NodeTable` that were written between two moments."""

from typing import NamedTuple

import numpy as np

from zkui.sources.datadir.replay.node_table import NONE, NodeTable
from zkui.znodes import paths
from zkui.znodes.node import NodeKind, kind_of_owner


class ChangedParts(NamedTuple):
    """The two tables without the nodes that are the same, and how many of each kind those are."""

    earlier: NodeTable
    later: NodeTable
    persistent: int
    ephemeral: int


def changed_parts(earlier: NodeTable, later: NodeTable, top: str) -> ChangedParts:
    """Keeps the top, the nodes that may differ and their ancestors, but not the server's own."""
    is_own = np.zeros(len(later.exists), bool)
    if (system := later.slot_of(paths.SYSTEM)) is not None:
        level = np.array([system])
        while len(level):
            is_own[level] = True
            level = np.flatnonzero(np.isin(later.parents, level))
    is_kept = later.may_differ(earlier) & ~is_own
    if (slot := later.slot_of(top)) is not None:
        is_kept[slot] = True
    level = np.flatnonzero(is_kept)
    while len(level):
        level = np.unique(later.parents[level])
        level = level[(level != NONE) & ~is_kept[level]]
        is_kept[level] = True
    is_same = later.exists & ~is_kept & ~is_own
    owners, counts = np.unique(later.owners[is_same[later.owned]], return_counts=True)
    is_session = [kind_of_owner(owner)[0] is NodeKind.PLAIN for owner in owners.tolist()]
    ephemeral = int(counts[np.array(is_session, bool)].sum())
    persistent = int(is_same.sum()) - ephemeral
    return ChangedParts(earlier.narrowed(is_kept), later.narrowed(is_kept), persistent, ephemeral)
