"""Finds the nodes whose sequence counter matters: those with sequential children that last.

A lock's counter may be in the millions and mean nothing once its ephemeral children are gone.
"""

from collections.abc import Iterator

from zkui.connections import bulk
from zkui.connections.client import Client
from zkui.connections.errors import NoNode, ServerError
from zkui.trees.nodes import Node
from zkui.znodes import paths


def fill_counters(client: Client, batch: list[Node]) -> None:
    parents = [(node, _numbered_children(node)) for node in batch if node.children]
    # The first child nearly always settles it, so the rest are asked about only if it does not.
    _settle(client, [(node, path) for node, found in parents if (path := next(found, None))])
    _settle(client, [(n, path) for n, found in parents if not n.sequence for path in found])


def _numbered_children(node: Node) -> Iterator[str]:
    counter = node.stat.next_sequence if node.stat else 0
    for name in node.children:
        digits = name[-10:]
        if len(digits) == 10 and digits.isascii() and digits.isdigit() and int(digits) < counter:
            yield paths.join(node.path, name)


def _settle(client: Client, children: list[tuple[Node, str]]) -> None:
    stats = bulk.read(client, bulk.STATS, [path for _, path in children])
    for (parent, _), stat in zip(children, stats, strict=True):
        lasts = (
            not isinstance(stat, NoNode) if isinstance(stat, ServerError) else not stat.is_ephemeral
        )
        if lasts and parent.stat:
            parent.sequence = parent.stat.next_sequence
