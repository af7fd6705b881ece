"""Batched reads of many nodes, sized so that the server does not run out of memory.

A server bounds neither a multiRead's reply nor the replies that wait for a slow client, and runs
out of memory over either. So values and lists of children are sized by their stats first, and
asked for `REPLY_BYTES` at a time. One that is larger goes alone, as any client would read it.
Every read of more than one value or list goes through this module.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from kazoo.protocol.serialization import int_struct

from zkui.connections import replies, requests
from zkui.connections.capabilities import Capability
from zkui.connections.errors import ServerError
from zkui.connections.request_limit import split_to_fit
from zkui.connections.requests import Opcode, Request
from zkui.connections.session import HEADER, Session
from zkui.connections.wire import Exchange
from zkui.znodes import paths
from zkui.znodes.stat import Stat

T = TypeVar("T")
Pending = Callable[[], list[T | ServerError]]
"""Waits for the replies to what was sent. Call it once."""

PIPELINE = 500
"""Requests in flight. Past 1,000 in all, a server stops reading from every client."""
REPLY_BYTES = 2_000_000
"""The replies in flight. A server needs about four times as much memory while it builds them."""
BYTES_A_NAME = 500
"""A stat counts the children but not their names' length. Few but Dubbo's are as long as this."""

_BYTES_A_REPLY = 100
_FEW = 16
"""Up to this many reads are as quick when pipelined, so a small job skips the multiRead probe."""
_SMALL_REPLIES = 200_000
_LARGEST_MULTI_READ = 60_000
"""Larger requests are no quicker."""
_SIZED = (Opcode.GET_DATA, Opcode.GET_CHILDREN, Opcode.GET_CHILDREN_AND_STAT)


class Read(NamedTuple, Generic[T]):
    op: Opcode
    tail: bytes
    read: Callable[[bytes], T]
    read_part: Callable[[bytes, int], tuple[T, int]] | None = None
    """The parser for a result inside a multiRead, if this read can be part of one."""


NAMES = Read(Opcode.GET_CHILDREN, b"\0", replies.names, replies.names_at)
VALUES = Read(Opcode.GET_DATA, b"\0", replies.value, replies.value_at)
STATS = Read(Opcode.EXISTS, b"\0", replies.stat)
ACLS = Read(Opcode.GET_ACL, b"", replies.acl_and_stat)


class BulkReader:
    """A client's batched reads. The paths are not checked again."""

    def __init__(
        self,
        session: Session,
        send: Callable[[Sequence[Request[Any]]], Pending[Any]],
        error: Callable[[int, str], ServerError],
        supports: Callable[[Capability], bool],
    ) -> None:
        self._session, self._send, self._error, self._supports = session, send, error, supports

    def read(
        self, kind: Read[T], wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[T | ServerError]:
        """Start one kind of read. Without `stats`, this first waits for them if it must."""
        return _one_group_at_a_time(self._send_groups(kind, wanted, stats))

    def read_each(self, reads: Sequence[Request[T]]) -> Iterator[T | ServerError]:
        sized = {i: r.path for i, r in enumerate(reads) if r.op in _SIZED and r.path}
        sizes = [_BYTES_A_REPLY] * len(reads)
        if len(sized) > 1:
            for index, stat in zip(sized, self.read(STATS, [*sized.values()]), strict=True):
                sizes[index] = _reply_size(reads[index].op, stat)
        return _one_group_at_a_time(self._send(reads[part]) for part in _split(sizes))

    def _send_groups(
        self, kind: Read[T], wanted: Sequence[str], stats: Sequence[object] | None
    ) -> Iterator[Pending[T]]:
        for start in range(0, len(wanted), PIPELINE):
            share = wanted[start : start + PIPELINE]
            if kind.op not in _SIZED or (stats is None and len(share) == 1):
                sizes = [_BYTES_A_REPLY] * len(share)
            else:
                known = stats[start : start + PIPELINE] if stats else self.read(STATS, share)
                sizes = [_reply_size(kind.op, stat) for stat in known]
            for part in _split(sizes):
                yield self._send_group(kind, share[part], sum(sizes[part]))

    def _send_group(self, kind: Read[T], wanted: Sequence[str], size: int) -> Pending[T]:
        prefix = self._session.prefix
        encoded = [(paths.on_server(prefix, path) if prefix else path).encode() for path in wanted]
        # A server keeps a copy of its last 400 replies to getData, but of none to multiRead.
        large = kind.op is Opcode.GET_DATA and size > _SMALL_REPLIES
        if (
            kind.read_part
            and (len(wanted) > _FEW or large)
            and self._supports(Capability.MULTI_READ)
        ):
            return self._send_multi_read(kind, wanted, encoded)
        return self._send_pipelined(kind, wanted, encoded)

    def _send_pipelined(
        self, kind: Read[T], wanted: Sequence[str], encoded: list[bytes]
    ) -> Pending[T]:
        session, pack, tail = self._session, int_struct.pack, kind.tail
        xid = session.next_xid()
        head, fixed = HEADER.pack(0, xid, kind.op)[4:], HEADER.size + len(tail)
        frames = [b"".join((pack(len(p) + fixed), head, pack(len(p)), p, tail)) for p in encoded]
        session.send(exchange := Exchange(xid, frames))

        def results() -> list[T | ServerError]:
            parse, code, success = kind.read, replies.ERROR_CODE, replies.SUCCESS
            answers = session.receive(exchange, wanted[0], writes=False)
            return [
                parse(reply)
                if reply[code] == success
                else self._error(replies.error_code(reply), path)
                for path, reply in zip(wanted, answers, strict=True)
            ]

        return results

    def _send_multi_read(
        self, kind: Read[T], wanted: Sequence[str], encoded: list[bytes]
    ) -> Pending[T]:
        read_part, head, pack = kind.read_part, requests.part_header(kind.op), int_struct.pack
        assert read_part
        parts = [b"".join((head, pack(len(path)), path, kind.tail)) for path in encoded]
        longest, framing = max(map(len, parts)), HEADER.size + len(requests.MULTI_END)
        limit = self._session.limit.up_to(min(longest * len(parts) + framing, _LARGEST_MULTI_READ))
        if not (step := (limit - framing) // longest):
            return self._send_pipelined(kind, wanted, encoded)
        shares = [parts[start : start + step] for start in range(0, len(parts), step)]
        pending = self._send(
            [
                Request(Opcode.MULTI_READ, None, b"".join(s) + requests.MULTI_END, bytes)
                for s in shares
            ]
        )

        def results() -> list[T | ServerError]:
            found: list[T | int] = []
            for share, reply in zip(shares, pending(), strict=True):
                if isinstance(reply, ServerError):
                    raise self._error(reply.code, wanted[len(found)])
                found += replies.multi_read(reply, len(share), read_part)
            return [
                self._error(result, path) if isinstance(result, int) else result
                for path, result in zip(wanted, found, strict=True)
            ]

        return results


def _one_group_at_a_time(groups: Iterator[Pending[T]]) -> Iterator[T | ServerError]:
    """Send the first group now, and each of the others once the one before it has been taken."""
    first = list(itertools.islice(groups, 1))
    return itertools.chain.from_iterable(wait() for wait in itertools.chain(first, groups))


def value_groups(stats: Sequence[object]) -> Iterator[slice]:
    """Split the nodes into the groups whose values are read together, to bound memory."""
    return _split([_reply_size(Opcode.GET_DATA, stat) for stat in stats])


def _reply_size(op: Opcode, stat: object) -> int:
    """A node with no stat is missing or unreadable, so its reply is an error."""
    if not isinstance(stat, Stat):
        return _BYTES_A_REPLY
    size = stat.data_length if op is Opcode.GET_DATA else stat.num_children * BYTES_A_NAME
    return size + _BYTES_A_REPLY


def _split(sizes: Sequence[int]) -> Iterator[slice]:
    return split_to_fit(sizes, REPLY_BYTES, PIPELINE)
