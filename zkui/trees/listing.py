"""The first stage of the walk: which nodes there are, in tree order, with their stats."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from zkui.connections import bulk
from zkui.connections.errors import ServerError
from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.reading import Detail, Reader, SizedNodes, is_recent, mark_failed
from zkui.znodes import names as name_lists
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import Scope

_NAMES_A_ROUND = 30_000
_MOST_NODES_TO_HOLD = 2_000_000

_Item = str | Node
"""A path until it is listed, then its node."""


class _Round(NamedTuple):
    """The next items in tree order, and the requests that are under way for their paths."""

    items: list[_Item]
    unlisted: SizedNodes
    fill_stats: Callable[[], None]
    names: Iterator[list[str] | ServerError] | None
    """None where the stats must first say how long the lists are."""


class Lister:
    """Lists a tree in rounds, each of the paths that come next, so it runs only a little ahead."""

    def __init__(
        self, source: Source, tops: Sequence[str], detail: Detail, scope: Scope, job: Job
    ) -> None:
        self._source, self._tops, self._job = source, tops, job
        self._reader = Reader(source, detail, job)
        self._names_only = detail is Detail.NAMES
        self._children_of = _expander(tops[0], scope)
        self._stack: list[_Item] = [*reversed(tops)]
        """The items still to be handed on, in reverse order."""
        self._sized_at: dict[str, float] = {}
        """When the stat of each node on the stack was asked for."""
        self._names_seen = 0
        whole = len(tops) == 1 and scope.is_whole and not scope.exclude
        self._may_count = self._names_only and whole and not job.rate
        self._few_names_left_at = -math.inf

    def batches(self) -> Iterator[SizedNodes]:
        """The nodes in tree order. The next round is sent before a batch is handed on."""
        sent: _Round | None = self._send_round()
        while sent:
            batch = self._finish_round(sent)
            if self._may_count and len(self._stack) > bulk.PIPELINE:
                self._may_count = False
                self._list_upper_levels()
            sent = self._send_round() if self._stack else None
            yield batch

    def _send_round(self) -> _Round:
        items = self._stack[: -self._job.batch_size(bulk.PIPELINE) - 1 : -1]
        del self._stack[-len(items) :]
        wanted = [item for item in items if isinstance(item, str)]
        self._job.pace(len(wanted))
        unlisted = SizedNodes(list(map(Node, wanted)), time.monotonic())
        bounded = len(wanted) == 1 or is_recent(self._few_names_left_at)
        fill = self._reader.send_stats([] if bounded and self._names_only else unlisted.nodes)
        no_sizes = [None] * len(wanted)
        names = self._source.child_names(wanted, no_sizes) if bounded else None
        return _Round(items, unlisted, fill, names)

    def _finish_round(self, sent: _Round) -> SizedNodes:
        """The nodes up to the first new parent. What follows it goes back on the stack."""
        sent.fill_stats()
        nodes, since = sent.unlisted
        if sent.names:
            self._fill_names(nodes, sent.names)
        else:
            nodes = _within_a_round(nodes)
            self._list(SizedNodes(nodes, since))
        sequence, ready = self._expanded(sent.items, {node.path: node for node in nodes})
        self._stack += reversed(sequence[ready:])
        batch: list[Node] = sequence[:ready]  # type: ignore[assignment]  # No path is so early.
        if self._reader.wants_data and (self._sized_at or ready < len(sequence)):
            waiting = (node for node in nodes if node.presence is not Presence.MISSING)
            self._sized_at.update((node.path, since) for node in waiting)
            since = min((self._sized_at.pop(node.path, since) for node in batch), default=since)
        return SizedNodes(batch, since)

    def _list(self, sized: SizedNodes) -> None:
        # A leaf is listed only to learn whether it can be read, which its value would tell too.
        fewest = 1 if self._reader.wants_data else 0
        nodes = [node for node in sized.nodes if node.stat and node.stat.num_children >= fewest]
        stats = SizedNodes(nodes, sized.since).trusted_stats()
        wanted = [node.path for node in nodes]
        self._fill_names(nodes, self._source.child_names(wanted, stats))

    def _fill_names(self, nodes: list[Node], answers: Iterator[list[str] | ServerError]) -> None:
        for node, names in zip(nodes, answers, strict=True):
            if isinstance(names, ServerError):
                mark_failed(node, names)
            elif names and node.presence is Presence.PERSISTENT:
                node.children = name_lists.sort(names)
                self._names_seen += len(names)

    def _expanded(self, items: list[_Item], listed: dict[str, Node]) -> tuple[list[_Item], int]:
        """The items with each listed path replaced by its node and its children's paths.

        Also how many of them come before the first path.
        """
        sequence: list[_Item] = []
        ready, missing = None, Presence.MISSING
        for item in items:
            if not isinstance(item, str):
                sequence.append(item)
            elif (node := listed.get(item)) is None:
                ready = len(sequence) if ready is None else ready
                sequence.append(item)
            elif node.presence is not missing:
                sequence.append(node)
                if node.children:
                    ready = len(sequence) if ready is None else ready
                    sequence += self._children_of(node)
        return sequence, len(sequence) if ready is None else ready

    def _list_upper_levels(self) -> None:
        """List the upper levels first, so that the leaves need no stat to size their lists.

        The server says how many names there are in all. Once the upper levels hold all but a
        reply's worth of them, the remaining lists are short, whichever are asked for together.
        """
        total = self._source.count_descendants(self._tops[0])
        if total is None or total > _MOST_NODES_TO_HOLD:
            return
        counted_at = time.monotonic()
        while (total - self._names_seen) * bulk.BYTES_A_NAME > bulk.REPLY_BYTES:
            unlisted = [item for item in self._stack if isinstance(item, str)]
            if not unlisted or not is_recent(counted_at):
                return
            depth = min(path.count("/") for path in unlisted)
            level = [Node(path) for path in unlisted if path.count("/") == depth]
            for start in range(0, len(level), bulk.PIPELINE):
                self._job.advance(0)
                sized = SizedNodes(level[start : start + bulk.PIPELINE], time.monotonic())
                self._reader.send_stats(sized.nodes)()
                self._list(sized)
            listed = {node.path: node for node in level}
            self._stack = self._expanded(self._stack[::-1], listed)[0][::-1]
        self._few_names_left_at = counted_at


def _within_a_round(nodes: list[Node]) -> list[Node]:
    """As many of the first nodes as can have their children listed in one round."""
    names = 0
    for index, node in enumerate(nodes):
        if node.stat and (names := names + node.stat.num_children) > _NAMES_A_ROUND:
            return nodes[: index + 1]
    return nodes


def _expander(top: str, scope: Scope) -> Callable[[Node], list[_Item]]:
    is_excluded = scope.excluder(top)

    def children_of(node: Node) -> list[_Item]:
        prefix = node.path.rstrip("/") + "/"
        found = [prefix + name for name in scope.names_to_visit(node.path, node.children)]
        if scope.only:
            found = list(filter(scope.only, found))
        if not is_excluded:
            return [*found]
        return [Node(p, presence=Presence.EXCLUDED) if is_excluded(p) else p for p in found]

    return children_of
