"""What a data directory knows about a node, and a server tells no client."""

from typing import NamedTuple, Protocol, runtime_checkable

from zkui.znodes.node import NodeKind


class NodeNotes(NamedTuple):
    kind: NodeKind = NodeKind.PLAIN
    ttl: int = 0
    is_absent: bool = False
    """Whether it has a row though it does not exist at this moment."""
    deleted_at: int | None = None
    """When an absent node was deleted, in milliseconds. None if no log says so."""
    has_absent_children: bool = False
    owner_began: int | None = None
    owner_ended: int | None = None
    """When an ephemeral's session began and ended, in milliseconds, where a log says so."""


@runtime_checkable
class SourceWithNotes(Protocol):
    def notes(self, path: str) -> NodeNotes: ...
