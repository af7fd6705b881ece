"""Those who hold or wait for a lock, and the rule that tells the two apart."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from zkui.znodes.node import Node


class LockKind(StrEnum):
    LOCK = "lock"
    READ_WRITE = "rw-lock"
    ELECTION = "election"
    SEMAPHORE = "semaphore"
    QUEUE = "queue"


class LockRole(StrEnum):
    HOLDER = "holder"
    LEADER = "leader"
    MAY_HOLD = "may hold"
    WAITING = "waiting"
    QUEUED = "queued"
    TAKEN = "taken"


class Sign(NamedTuple):
    """How a library names the nodes of one recipe."""

    pattern: str
    """Matches the whole name but for its counter."""
    library: str
    kind: LockKind
    access: str = ""
    """`read` or `write`, in a read-write lock."""
    sequential: bool = True
    by_name: bool = False
    """Whether the name holds a priority, which counts before the counter."""
    if_ephemeral: bool = False
    """Whether the name is so common that only an ephemeral node counts."""
    companion: Callable[[str], str | None] | None = None
    """Given the parent, where the rest of the recipe would be."""
    needs_companion: bool = False


class Ticket(NamedTuple):
    """What a name alone says. Tickets sort into the order of their turns."""

    priority: str
    sequence: int
    reads: bool
    name: str
    sign: Sign


@dataclass(slots=True)
class Contender:
    ticket: Ticket
    node: Node
    role: LockRole

    @property
    def session(self) -> int | None:
        return (self.node.stat and self.node.stat.ephemeral_owner) or None

    @property
    def holds(self) -> bool:
        return self.role in (LockRole.HOLDER, LockRole.LEADER, LockRole.TAKEN)


@dataclass(slots=True)
class Lock:
    """Or an election, a semaphore or a queue."""

    path: str
    kind: LockKind
    library: str
    contenders: list[Contender]
    unread: int = 0
    """How many more items a long queue has."""


def roles(tickets: Sequence[Ticket]) -> Iterator[LockRole]:
    """For tickets in order. A reader holds if no writer is ahead; anyone else, if no one is."""
    writer_ahead = False
    for position, ticket in enumerate(tickets):
        kind = ticket.sign.kind
        if kind is LockKind.QUEUE:
            yield LockRole.QUEUED
        elif kind is LockKind.SEMAPHORE or (ticket.reads and not writer_ahead):
            yield LockRole.HOLDER
        elif position == 0:
            yield LockRole.LEADER if kind is LockKind.ELECTION else LockRole.HOLDER
        else:
            yield LockRole.WAITING
        writer_ahead |= not ticket.reads
