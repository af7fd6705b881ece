"""One kind of read on many nodes, by multiRead where the server has it and pipelined elsewhere.

The paths are not checked again: they come from the server's own listings, or from a checked plan.
Nothing bounds a reply but the caller's choice of how much to ask for.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from kazoo.protocol.serialization import int_struct

from zkui.connections import features, replies, requests
from zkui.connections.client import Client, Pending
from zkui.connections.errors import ServerError
from zkui.connections.requests import Op, Request
from zkui.connections.session import HEADER
from zkui.connections.wire import Exchange
from zkui.znodes import paths

T = TypeVar("T")

PIPELINE = 500
"""Requests in flight. Past 1,000 in all, a server stops reading from every client."""
_FEW = 16
"""So many go as quickly pipelined, which spares a small job the probe for multiRead."""


class Read(NamedTuple, Generic[T]):
    op: Op
    tail: bytes
    read: Callable[[bytes], T]
    read_part: Callable[[bytes, int], tuple[T, int]] | None = None
    """For the two that multiRead can carry."""


NAMES = Read(Op.GET_CHILDREN, b"\0", replies.names, replies.names_at)
VALUES = Read(Op.GET_DATA, b"\0", replies.value, replies.value_at)
STATS = Read(Op.EXISTS, b"\0", replies.stat)
ACLS = Read(Op.GET_ACL, b"", replies.acl_and_stat)


def send(client: Client, kind: Read[T], wanted: Sequence[str]) -> Pending[T]:
    if not wanted:
        return list
    prefix = client.session.prefix
    if prefix:
        encoded = [(prefix if path == paths.ROOT else prefix + path).encode() for path in wanted]
    else:
        encoded = [path.encode() for path in wanted]
    if kind.read_part and len(wanted) > _FEW and client.supports(features.V3_6):
        return _send_together(client, kind, wanted, encoded)
    return _send_pipelined(client, kind, wanted, encoded)


def read(client: Client, kind: Read[T], wanted: Sequence[str]) -> Iterator[T | ServerError]:
    """For any number of paths whose replies are small."""
    for start in range(0, len(wanted), PIPELINE):
        yield from send(client, kind, wanted[start : start + PIPELINE])()


def _send_pipelined(
    client: Client, kind: Read[T], wanted: Sequence[str], encoded: list[bytes]
) -> Pending[T]:
    session, pack, tail = client.session, int_struct.pack, kind.tail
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
            else client.error(replies.error_code(reply), path)
            for path, reply in zip(wanted, answers, strict=True)
        ]

    return results


def _send_together(
    client: Client, kind: Read[T], wanted: Sequence[str], encoded: list[bytes]
) -> Pending[T]:
    read_part, head, pack = kind.read_part, requests.part_header(kind.op), int_struct.pack
    assert read_part
    parts = [b"".join((head, pack(len(path)), path, kind.tail)) for path in encoded]
    room = client.profile.max_request - HEADER.size - len(requests.MULTI_END)
    step = max(room // max(map(len, parts)), 1)
    shares = [parts[start : start + step] for start in range(0, len(parts), step)]
    pending = client.send(
        [Request(Op.MULTI_READ, None, b"".join(s) + requests.MULTI_END, bytes) for s in shares]
    )

    def results() -> list[T | ServerError]:
        found: list[T | int] = []
        for share, reply in zip(shares, pending(), strict=True):
            if isinstance(reply, ServerError):
                raise client.error(reply.code, wanted[len(found)])
            found += replies.multi_read(reply, len(share), read_part)
        return [
            client.error(result, path) if isinstance(result, int) else result
            for path, result in zip(wanted, found, strict=True)
        ]

    return results
