"""A change of one node, as a transaction log tells it, and a filter for such changes."""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import NamedTuple

from zkui.znodes.acl import Acl


class ChangeKind(StrEnum):
    CREATE = "create"
    SET = "set"
    SET_ACL = "setAcl"
    RECONFIG = "reconfig"
    DELETE = "delete"
    EXPIRE = "expire"
    """The server removed an empty container, or a node whose TTL had run out."""
    SESSION_END = "sessionEnd"
    """An ephemeral went with its session."""


DELETIONS = frozenset({ChangeKind.DELETE, ChangeKind.EXPIRE, ChangeKind.SESSION_END})


class NodeState(NamedTuple):
    """What is known of a node before or after a change.

    A set tells only the data, and a setAcl only the ACL. A create and a delete tell both.
    """

    data: bytes | None = None
    is_data_known: bool = False
    acl: Acl | None = None
    version: int | None = None
    """Of the data."""


class NodeChange(NamedTuple):
    zxid: int
    time: int
    """Milliseconds since 1970, by the leader's clock."""
    session: int
    """0 for the server itself."""
    kind: ChangeKind
    path: str
    old: NodeState | None
    """None for a create."""
    new: NodeState | None
    """None for a deletion."""
    node_type: str = ""
    """Of a create: ephemeral, container or ttl. Empty for a persistent node."""
    ttl: int | None = None
    is_in_multi: bool = False


class ChangeFilter(NamedTuple):
    since: int | None = None
    until: int | None = None
    """Both are zxids, and both are included."""
    sessions: Collection[int] = ()
    kinds: Collection[ChangeKind] = ()
    recursive: bool = True
    matches: Callable[[NodeChange], bool] | None = None
    """A further test. It is slow, since each change has to be read for it."""


class MissingPart(NamedTuple):
    """A place in the logs where transactions are, or may be, missing."""

    position: int
    """The index of the first transaction after it."""
    after: int | None
    before: int | None
    """The zxids on either side. None at the logs' start or end."""
    damage: str | None = None
    """The file, the offset and the cause. None for a gap."""
