"""The usage of every node of a subtree, kept so that any branch can be ranked."""

import heapq
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zkui.trees.sizes import measure
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence

MOST_RANKED = 5_000


class Ranking(NamedTuple):
    heaviest: list[int]
    children: int
    """How many there are in all."""


class SizeTree:
    """Names, bytes and counts in three columns. A node's index follows those of its descendants.

    An object for each would take twice the memory, and stall the garbage collector.
    """

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.names: list[str] = []
        self.bytes, self.nodes = array("q"), array("q")
        self.unreadable: set[str] = set()
        for usage in measure(self._noting_unreadable(nodes)):
            self.names.append(paths.name(usage.path))
            self.bytes.append(usage.bytes)
            self.nodes.append(usage.nodes)
        self.top = len(self.names) - 1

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

    def rank(self, parent: int, *, by_count: bool) -> Ranking:
        """The largest children first. Those of equal size are in order of name."""
        first, second = (self.nodes, self.bytes) if by_count else (self.bytes, self.nodes)
        children = array("q", self.children(parent))
        children.reverse()
        heaviest = heapq.nlargest(MOST_RANKED, children, key=lambda i: (first[i], second[i]))
        return Ranking(heaviest, len(children))
