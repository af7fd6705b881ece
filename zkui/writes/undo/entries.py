"""The values that the journal holds: entries, runs and fingerprints."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from zkui.writes.plan import Action, Change


class KnownNode(NamedTuple):
    """A node whose creation zxid and time identify the ensemble that holds it."""

    path: str
    czxid: int
    ctime: int


class Fingerprint(NamedTuple):
    """The facts by which an undo recognises the ensemble that an entry was made on."""

    session: int
    """The id of the session that wrote, or 0 in an entry from a version 1 journal."""
    nodes: tuple[KnownNode, ...]


class EntryState(StrEnum):
    INCOMPLETE = "incomplete"
    DONE = "done"
    UNDONE = "undone"
    PARTLY_UNDONE = "part undone"
    """Only a run can be in this state."""


class Entry(NamedTuple):
    """What one command, or one line of a script, changed."""

    id: int
    time: float
    description: str
    counts: Counter[Action]
    state: EntryState
    reverts: int | None
    """For an undo, the newest of the entries that it reverts."""
    fingerprint: Fingerprint
    run: int


class Run(NamedTuple):
    """The entries of one script, or the one entry of any other command."""

    last: Entry
    time: float
    """When it began."""
    description: str
    entries: int
    counts: Counter[Action]
    state: EntryState

    @classmethod
    def of(cls, entry: Entry) -> "Run":
        return cls(entry, entry.time, entry.description, 1, entry.counts, entry.state)


@dataclass(slots=True)
class Restore(Change):
    """A create that brings a deleted node back."""

    deleted_czxid: int | None = None
    """The journal keeps it as the change's `czxid`, which links the new node to the old one."""
