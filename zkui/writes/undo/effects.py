"""What the journal says that an entry did to each node, and what undo has done since."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from zkui.writes.plan import Action, Change
from zkui.writes.undo.journal import Entry, open_journal


@dataclass(slots=True)
class Effect:
    """All that an entry did to one path."""

    change: Change
    """`old_data` and `old_acl` are from before the entry, `data` and `acl` from after it."""
    existed: bool
    in_doubt: bool
    """Whether its first write went unanswered."""
    exists: bool = True
    wrote_data: bool = False
    zxid: int | None = None
    """Of the last write of data. None if it may never have arrived."""
    earlier: tuple[bytes | None, int | None] | None = None
    """The data and zxid of the write before that one, which stands if it did not."""

    def add(self, later: Change, zxid: int | None) -> None:
        net = self.change
        net.reversible &= later.reversible
        if later.action is not Action.SET_ACL:
            self.earlier = (net.data, self.zxid) if self.wrote_data and zxid is None else None
            net.old_data = net.old_data if self.wrote_data else later.old_data
            net.data = later.data
            self.wrote_data, self.zxid = True, zxid
        if later.action is not Action.SET_DATA:
            net.old_acl = net.old_acl or later.old_acl
            net.acl = later.acl
        if later.action in (Action.SET_ACL, Action.DELETE):
            net.aversion, net.number = later.aversion, later.number
        self.exists = later.action is not Action.DELETE


@dataclass
class Effects:
    of: dict[str, Effect] = field(default_factory=dict)
    last_zxid: int = 0
    unnamed: list[str] = field(default_factory=list)
    """Where sequential nodes may have been made whose names never came back."""


class Undos(NamedTuple):
    """The later writes that leave a node as an entry left it: undos, and what they took back."""

    zxids: set[int]
    unanswered: set[str]
    """The paths of those that have no zxid."""
    set_acls: set[str]
    """Where earlier tries to undo this very entry changed an ACL."""

    def include(self, path: str, zxid: int) -> bool:
        return zxid in self.zxids or path in self.unanswered


def recorded_changes(entry: Entry) -> Iterator[Change]:
    for _, changes in open_journal().batches(entry.id):
        yield from changes


def effects_of(entries: Iterable[Entry]) -> Effects:
    """Of these together, given oldest first."""
    effects = Effects()
    for entry in entries:
        for zxid, changes in open_journal().batches(entry.id):
            effects.last_zxid = max(effects.last_zxid, zxid or 0)
            for change in changes:
                if zxid is None and change.mode.is_sequential:
                    effects.unnamed.append(change.path)
                    continue
                if change.path not in effects.of:
                    existed = change.action is not Action.CREATE
                    effects.of[change.path] = Effect(change, existed, in_doubt=zxid is None)
                effects.of[change.path].add(change, zxid)
    return effects


def undos_since(entry: Entry) -> Undos:
    journal = open_journal()
    zxids, unanswered = journal.reverting_writes(after=entry.id)
    set_acls = {
        change.path
        for attempt in journal.attempts_to_undo(entry.id)
        for _, changes in journal.batches(attempt)
        for change in changes
        if change.action is Action.SET_ACL
    }
    return Undos(zxids, {change.path for change in unanswered}, set_acls)
