"""What the views of locks, services and properties have in common."""

import time
from collections.abc import Collection
from typing import NamedTuple

from zkui.ensemble.sessions import SessionDirectory
from zkui.znodes import units
from zkui.znodes.node import Node
from zkui.znodes.stat import hex_id
from zkui.znodes.styled import Span

LONGEST_CELL = 200


class NodeOwner(NamedTuple):
    """Who made a node, and when."""

    session: str | None = None
    address: str | None = None
    created: int | None = None

    @classmethod
    def of(cls, node: Node, sessions: SessionDirectory) -> "NodeOwner":
        if not node.stat:
            return cls()
        if owner := node.stat.ephemeral_owner:
            return cls(hex_id(owner), sessions.address_of(owner), node.stat.ctime)
        return cls(created=node.stat.ctime)

    @property
    def seconds(self) -> int | None:
        return None if self.created is None else max(int(time.time() - self.created / 1000), 0)

    def cells(self) -> list[str | Span]:
        """The owner and the age."""
        if (seconds := self.seconds) is None:
            return [("unreadable", "bad"), ""]
        return [self.address or (self.session or "persistent", "muted"), units.span(seconds)]

    def sentence(self) -> Span:
        if self.created is None:
            return "It is unreadable with this identity.", "bad"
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


def address_note(origins: Collection[NodeOwner]) -> list[str]:
    if any(origin.address for origin in origins) or not any(o.session for o in origins):
        return []
    return ["Sessions show as addresses where 4lw.commands.whitelist allows `cons`."]
