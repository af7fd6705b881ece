"""A read-only client that answers from memory, so that a file is browsed as a server is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kazoo.protocol.serialization import (
    int_struct,
    read_string,
    reply_header_struct,
    stat_struct,
    write_buffer,
)

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode, Refused
from zkui.connections.profile import Profile
from zkui.connections.requests import Op
from zkui.connections.session import HEADER, Session, State
from zkui.connections.wire import Exchange
from zkui.znodes.acl import Acl
from zkui.znodes.stat import NO_ZXID, Stat

_READS = (Op.EXISTS, Op.GET_DATA, Op.GET_ACL, Op.GET_CHILDREN, Op.GET_CHILDREN_AND_STAT, Op.SYNC)


class StoredNode(NamedTuple):
    data: bytes | None = b""
    acl: Acl = ()
    children: Sequence[str] = ()
    sequence: int = 0
    ephemeral: bool = False
    readable: bool = True
    version: int = 0

    def stat(self) -> Stat:
        count = len(self.children)
        # As on a server, it wraps round in 32 bits.
        cversion = (2 * max(self.sequence, count) - count + 2**31) % 2**32 - 2**31
        size = len(self.data or b"")
        return Stat(
            NO_ZXID, NO_ZXID, 0, 0, self.version, cversion, 0, self.ephemeral, size, count, NO_ZXID
        )


class OfflineClient(Client):
    def __init__(self, name: str, nodes: Mapping[str, StoredNode]) -> None:
        super().__init__(Profile(name, hosts=(), read_only=True))
        self.session = _StoredSession(self.profile, self.credentials, self._notify)
        self._bulk._session = self.session
        self.session.nodes, self.session.state = nodes, State.CONNECTED

    def supports(self, capability: Capability) -> bool:
        return False

    def is_watching(self, path: str) -> bool:
        return False

    def twin(self, chroot: str | None = None) -> Client:
        raise Refused(f"{self.profile.name} is a file, so nothing in it changes.")


class _StoredSession(Session):
    nodes: Mapping[str, StoredNode]

    def close(self) -> None:
        self.state = State.CLOSED

    def send(self, exchange: Exchange) -> None:
        for index, frame in enumerate(exchange.frames):
            code, body = self._answer(frame)
            if exchange.on_reply:
                exchange.on_reply(index, code)
            exchange.replies.append(reply_header_struct.pack(exchange.xid, 0, code) + body)

    def receive(self, exchange: Exchange, subject: str | None, *, writes: bool) -> list[bytes]:
        return exchange.replies

    def _answer(self, frame: bytes) -> tuple[int, bytes]:
        op = HEADER.unpack_from(frame)[2]
        if op not in _READS:
            raise Refused(f"{self.profile.name} is a file. That needs a server.")
        node = self.nodes.get(read_string(frame, HEADER.size)[0])
        if op == Op.SYNC:
            return 0, b""
        if node is None or not node.readable:
            return NoAuth.code if node else NoNode.code, b""
        parts = []
        if op == Op.GET_DATA:
            parts = [write_buffer(node.data)]
        elif op == Op.GET_ACL:
            parts = [requests.encode_acl(node.acl)]
        elif op != Op.EXISTS:
            parts = [int_struct.pack(len(node.children))]
            parts += [write_buffer(name.encode()) for name in node.children]
        return 0, b"".join([*parts, stat_struct.pack(*node.stat())])
