"""The state of a node that is not its data: its sequence counter, and sometimes its version."""

from collections import deque
from collections.abc import Iterable, Iterator

from zkui.sources.source import Source
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence, version_is_state

_MOST_NODES_HELD = 10_000
_MOST_BYTES_HELD = 4_000_000


def fill_counters(source: Source, batch: list[Node]) -> None:
    """Set `sequence` and `version` from each node's stat. It asks the server nothing."""
    for node in batch:
        if stat := node.stat:
            if stat.cversion or stat.num_children:
                node.sequence = stat.next_sequence
            if stat.version and version_is_state(paths.under(source.chroot, node.path), node.data):
                node.version = stat.version


def without_implied_counters(nodes: Iterable[Node]) -> Iterator[Node]:
    """The same nodes, with `sequence` 0 where creating their persistent children restores it.

    A parent is held back until its children have been seen. One with too much below it to hold
    keeps its counter, which is never wrong.
    """
    held: deque[Node] = deque()
    size = 0
    unmet: dict[str, int] = {}
    for node in nodes:
        if unmet and node.presence is Presence.PERSISTENT:
            parent = node.path.rpartition("/")[0] or paths.ROOT
            if parent in unmet:
                unmet[parent] -= 1
        if 0 < node.sequence <= len(node.children):
            unmet[node.path] = node.sequence
        held.append(node)
        size += len(node.data or b"")
        while held and (
            unmet.get(held[0].path, 0) <= 0
            or len(held) > _MOST_NODES_HELD
            or size > _MOST_BYTES_HELD
        ):
            size -= len(held[0].data or b"")
            yield _settled(held.popleft(), unmet)
    for node in held:
        yield _settled(node, unmet)


def _settled(node: Node, unmet: dict[str, int]) -> Node:
    if unmet.pop(node.path, 1) <= 0:
        node.sequence = 0
    return node
