"""The bytes and the number of nodes at and below each node of a subtree."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple


class Ranking(NamedTuple):
    heaviest: list[int]
    children: int
    """How many there are in all."""


class SubtreeSizes(ABC):
    """A measured subtree. Each node has an index into the two columns."""

    top: int
    bytes: Sequence[int]
    nodes: Sequence[int]
    unreadable: Collection[str] = ()

    @abstractmethod
    def name(self, node: int) -> str:
        """The name of a node that `rank` has given."""

    @abstractmethod
    def rank(self, parent: int, most: int, *, by_count: bool) -> Ranking:
        """The largest children first. Those of equal size are in order of name."""
