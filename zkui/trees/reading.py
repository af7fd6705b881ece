"""The stats, ACLs and values of nodes. The stats come first, since they size the other replies."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from zkui.connections import bulk
from zkui.connections.errors import NoAuth, NoNode, ServerError
from zkui.connections.replies import Value
from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.counters import fill_counters
from zkui.znodes.node import Node, Presence
from zkui.znodes.stat import Stat

SECONDS_TO_TRUST_A_SIZE = 10
"""After a longer wait, as for a pager, the nodes may have grown, and are sized again."""


class Detail(IntEnum):
    """How much to read of each node. Each includes those before it, up to ACL."""

    NAMES = 0
    STAT = 1
    DATA = 2
    ACL = 3
    ACL_ALONE = 4
    """With the stat, but no data."""


class SizedNodes(NamedTuple):
    """Nodes with their stats, and the `time.monotonic` at which the oldest was asked for."""

    nodes: list[Node]
    since: float

    def trusted_stats(self) -> list[Stat | None] | None:
        return [node.stat for node in self.nodes] if is_recent(self.since) else None


class Reader:
    """Fills nodes in. A request is sent before the previous one's nodes are handed on."""

    def __init__(self, source: Source, detail: Detail, job: Job) -> None:
        self._source = source
        self._wants_acls = detail >= Detail.ACL
        self.wants_data = detail in (Detail.DATA, Detail.ACL)
        self._window = job.batch_size(bulk.PIPELINE)

    def read(self, nodes: Iterator[Node]) -> Iterator[list[Node]]:
        """Fill in nodes of which only the paths are known."""
        first = list(itertools.islice(nodes, 2))
        if len(first) == 1 and self.wants_data:
            yield self._completed(self._read_alone(first))
        else:
            yield from self.finish(self._sized(itertools.chain(first, nodes)))

    def send_stats(self, nodes: list[Node]) -> Callable[[], None]:
        """Ask for their stats, with their ACLs if those are wanted. The result fills them in."""
        asked = _readable(nodes)
        read = self._source.acls if self._wants_acls else self._source.stats
        pending = read([node.path for node in asked])

        def fill() -> None:
            for node, answer in zip(asked, pending, strict=True):
                if isinstance(answer, Stat):
                    node.stat = answer
                elif isinstance(answer, ServerError):
                    mark_failed(node, answer)
                else:
                    node.acl, node.stat = answer[0] or None, answer[1]

        return fill

    def finish(self, batches: Iterable[SizedNodes]) -> Iterator[list[Node]]:
        """Add the values if they are wanted, and what follows from the stats."""
        if not self.wants_data:
            yield from (self._completed(batch.nodes) for batch in batches)
            return
        asked: list[Node] = []
        pending: Iterator[Value | ServerError] = iter(())
        for nodes, since in batches:
            for group in bulk.value_groups([node.stat for node in nodes]):
                done, asked = self._with_values(asked, pending), nodes[group]
                readable = SizedNodes(_readable(asked), since)
                wanted = [node.path for node in readable.nodes]
                pending = self._source.values(wanted, readable.trusted_stats())
                if done:
                    yield self._completed(done)
        if asked:
            yield self._completed(self._with_values(asked, pending))

    def _sized(self, nodes: Iterator[Node]) -> Iterator[SizedNodes]:
        def send_next() -> tuple[SizedNodes, Callable[[], None]]:
            window = list(itertools.islice(nodes, self._window))
            return SizedNodes(window, time.monotonic()), self.send_stats(window)

        batch, fill = send_next()
        while batch.nodes:
            fill()
            done, (batch, fill) = batch, send_next()
            yield done

    def _read_alone(self, one: list[Node]) -> list[Node]:
        """Read one node in one round trip, since a single value needs no size first."""
        fill = self.send_stats(one if self._wants_acls else [])
        pending = self._source.values([node.path for node in _readable(one)])
        fill()
        return self._with_values(one, pending) if _readable(one) else one

    def _with_values(self, batch: list[Node], pending: Iterator[Value | ServerError]) -> list[Node]:
        for node, answer in zip(_readable(batch), pending, strict=True):
            if isinstance(answer, ServerError):
                mark_failed(node, answer)
                continue
            node.data, stat = answer
            if self._wants_acls and node.stat and node.stat != stat:
                # Each version must be that of the part that was read with it.
                stat = stat._replace(aversion=node.stat.aversion, czxid=node.stat.czxid)
            node.stat = stat
        return batch

    def _completed(self, batch: list[Node]) -> list[Node]:
        for node in batch:
            if node.stat and node.stat.ephemeral_owner:
                node.presence = Presence.EPHEMERAL
        fill_counters(self._source, batch)
        return batch


def is_recent(moment: float) -> bool:
    return time.monotonic() - moment < SECONDS_TO_TRUST_A_SIZE


def mark_failed(node: Node, error: ServerError) -> None:
    if not isinstance(error, NoAuth | NoNode):
        raise error
    node.presence = Presence.UNREADABLE if isinstance(error, NoAuth) else Presence.MISSING
    node.acl = node.stat = None


def _readable(batch: list[Node]) -> list[Node]:
    persistent = Presence.PERSISTENT
    return [node for node in batch if node.presence is persistent]
