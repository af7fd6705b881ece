"""Reads the server's replies. Each reader takes a whole reply, header included."""

import functools
import struct
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from kazoo.protocol.serialization import (
    int_struct,
    multiheader_struct,
    read_acl,
    read_buffer,
    read_string,
    reply_header_struct,
    stat_struct,
)

from zkui.errors import ZkuiError
from zkui.znodes import paths
from zkui.znodes.acl import OPEN, Acl, AclEntry
from zkui.znodes.stat import Stat

T = TypeVar("T")
Value = tuple[bytes | None, Stat]

BODY: int = reply_header_struct.size
SUCCESS = bytes(4)
ERROR_CODE = slice(BODY - 4, BODY)

_read_int = int_struct.unpack_from
_read_stat = stat_struct.unpack_from
_STAT_SIZE: int = stat_struct.size
_PART_HEADER_SIZE: int = multiheader_struct.size
_FAILED_PART = -1
_CREATE, _SET_DATA, _CREATE_WITH_STAT = 1, 5, (15, 19, 21)
_ROLLED_BACK = (0, -2)
# Each reader catches these itself: a decorator would cost a call for every node of a walk.
_MALFORMED = (struct.error, UnicodeDecodeError, IndexError)


class PartFailed(Exception):
    """One operation failed, and with it the whole `multi`."""

    def __init__(self, position: int, code: int) -> None:
        self.position, self.code = position, code


class BadReply(ZkuiError):
    def __init__(self) -> None:
        super().__init__(
            "The server's reply does not follow ZooKeeper's protocol. If this was a write, it "
            "may have happened. Is a proxy in between?"
        )


class AuthId(NamedTuple):
    scheme: str
    user: str


def error_code(reply: bytes) -> int:
    return int.from_bytes(reply[ERROR_CODE], signed=True)


def nothing(_: bytes) -> None:
    return None


def number(reply: bytes) -> int:
    try:
        return int(_read_int(reply, BODY)[0])
    except _MALFORMED:
        raise BadReply from None


def stat(reply: bytes) -> Stat:
    """The stat that ends a reply."""
    try:
        return tuple.__new__(Stat, _read_stat(reply, len(reply) - _STAT_SIZE))
    except _MALFORMED:
        raise BadReply from None


def value_at(reply: bytes, offset: int) -> tuple[Value, int]:
    try:
        data, offset = read_buffer(reply, offset)
        return (data, tuple.__new__(Stat, _read_stat(reply, offset))), offset + _STAT_SIZE
    except _MALFORMED:
        raise BadReply from None


def value(reply: bytes) -> Value:
    return value_at(reply, BODY)[0]


def names_at(reply: bytes, offset: int) -> tuple[list[str], int]:
    try:
        found: list[str] = []
        count = _read_int(reply, offset)[0]
        offset, size = offset + 4, len(reply)
        for _ in range(count):
            start = offset + 4
            offset = start + _read_int(reply, offset)[0]
            if not start <= offset <= size:
                raise BadReply
            found.append(reply[start:offset].decode())
        return found, offset
    except _MALFORMED:
        raise BadReply from None


def names(reply: bytes) -> list[str]:
    return names_at(reply, BODY)[0]


def names_and_stat(reply: bytes) -> tuple[list[str], Stat]:
    return names(reply), stat(reply)


def acl_and_stat(reply: bytes) -> tuple[Acl, Stat]:
    return _acl(reply[BODY:-_STAT_SIZE]), stat(reply)


@functools.lru_cache(maxsize=1024)
def _acl(encoded: bytes) -> Acl:
    """Cached, since a tree of any size has few distinct ACLs."""
    try:
        entries, offset = [], 4
        for _ in range(_read_int(encoded)[0]):
            entry, offset = read_acl(encoded, offset)
            entries.append(AclEntry(entry.id.scheme or "", entry.id.id or "", entry.perms))
        # ClickHouse Keeper stores the open ACL as an empty list.
        return tuple(entries) or OPEN
    except _MALFORMED:
        raise BadReply from None


def created_name(reply: bytes) -> str:
    """The new node's name, which unlike its path has no chroot in it."""
    try:
        return paths.name(read_string(reply, BODY)[0] or "")
    except _MALFORMED:
        raise BadReply from None


def identities(reply: bytes) -> list[AuthId]:
    try:
        found, offset = [], BODY + 4
        for _ in range(number(reply)):
            scheme, offset = read_string(reply, offset)
            user, offset = read_string(reply, offset)
            found.append(AuthId(scheme or "", user or ""))
        return found
    except _MALFORMED:
        raise BadReply from None


def multi(reply: bytes) -> list[str | Stat | None]:
    """For each operation: a create's name, a set's stat, or None."""
    try:
        results: list[str | Stat | None] = []
        offset = BODY
        while True:
            kind, done, _ = multiheader_struct.unpack_from(reply, offset)
            offset += _PART_HEADER_SIZE
            if done:
                return results
            result: str | Stat | None = None
            if kind == _FAILED_PART:
                code = _read_int(reply, offset)[0]
                if code not in _ROLLED_BACK:
                    raise PartFailed(len(results), code)
                offset += 4
            elif kind == _SET_DATA:
                result = Stat._make(_read_stat(reply, offset))
                offset += _STAT_SIZE
            elif kind == _CREATE or kind in _CREATE_WITH_STAT:
                path, offset = read_string(reply, offset)
                result = paths.name(path or "")
                offset += 0 if kind == _CREATE else _STAT_SIZE
            results.append(result)
    except _MALFORMED:
        raise BadReply from None


def multi_read(
    reply: bytes, count: int, read_at: Callable[[bytes, int], tuple[T, int]]
) -> list[T | int]:
    """For each read: its result, or its error code."""
    try:
        results: list[T | int] = []
        offset = BODY
        for _ in range(count):
            start = offset + _PART_HEADER_SIZE
            if reply[offset] == 0xFF:
                results.append(_read_int(reply, start)[0])
                offset = start + 4
            elif reply[start - 4] == 0xFF:
                # Keeper gives the error code in the part's header alone.
                results.append(_read_int(reply, start - 4)[0])
                offset = start
            else:
                result, offset = read_at(reply, start)
                results.append(result)
        return results
    except _MALFORMED:
        raise BadReply from None
