"""How much a subtree holds, by bytes and by count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from zkui.znodes.node import Node


@dataclass(slots=True)
class Usage:
    path: str
    level: int
    """Below the top."""
    bytes: int
    """Of the data alone, the node's own included."""
    nodes: int = 1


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
