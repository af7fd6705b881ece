"""The transactions of a log, from ZooKeeper 3.4 to 3.9, and how one is read."""

import struct
from enum import IntEnum
from typing import NamedTuple

from zkui.sources.datadir.records import INT, RecordReader
from zkui.znodes.acl import Acl

_HEADER = struct.Struct(">qiqqi")
_DIGEST = struct.Struct(">iq")
DIGEST_SIZE = _DIGEST.size
DIGEST_VERSION = 2


class Op(IntEnum):
    """A transaction's type, by its number in the log."""

    CLOSE_SESSION = -11
    CREATE_SESSION = -10
    ERROR = -1
    CREATE = 1
    DELETE = 2
    SET_DATA = 5
    SET_ACL = 7
    CHECK = 13
    MULTI = 14
    CREATE2 = 15
    """A create whose client asked for the stat. Its step is a CREATE."""
    RECONFIG = 16
    CREATE_CONTAINER = 19
    DELETE_CONTAINER = 20
    """The server's own delete of an empty container or an expired TTL node."""
    CREATE_TTL = 21


CREATES = (Op.CREATE, Op.CREATE_CONTAINER, Op.CREATE_TTL)
DELETES = (Op.DELETE, Op.DELETE_CONTAINER)
SETS = (Op.SET_DATA, Op.RECONFIG)


class StepFields(NamedTuple):
    """What follows the path in a transaction on one node."""

    has_data: bool
    has_acl: bool
    tail: struct.Struct = struct.Struct("")
    tail_fields: tuple[str, ...] = ()


_CREATE = StepFields(True, True, struct.Struct(">?i"), ("is_ephemeral", "parent_counter"))
LAYOUTS = {
    Op.CREATE: _CREATE,
    Op.CREATE2: _CREATE,
    Op.CREATE_CONTAINER: StepFields(True, True, INT, ("parent_counter",)),
    Op.CREATE_TTL: StepFields(True, True, struct.Struct(">iq"), ("parent_counter", "ttl")),
    Op.DELETE: StepFields(False, False),
    Op.DELETE_CONTAINER: StepFields(False, False),
    Op.SET_DATA: StepFields(True, False, INT, ("version",)),
    Op.RECONFIG: StepFields(True, False, INT, ("version",)),
    Op.SET_ACL: StepFields(False, True, INT, ("version",)),
    Op.CHECK: StepFields(False, False, INT, ("version",)),
}


class Step(NamedTuple):
    """One write to one node."""

    op: Op
    path: str
    data: bytes | None = None
    acl: Acl | None = None
    version: int = 0
    """The node's new data version; for SET_ACL, its new ACL version."""
    parent_counter: int = 0
    """The parent's sequence counter after a create."""
    is_ephemeral: bool = False
    ttl: int = 0
    """In milliseconds."""


class Transaction(NamedTuple):
    zxid: int
    time: int
    """Milliseconds since 1970, on the leader's clock."""
    session: int
    cxid: int
    op: Op
    steps: tuple[Step, ...] = ()
    """Its writes, in order. A failed transaction has none, and a check is not one."""
    error: int = 0
    """The code of a failed request or multi."""
    timeout: int = 0
    """Of a new session, in milliseconds."""
    digest: int | None = None
    """Of the whole tree afterwards, from 3.6."""
    lists_ephemerals: bool = False
    """Whether this closes a session and names its ephemerals, as from 3.6. They go either way."""


def read_step(reader: RecordReader, op: Op) -> Step:
    layout = LAYOUTS[op]
    path = reader.string()
    data = reader.buffer() if layout.has_data else None
    acl = reader.acl() if layout.has_acl else None
    tail = dict(zip(layout.tail_fields, reader.unpack(layout.tail), strict=True))
    return Step(Op.CREATE if op is Op.CREATE2 else op, path, data, acl, **tail)


def read_transaction(reader: RecordReader) -> Transaction:
    """Read a record's body, which the index has found to be well formed."""
    session, cxid, zxid, time, number = reader.unpack(_HEADER)
    op = Op(number)
    steps: list[Step] = []
    error = timeout = 0
    lists_ephemerals = False
    if op is Op.ERROR:
        error = reader.int32()
    elif op is Op.CREATE_SESSION:
        timeout = reader.int32()
    elif op is Op.CLOSE_SESSION:
        lists_ephemerals = _has_list(reader)
        if lists_ephemerals:
            steps = [Step(Op.DELETE, reader.string()) for _ in range(reader.count(4))]
    elif op is Op.MULTI:
        steps, error = _read_multi(reader)
    else:
        steps = [read_step(reader, op)]
    writes = tuple(step for step in steps if step.op is not Op.CHECK)
    digest = _read_digest(reader)
    return Transaction(
        zxid, time, session, cxid, op, writes, error, timeout, digest, lists_ephemerals
    )


def _has_list(reader: RecordReader) -> bool:
    """Whether a close lists paths. With `closeSessionTxn` off it may hold a digest alone."""
    if reader.remaining != DIGEST_SIZE:
        return reader.remaining > 0
    count = reader.int32()
    reader.position -= INT.size
    return count < DIGEST_VERSION


def _read_multi(reader: RecordReader) -> tuple[list[Step], int]:
    parts = []
    for _ in range(reader.count(8)):
        number, size = reader.int32(), reader.int32()
        parts.append((number, reader.position))
        reader.position += size
    end = reader.position
    steps: list[Step] = []
    error = 0
    failures = [part for part in parts if part[0] == Op.ERROR]
    for number, reader.position in failures or parts:
        if failures:
            error = error or reader.int32()
        else:
            steps.append(read_step(reader, Op(number)))
    reader.position = end
    return steps, error


def _read_digest(reader: RecordReader) -> int | None:
    if reader.remaining < DIGEST_SIZE:
        return None
    version, digest = reader.unpack(_DIGEST)
    return int(digest) if version == DIGEST_VERSION else None
