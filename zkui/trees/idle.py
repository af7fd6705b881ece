"""Finds the subtrees in which nothing has happened since a given time."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from zkui.job import Job
from zkui.sources.source import Source, server_of
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.scope import Scope
from zkui.znodes.stat import Stat

_NEAR_THE_ROOT = Scope(depth=3)
_MOST_SAMPLED = 10_000


class IdlePaths(NamedTuple):
    certain: set[str]
    undated: set[str]
    """Idle but for a child's deletion, which may lie on either side of the time."""


def whole_subtrees(nodes: Sequence[Node], test: Callable[[str, Stat], object]) -> set[str]:
    """The paths that pass the test along with all below them. The nodes are in tree order.

    A child that is unreadable, or not among the nodes, fails its parent.
    """
    passed: set[str] = set()
    children: Counter[str] = Counter()
    for node in reversed(nodes):
        path, stat = node.path, node.stat
        complete = stat and children.pop(path, 0) == stat.num_children == len(node.children)
        if stat and complete and test(path, stat):
            passed.add(path)
            children[paths.parent(path)] += 1
    return passed


def find_idle(
    source: Source, nodes: Sequence[Node], since: float, job: Job, *, ephemerals_live: bool
) -> IdlePaths:
    """The nodes at and below which nothing was created, set or deleted from `since`, in ms, on.

    A deletion leaves only its zxid, as the parent's pzxid. It is dated by other nodes' writes.
    """
    bounds = _ZxidBounds(since)
    bounds.learn(nodes)
    if any(node.stat and bounds.is_between(node.stat.pzxid) for node in nodes):
        sample = walk(source, paths.ROOT, Detail.STAT, job, _NEAR_THE_ROOT)
        bounds.learn(itertools.islice(sample, _MOST_SAMPLED))
    on_keeper = (client := server_of(source)) and client.is_keeper

    def may_be_idle(_: str, stat: Stat) -> bool:
        is_held = ephemerals_live and stat.is_ephemeral
        return stat.mtime < since and stat.pzxid < bounds.first_recent and not is_held

    def is_idle(path: str, stat: Stat) -> bool:
        # Keeper does not move the pzxid on a delete. Only the cversion shows that there was one.
        if on_keeper and stat.cversion != stat.num_children:
            return False
        return stat.pzxid <= bounds.last_old and may_be_idle(path, stat)

    certain = whole_subtrees(nodes, is_idle)
    return IdlePaths(certain, whole_subtrees(nodes, may_be_idle) - certain)


class _ZxidBounds:
    """The nearest writes that are known on each side of a time."""

    def __init__(self, time: float) -> None:
        self._time, self.last_old, self.first_recent = time, 0, math.inf

    def learn(self, nodes: Iterable[Node]) -> None:
        for stat in filter(None, (node.stat for node in nodes)):
            for zxid, time in (stat.czxid, stat.ctime), (stat.mzxid, stat.mtime):
                if time < self._time:
                    self.last_old = max(self.last_old, zxid)
                elif zxid > 0:  # The server sets /zookeeper/config at each start, with no zxid.
                    self.first_recent = min(self.first_recent, zxid)

    def is_between(self, zxid: int) -> bool:
        return self.last_old < zxid < self.first_recent
