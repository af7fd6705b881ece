"""Reads many small subtrees in one walk, so that they share their round trips."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.walk import Detail, walk_each
from zkui.znodes import paths
from zkui.znodes.node import Node

_MOST_NODES = 1_000


class SmallSubtrees(NamedTuple):
    nodes: dict[str, Node]
    walked: list[str]
    """The outermost tops whose walks ended within the limit, missing ones included."""

    def below(self, top: str) -> Iterator[Node]:
        """The nodes that were read from `top` down, in tree order."""
        waiting = [top]
        while waiting:
            if node := self.nodes.get(waiting.pop()):
                yield node
                waiting += (paths.join(node.path, name) for name in reversed(node.children or ()))


def read_small_subtrees(source: Source, tops: Iterable[str], detail: Detail) -> SmallSubtrees:
    """Walk the subtrees in turn, up to a limit on all their nodes."""
    named = dict.fromkeys(tops)
    outer = [top for top in named if named.keys().isdisjoint(paths.ancestors(top))]
    walk = walk_each(source, outer, detail, Job()) if outer else ()
    nodes = list(itertools.islice(walk, _MOST_NODES))
    if len(nodes) == _MOST_NODES:
        outer = list(itertools.takewhile(lambda t: not paths.is_within(nodes[-1].path, t), outer))
    return SmallSubtrees({node.path: node for node in nodes}, outer)
