"""The cells and notes that the reports of locks, services and properties share."""

from collections.abc import Collection
from typing import NamedTuple

from zkui.applications.scan import Scan
from zkui.ensemble.sessions import SessionDirectory
from zkui.znodes import units
from zkui.znodes.node import Node
from zkui.znodes.stat import NO_ZXID, hex_id
from zkui.znodes.text_spans import Span

LONGEST_CELL = 200


class NodeOwner(NamedTuple):
    """The session that owns a node, and when it was created. A file records neither."""

    session: str | None = None
    address: str | None = None
    created: int | None = None
    seconds: int | None = None
    readable: bool = True

    @classmethod
    def of(cls, node: Node, scan: Scan, sessions: SessionDirectory) -> "NodeOwner":
        if not node.stat:
            return cls(readable=False)
        if node.stat.czxid == NO_ZXID:
            return cls()
        created, seconds = node.stat.ctime, scan.seconds_since(node.stat.ctime)
        if owner := node.stat.ephemeral_owner:
            return cls(hex_id(owner), sessions.address_of(owner), created, seconds)
        return cls(created=created, seconds=seconds)

    def cells(self) -> list[str | Span]:
        """The owner and the age."""
        if (seconds := self.seconds) is None:
            return ["-" if self.readable else ("unreadable", "bad"), ""]
        return [self.address or (self.session or "persistent", "muted"), units.span(seconds)]

    def sentence(self) -> Span:
        if not self.readable:
            return "It is unreadable with this identity.", "bad"
        if self.created is None:
            return "A file holds no owners or times.", "muted"
        owner = f"session {self.session}" if self.session else "no session: it is persistent"
        where = f" at {self.address}" if self.address else ""
        return f"Created {units.moment(self.created)}, owned by {owner}{where}", "muted"


def cell(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"


def unreadable_note(unreadable: Collection[str]) -> list[str]:
    if not unreadable:
        return []
    more = f" and {len(unreadable) - 1:,} more" if len(unreadable) > 1 else ""
    return [f"Unreadable with this identity: {min(unreadable)}{more}."]


def address_note(owners: Collection[NodeOwner]) -> list[str]:
    if any(owner.address for owner in owners) or not any(o.session for o in owners):
        return []
    return ["Sessions show as addresses where the server allows the four-letter word `cons`."]
