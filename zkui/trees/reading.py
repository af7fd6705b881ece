"""The second stage of the walk: stats, values and ACLs, in replies of bounded size."""

import itertools
from collections.abc import Iterable, Iterator
from enum import IntEnum

from zkui.connections import bulk
from zkui.connections.client import Client, Pending
from zkui.connections.errors import NoAuth, NoNode, ServerError
from zkui.connections.replies import Value
from zkui.trees.job import Job
from zkui.trees.nodes import Node, Presence
from zkui.znodes.stat import Stat

_BYTES_A_REQUEST = 8_000_000
_BLIND_BYTES = 50_000_000
"""What the server may have to hold if values of unknown size are all as large as can be."""
_SLOW_ROUND_TRIP = 0.0015
_SECONDS_TO_JUDGE = 0.015
_LARGE_VALUE = 4_000


class Detail(IntEnum):
    """How much to read of each node. Each includes those before it, up to ACL."""

    NAMES = 0
    STAT = 1
    DATA = 2
    ACL = 3
    ACL_ALONE = 4
    """With the stat, but no data."""


class Reader:
    """A request is sent before the previous one's nodes are handed on."""

    def __init__(self, client: Client, detail: Detail, job: Job) -> None:
        self._client = client
        self._wants_acls = detail >= Detail.ACL
        self._wants_data = detail in (Detail.DATA, Detail.ACL)
        self._blind_count = max(_BLIND_BYTES // client.profile.max_request, 1)
        self._window = job.batch_size(bulk.PIPELINE)

    def read(self, nodes: Iterator[Node]) -> Iterator[list[Node]]:
        if not self._wants_acls:
            yield from self._read_blind(nodes)
        yield from self._read_sized(nodes)

    def _read_blind(self, nodes: Iterator[Node]) -> Iterator[list[Node]]:
        """A few values at a time: quicker than asking for their sizes, if they are small and near.

        It stops once they prove not to be. The margins keep one large value or one busy moment
        from deciding that for a million nodes.
        """
        count = min(self._blind_count, self._window)
        size = 0
        batch = list(itertools.islice(nodes, count))
        pending = self._send_values(batch)
        for rounds in itertools.count(1):
            if not batch:
                return
            done = self._with_values(batch, pending)
            size += sum([len(node.data or b"") for node in done])
            far = self._client.session.round_trip > _SLOW_ROUND_TRIP + _SECONDS_TO_JUDGE / rounds
            large = size > rounds * count * _LARGE_VALUE + _BYTES_A_REQUEST
            batch = [] if far or large else list(itertools.islice(nodes, count))
            pending = self._send_values(batch)
            yield done

    def _read_sized(self, nodes: Iterator[Node]) -> Iterator[list[Node]]:
        window = list(itertools.islice(nodes, self._window))
        pending_stats = self._send_stats(window)
        if self._wants_data and 0 < len(window) < min(self._window, self._blind_count):
            yield self._with_stats_and_values(window, pending_stats)
            return
        while window:
            sized = self._with_stats(window, pending_stats)
            window = list(itertools.islice(nodes, self._window))
            if not self._wants_data:
                pending_stats = self._send_stats(window)
                yield sized
                continue
            for index, batch in enumerate(_by_bytes(sized)):
                pending = self._send_values(batch)
                if index == 0:
                    pending_stats = self._send_stats(window)
                yield self._with_values(batch, pending)

    def _with_stats_and_values(self, few: list[Node], stats: Pending[object]) -> list[Node]:
        """In one round trip, since so few values need no sizes first."""
        asked, values = _readable(few), self._send_values(few)
        self._with_stats(few, stats)
        answers = zip(asked, values(), strict=True)
        kept = [answer for node, answer in answers if node.presence is Presence.PERSISTENT]
        return self._with_values(few, lambda: kept)

    def _send_values(self, batch: list[Node]) -> Pending[Value]:
        return bulk.send(self._client, bulk.VALUES, [node.path for node in _readable(batch)])

    def _send_stats(self, batch: list[Node]) -> Pending[object]:
        kind = bulk.ACLS if self._wants_acls else bulk.STATS
        return bulk.send(self._client, kind, [node.path for node in _readable(batch)])  # type: ignore[arg-type]

    def _with_stats(self, batch: list[Node], pending: Pending[object]) -> list[Node]:
        for node, answer in zip(_readable(batch), pending(), strict=True):
            if isinstance(answer, Stat):
                node.stat = answer
            elif isinstance(answer, tuple):
                node.acl, node.stat = answer[0] or None, answer[1]
            elif isinstance(answer, ServerError):
                _failed(node, answer)
        return batch if self._wants_data else _finished(batch)

    def _with_values(self, batch: list[Node], pending: Pending[Value]) -> list[Node]:
        for node, answer in zip(_readable(batch), pending(), strict=True):
            if isinstance(answer, ServerError):
                _failed(node, answer)
                continue
            node.data, stat = answer
            if node.stat and node.stat != stat:
                # Each version must be that of the part that was read with it.
                stat = stat._replace(aversion=node.stat.aversion, czxid=node.stat.czxid)
            node.stat = stat
        return _finished(batch)


def _failed(node: Node, error: ServerError) -> None:
    if not isinstance(error, NoAuth | NoNode):
        raise error
    node.presence = Presence.UNREADABLE if isinstance(error, NoAuth) else Presence.MISSING
    node.acl = node.stat = None


def _finished(batch: list[Node]) -> list[Node]:
    for node in batch:
        if node.stat and node.stat.ephemeral_owner:
            node.presence = Presence.EPHEMERAL
    return batch


def _readable(batch: list[Node]) -> list[Node]:
    persistent = Presence.PERSISTENT
    return [node for node in batch if node.presence is persistent]


def _by_bytes(nodes: Iterable[Node]) -> Iterator[list[Node]]:
    """Batches whose values, going by their stats, make a reply of bounded size."""
    batch: list[Node] = []
    size = 0
    for node in nodes:
        length = node.stat.data_length if node.stat else 0
        if batch and size + length > _BYTES_A_REQUEST:
            yield batch
            batch, size = [], 0
        batch.append(node)
        size += length
    yield batch
