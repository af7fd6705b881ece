"""The requests that a client can send, as values. They know nothing of a chroot or a session."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

from kazoo.protocol.serialization import (
    int_struct,
    long_struct,
    multiheader_struct,
    write_buffer,
    write_string,
)

from zkui.connections import replies
from zkui.connections.errors import Refused
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat

T_co = TypeVar("T_co", covariant=True)

ANY_VERSION = -1
SEQUENCE_DIGITS = 11
"""What a sequential name gains: ten digits, and a sign once the counter has overflowed."""
LONGEST_TTL = 2**40 - 1
MULTI_END: bytes = multiheader_struct.pack(-1, True, -1)
HEADER_SIZE = 8
"""The xid and the opcode, which count towards a request's size."""
PART_OVERHEAD: int = multiheader_struct.size

_pack_int: Callable[[int], bytes] = int_struct.pack


class Opcode(IntEnum):
    CREATE = 1
    DELETE = 2
    EXISTS = 3
    GET_DATA = 4
    SET_DATA = 5
    GET_ACL = 6
    SET_ACL = 7
    GET_CHILDREN = 8
    SYNC = 9
    GET_CHILDREN_AND_STAT = 12
    CHECK = 13
    MULTI = 14
    RECONFIG = 16
    REMOVE_WATCHES = 18
    CREATE_CONTAINER = 19
    CREATE_TTL = 21
    MULTI_READ = 22
    AUTH = 100
    SET_WATCHES = 101
    GET_EPHEMERALS = 103
    COUNT_DESCENDANTS = 104
    ADD_WATCH = 106
    WHO_AM_I = 107
    CLOSE = -11


WRITES = frozenset(
    {Opcode.CREATE, Opcode.DELETE, Opcode.SET_DATA, Opcode.SET_ACL, Opcode.MULTI, Opcode.RECONFIG}
    | {Opcode.CREATE_CONTAINER, Opcode.CREATE_TTL}
)


class Mode(IntEnum):
    """The kinds of node, numbered as on the wire."""

    PERSISTENT = 0
    EPHEMERAL = 1
    SEQUENTIAL = 2
    EPHEMERAL_SEQUENTIAL = 3
    CONTAINER = 4
    TTL = 5
    TTL_SEQUENTIAL = 6

    @property
    def is_sequential(self) -> bool:
        return self in _SEQUENTIAL

    @property
    def expires(self) -> bool:
        """Whether the server removes such a node by itself, once it is childless."""
        return self >= Mode.CONTAINER


_EPHEMERAL = frozenset({Mode.EPHEMERAL, Mode.EPHEMERAL_SEQUENTIAL})
_SEQUENTIAL = frozenset({Mode.SEQUENTIAL, Mode.EPHEMERAL_SEQUENTIAL, Mode.TTL_SEQUENTIAL})


class WatchKind(IntEnum):
    """The one-shot watches, numbered as removeWatches takes them."""

    CHILDREN = 1
    DATA = 2


@dataclass(slots=True)
class Request(Generic[T_co]):
    op: Opcode
    path: str | None
    tail: bytes = field(repr=False)
    """What follows the path. It may hold a password."""
    read: Callable[[bytes], T_co]
    watch: WatchKind | None = None
    parts: Sequence["Request[Any]"] = ()

    @property
    def is_ephemeral_create(self) -> bool:
        return self.op is Opcode.CREATE and self.tail[-1] in _EPHEMERAL

    @property
    def is_recursive_watch(self) -> bool:
        return self.op is Opcode.ADD_WATCH and bool(self.tail[-1])

    @property
    def _is_sequential_create(self) -> bool:
        if self.op is Opcode.CREATE_TTL:
            return self.tail[-1 - long_struct.size] in _SEQUENTIAL
        return self.op is Opcode.CREATE and self.tail[-1] in _SEQUENTIAL

    def body(self, prefix: str) -> bytes:
        """The request without its header. `prefix` is the chroot, or empty."""
        if self.op is Opcode.MULTI:
            parts = [part_header(part.op) + part.body(prefix) for part in self.parts]
            return b"".join(parts) + MULTI_END
        if self.path is None:
            return self.tail
        whole = self.path
        if prefix and whole != paths.ROOT:
            whole = paths.on_server(prefix, whole)
        elif prefix:
            # The trailing slash of a sequential create in the root has a meaning.
            whole = prefix + whole if self._is_sequential_create else prefix
        encoded = whole.encode()
        return _pack_int(len(encoded)) + encoded + self.tail


@functools.cache
def part_header(op: Opcode) -> bytes:
    return bytes(multiheader_struct.pack(op, False, -1))


def _watchable(
    op: Opcode, path: str, read: Callable[[bytes], T_co], watch: WatchKind | None
) -> Request[T_co]:
    return Request(op, paths.check_internal(path), b"\1" if watch else b"\0", read, watch)


def stat(path: str, *, watch: bool = False) -> Request[Stat]:
    """Read a stat. A watch is set even on a missing node, and fires when it is created."""
    return _watchable(Opcode.EXISTS, path, replies.stat, WatchKind.DATA if watch else None)


def get(path: str, *, watch: bool = False) -> Request[replies.Value]:
    return _watchable(Opcode.GET_DATA, path, replies.value, WatchKind.DATA if watch else None)


def children(path: str, *, watch: bool = False) -> Request[tuple[list[str], Stat]]:
    """List the children, unsorted."""
    kind = WatchKind.CHILDREN if watch else None
    return _watchable(Opcode.GET_CHILDREN_AND_STAT, path, replies.names_and_stat, kind)


def get_acl(path: str) -> Request[tuple[Acl, Stat]]:
    return Request(Opcode.GET_ACL, paths.check_internal(path), b"", replies.acl_and_stat)


def sync(path: str) -> Request[None]:
    """Makes a follower catch up with the leader before it answers the next read."""
    return Request(Opcode.SYNC, paths.check_internal(path), b"", replies.nothing)


def count_descendants(path: str) -> Request[int]:
    """Count a node's descendants. The server scans its whole tree for this."""
    return Request(Opcode.COUNT_DESCENDANTS, paths.check_internal(path), b"", replies.number)


def ephemerals(prefix: str) -> Request[list[str]]:
    """List this session's ephemeral nodes. Their paths include the chroot."""
    paths.check_internal(prefix + "0")  # A prefix may end anywhere, even in a slash.
    return Request(Opcode.GET_EPHEMERALS, prefix, b"", replies.names)


def quota_tops() -> Request[list[str]]:
    """The children of the real root that have a quota on or below them, whatever the chroot."""
    return Request(Opcode.GET_CHILDREN, None, _text(paths.QUOTAS) + b"\0", replies.names)


def of_size(size: int) -> Request[None]:
    """A harmless read of `size` bytes, header included: whether a very long name exists."""
    path = f"{paths.SYSTEM}/zkui-testing-the-request-limit".ljust(size - HEADER_SIZE - 5, "-")
    return Request(Opcode.EXISTS, None, _text(path) + b"\0", replies.nothing)


def who_am_i() -> Request[list[replies.AuthId]]:
    return Request(Opcode.WHO_AM_I, None, b"", replies.identities)


def create(
    path: str, data: bytes | None, acl: Acl, mode: Mode = Mode.PERSISTENT, ttl: int = 0
) -> Request[str]:
    """Create a node, and give its name. `ttl` is in milliseconds."""
    paths.check_internal(path + "0" if mode in _SEQUENTIAL else path)
    op, tail = Opcode.CREATE, write_buffer(data) + _acl(acl) + _pack_int(mode)
    if mode is Mode.CONTAINER:
        op = Opcode.CREATE_CONTAINER
    elif mode >= Mode.TTL:
        if not 0 < ttl <= LONGEST_TTL:
            raise Refused(f"A TTL is from 1 to {LONGEST_TTL} ms, not {ttl}.")
        op, tail = Opcode.CREATE_TTL, tail + long_struct.pack(ttl)
    return Request(op, path, tail, replies.created_name)


def set_data(path: str, data: bytes | None, version: int) -> Request[Stat]:
    tail = write_buffer(data) + _version(version)
    return Request(Opcode.SET_DATA, paths.check_internal(path), tail, replies.stat)


def set_acl(path: str, acl: Acl, aversion: int) -> Request[Stat]:
    """Set an ACL. The server does not allow this inside a `multi`."""
    return Request(
        Opcode.SET_ACL, paths.check_internal(path), _acl(acl) + _version(aversion), replies.stat
    )


def delete(path: str, version: int) -> Request[None]:
    return Request(Opcode.DELETE, paths.check_internal(path), _version(version), replies.nothing)


def check(path: str, version: int) -> Request[None]:
    """Check a node's version, inside a `multi` only."""
    return Request(Opcode.CHECK, paths.check_internal(path), _version(version), replies.nothing)


def multi(parts: Sequence[Request[Any]]) -> Request[list[str | Stat | None]]:
    """Creates, sets, deletes and checks that all happen, or none."""
    return Request(Opcode.MULTI, parts[0].path, b"", replies.multi, parts=parts)


def with_zxid(request: Request[T_co]) -> Request[tuple[int, T_co]]:
    """Also gives the reply's zxid: for a write, the czxid or mzxid that it left on its nodes."""
    return Request(
        request.op,
        request.path,
        request.tail,
        lambda reply: (long_struct.unpack_from(reply, 4)[0], request.read(reply)),
        parts=request.parts,
    )


def reconfig(joining: str, leaving: str, members: str, version: int) -> Request[replies.Value]:
    tail = b"".join(map(_text, (joining, leaving, members))) + long_struct.pack(version)
    return Request(Opcode.RECONFIG, None, tail, replies.value)


def add_watch(path: str, *, recursive: bool) -> Request[None]:
    return Request(
        Opcode.ADD_WATCH, paths.check_internal(path), _pack_int(recursive), replies.nothing
    )


def remove_watch(path: str, kind: WatchKind | None) -> Request[None]:
    """Remove a watch. No kind removes all: before 3.9, the only way for a persistent one."""
    return Request(
        Opcode.REMOVE_WATCHES, paths.check_internal(path), _pack_int(kind or 3), replies.nothing
    )


def restore_watches(
    zxid: int, data: Sequence[str], missing: Sequence[str], children: Sequence[str]
) -> Request[None]:
    """Sets watches on full paths, and fires those whose node has changed since `zxid`."""
    tail = long_struct.pack(zxid)
    for watched in (data, missing, children):
        tail += _pack_int(len(watched)) + b"".join(map(write_string, watched))
    return Request(Opcode.SET_WATCHES, None, tail, replies.nothing)


def auth(scheme: str, credential: str) -> Request[None]:
    if scheme == "digest" and ":" not in credential:
        # The server would take the whole of it as the user's name, and show it in ACLs.
        raise Refused("A digest credential has the form user:password.")
    tail = _pack_int(0) + _text(scheme, "login") + _text(credential, "login")
    return Request(Opcode.AUTH, None, tail, replies.nothing)


def close() -> Request[None]:
    return Request(Opcode.CLOSE, None, b"", replies.nothing)


def _text(text: str, subject: str = "request") -> bytes:
    try:
        return bytes(write_string(text))
    except UnicodeEncodeError:
        raise Refused(f"The {subject} holds bytes that are not UTF-8 text.") from None


def _version(version: int) -> bytes:
    if not -(2**31) <= version < 2**31:
        raise Refused(f"{version} is not a version: it does not fit in 32 bits.")
    return _pack_int(version)


@functools.lru_cache(maxsize=1024)
def _acl(acl: Acl) -> bytes:
    return encode_acl(acls.check_writable(acl))


def encode_acl(acl: Acl) -> bytes:
    return _pack_int(len(acl)) + b"".join(
        _pack_int(entry.permissions) + _text(entry.scheme, "ACL") + _text(entry.id, "ACL")
        for entry in acl
    )
