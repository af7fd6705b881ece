"""The usage of every node of a subtree, kept so that any branch can be ranked."""

import heapq
from array import array
from collections.abc import Iterable, Iterator

from zkui.job import Job
from zkui.sources.source import Source
from zkui.sources.subtree_sizes import Ranking, SubtreeSizes
from zkui.trees.sizes import known_sizes, measure
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence


def sizes_of(source: Source, top: str, job: Job) -> SubtreeSizes:
    return known_sizes(source, top) or SizeTree(walk(source, top, Detail.STAT, job))


class SizeTree(SubtreeSizes):
    """Names, bytes and counts in three columns. A node's index follows those of its descendants.

    An object for each would take twice the memory, and stall the garbage collector.
    """

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._names: list[str] = []
        self.bytes: array[int] = array("q")
        self.nodes: array[int] = array("q")
        self.unreadable: set[str] = set()
        for usage in measure(self._noting_unreadable(nodes)):
            self._names.append(paths.name(usage.path))
            self.bytes.append(usage.bytes)
            self.nodes.append(usage.nodes)
        self.top = len(self._names) - 1

    def _noting_unreadable(self, nodes: Iterable[Node]) -> Iterator[Node]:
        for node in nodes:
            if node.presence is Presence.UNREADABLE:
                self.unreadable.add(node.path)
            yield node

    def children(self, parent: int) -> Iterator[int]:
        """The indexes of a node's children, last first."""
        child, end = parent - 1, parent - self.nodes[parent]
        while child > end:
            yield child
            child -= self.nodes[child]

    def name(self, node: int) -> str:
        return self._names[node]

    def rank(self, parent: int, most: int, *, by_count: bool) -> Ranking:
        first, second = (self.nodes, self.bytes) if by_count else (self.bytes, self.nodes)
        children = array("q", self.children(parent))
        children.reverse()
        heaviest = heapq.nlargest(most, children, key=lambda i: (first[i], second[i]))
        return Ranking(heaviest, len(children))
