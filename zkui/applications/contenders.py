"""Locks, the clients that hold or wait for them, and the rule that says who holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from zkui.applications.scan import text_of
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


class NamePattern(NamedTuple):
    """How a library names the nodes of one recipe."""

    regex: str
    """Matches the whole name but for its counter."""
    library: str
    kind: LockKind
    access: str = ""
    """`read` or `write`, in a read-write lock."""
    sequential: bool = True
    has_priority: bool = False
    """Whether the name holds a priority, which sorts before the counter."""
    only_if_ephemeral: bool = False
    """Whether the name is so common that only an ephemeral node counts."""
    companion: Callable[[str], str | None] | None = None
    """For a recipe that uses two parent nodes: gives the path of one from that of the other."""
    needs_companion: bool = False


class LockName(NamedTuple):
    """A contender's node name, parsed. These sort into the order in which the lock is granted."""

    priority: str
    sequence: int
    reads: bool
    name: str
    pattern: NamePattern


@dataclass(slots=True)
class Contender:
    lock_name: LockName
    node: Node
    role: LockRole
    label: str | None = None
    """Who it is, where its system knows better than to show the node's data."""

    @property
    def identifier(self) -> str:
        return self.label or text_of(self.node)

    @property
    def session(self) -> int | None:
        return (self.node.stat and self.node.stat.ephemeral_owner) or None

    @property
    def holds(self) -> bool:
        return self.role in (LockRole.HOLDER, LockRole.LEADER, LockRole.TAKEN)


@dataclass(slots=True)
class Lock:
    """A lock, an election, a semaphore or a queue, with its contenders."""

    path: str
    kind: LockKind
    library: str
    contenders: list[Contender]
    unread: int = 0
    """How many more items a long queue has."""


def roles(lock_names: Sequence[LockName]) -> Iterator[LockRole]:
    """The role of each sorted name. A reader holds if no writer is ahead; others must be first."""
    writer_ahead = False
    for position, lock_name in enumerate(lock_names):
        kind = lock_name.pattern.kind
        if kind is LockKind.QUEUE:
            yield LockRole.QUEUED
        elif kind is LockKind.SEMAPHORE or (lock_name.reads and not writer_ahead):
            yield LockRole.HOLDER
        elif position == 0:
            yield LockRole.LEADER if kind is LockKind.ELECTION else LockRole.HOLDER
        else:
            yield LockRole.WAITING
        writer_ahead |= not lock_name.reads
