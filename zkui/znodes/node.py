"""A node as a walk or a file gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat


class Presence(StrEnum):
    """Whether a node exists, and how much is known of it."""

    PERSISTENT = "persistent"
    EPHEMERAL = "ephemeral"
    IMPLIED = "implied"
    """A parent that a file does not describe. It is created empty, and left alone if it exists."""
    MISSING = "missing"
    """Asked for by its path, and not there."""
    UNREADABLE = "unreadable"
    """Nothing is known of it or of what is below it."""
    EXCLUDED = "excluded"
    """Outside the scope, with all that is below it."""


class NodeKind(StrEnum):
    """Whether the server removes a node that no session owns. No client can read this."""

    PLAIN = "plain"
    """It does not, or the source cannot tell."""
    CONTAINER = "container"
    TTL = "ttl"


@dataclass(slots=True)
class Node:
    path: str
    data: bytes | None = None
    acl: Acl | None = None
    """None where it was not read, or the file has none."""
    presence: Presence = Presence.PERSISTENT
    sequence: int = 0
    """The number that the next sequential child gets. A file may leave out what children imply."""
    stat: Stat | None = None
    children: Sequence[str] = ()
    """Sorted. Like the stat, known only from a server."""
    version: int = 0
    """The data version, where an application uses it as state."""
    kind: NodeKind = NodeKind.PLAIN
    ttl: int = 0
    """In milliseconds, for a TTL node."""


_CONTAINER_OWNER = -(2**63)
_TTL_OWNER = -(2**56)
_TTL_BITS = 2**40 - 1


def kind_of_owner(owner: int) -> tuple[NodeKind, int]:
    """The kind and the TTL that a server keeps in a node's stored `ephemeralOwner`."""
    if owner == _CONTAINER_OWNER:
        return NodeKind.CONTAINER, 0
    if owner & ~_TTL_BITS == _TTL_OWNER:
        return NodeKind.TTL, owner & _TTL_BITS
    return NodeKind.PLAIN, 0


def owner_of_kind(kind: NodeKind, ttl: int) -> int:
    """The `ephemeralOwner` that a server stores for a node of this kind."""
    if kind is NodeKind.PLAIN:
        return 0
    return _CONTAINER_OWNER if kind is NodeKind.CONTAINER else _TTL_OWNER | ttl


def tree_order(path: str) -> str:
    """A sort key that puts a node's descendants straight after it."""
    return path.replace("/", "\0")


def version_is_state(whole_path: str, data: bytes | None) -> bool:
    """Whether a known application reads the node's data version.

    Kafka takes each new broker id from it. ClickHouse compares that of a table's `metadata` with
    the one that each replica has noted.
    """
    if whole_path.endswith("/metadata"):
        return (data or b"").startswith(b"metadata format version: ")
    return whole_path.endswith("/brokers/seqid")
