"""How much a subtree holds, by bytes and by count."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from zkui.sources.source import Source
from zkui.sources.stored import StoredSource
from zkui.sources.subtree_sizes import SubtreeSizes
from zkui.znodes import paths
from zkui.znodes.node import Node, tree_order


@dataclass(slots=True)
class Usage:
    path: str
    level: int
    """Below the top."""
    bytes: int
    """Of the data alone, the node's own included."""
    nodes: int = 1

    def weight(self, *, by_count: bool) -> tuple[int, int]:
        return (self.nodes, self.bytes) if by_count else (self.bytes, self.nodes)


def known_sizes(source: Source, top: str) -> SubtreeSizes | None:
    """The sizes, if the source can give them without a walk."""
    return source.sizes(top) if isinstance(source, StoredSource) else None


def heaviest_first(
    sizes: SubtreeSizes, top: str, levels: int, most: int, *, by_count: bool
) -> Iterator[Usage]:
    """The heaviest subtrees down to a level. Those of equal weight are in tree order.

    A node outweighs all that is below it, so only the children of those chosen are ranked.
    """
    pending: list[tuple[int, int, str, int, Usage]] = []

    def add(node: int, path: str, level: int) -> None:
        usage = Usage(path, level, sizes.bytes[node], sizes.nodes[node])
        first, second = usage.weight(by_count=by_count)
        heapq.heappush(pending, (-first, -second, tree_order(path), node, usage))

    add(sizes.top, top, 0)
    while pending and most:
        *_, node, usage = heapq.heappop(pending)
        yield usage
        most -= 1
        if usage.level < levels and usage.nodes > 1:
            for child in sizes.rank(node, most, by_count=by_count).heaviest:
                add(child, paths.join(usage.path, sizes.name(child)), usage.level + 1)


def measure(nodes: Iterable[Node]) -> Iterator[Usage]:
    """Each node's usage, as soon as its last descendant has passed. The top's comes last."""
    above: list[Usage] = []
    prefixes: list[str] = []

    def close() -> Usage:
        prefixes.pop()
        usage = above.pop()
        if above:
            above[-1].bytes += usage.bytes
            above[-1].nodes += usage.nodes
        return usage

    for node in nodes:
        while above and not node.path.startswith(prefixes[-1]):
            yield close()
        usage = Usage(node.path, len(above), node.stat.data_length if node.stat else 0)
        if node.children or not above:
            above.append(usage)
            prefixes.append(node.path.rstrip("/") + "/")
        else:
            above[-1].bytes += usage.bytes
            above[-1].nodes += 1
            yield usage
    while above:
        yield close()
