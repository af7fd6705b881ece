"""Adds up the changes of some journal entries into one net effect for each node."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.requests import ANY_VERSION
from zkui.writes.plan import Action, Change
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.entries import Entry
from zkui.writes.undo.journal import open_journal
from zkui.znodes import access
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl


@dataclass(slots=True)
class Effect:
    """All that the entries did to one path."""

    change: Change
    """`old_data` and `old_acl` are from before the entries, `data` and `acl` from after them."""
    existed: bool
    first_zxid: int | None
    """The zxid of the first write, if it was answered."""
    entry: Entry
    """The last entry that wrote the path."""
    exists: bool = True
    wrote_data: bool = False
    zxid: int | None = None
    """The zxid of the last write of data. None if that write may never have arrived."""
    earlier: tuple[bytes | None, int | None] | None = None
    """The data and zxid of the write before an unanswered one, in case that never arrived."""
    earlier_acl: Acl | None = None
    """The ACL from before the last write of one, if that write may never have arrived."""
    czxid: int | None = None
    """The czxid of the node that was written last, if it is on record."""
    last_zxid: int | None = None
    """The zxid of the last write of any kind, if it was answered."""
    overwritten: bool = False
    """Whether someone else wrote the node between two of the entries."""

    @property
    def in_doubt(self) -> bool:
        return self.first_zxid is None

    def add(self, later: Change, zxid: int | None) -> None:
        """Takes in the next change to the path. `zxid` is None if it was never answered."""
        net = self.change
        net.reversible &= later.reversible
        if later.action is Action.DELETE and not self.exists:
            # An application made the node again, and it was deleted once more.
            net.old_data, net.old_acl = later.old_data, later.old_acl
        if later.action is not Action.SET_ACL:
            self.earlier = (net.data, self.zxid) if self.wrote_data and zxid is None else None
            net.old_data = net.old_data if self.wrote_data else later.old_data
            net.data = later.data
            self.wrote_data, self.zxid = True, zxid
        if later.action is not Action.SET_DATA:
            self.earlier_acl = later.old_acl if zxid is None else None
            net.old_acl = net.old_acl or later.old_acl
            net.acl, net.aversion = later.acl, later.aversion
        if later.action is Action.DELETE:
            counted = net.number if net.action is Action.DELETE else 0
            net.number, net.mode = max(counted, later.number), later.mode
            net.state_version = max(net.state_version, later.state_version)
        if later.action is Action.CREATE:
            self.czxid = zxid
        elif later.czxid is not None:
            self.czxid = later.czxid
        self.exists, self.last_zxid = later.action is not Action.DELETE, zxid

    def leads_to(self, later: Change, undos: ChangesByUndo) -> bool:
        """Whether a later entry found the node as the earlier ones left it."""
        net, creates = self.change, later.action is Action.CREATE
        if self.last_zxid is None or not later.reversible:
            return True
        if creates or not self.exists:
            return creates != self.exists
        if later.czxid and self.czxid and later.czxid != self.czxid:
            originals = {undos.original(net.path, each) for each in (later.czxid, self.czxid)}
            if len(originals) > 1:
                return False
        if self.wrote_data and later.action is not Action.SET_ACL and later.old_data != net.data:
            return False
        if not self.wrote_data and later.action is not Action.SET_ACL:
            # A value that was written under a lock must not come back without the lock.
            locked = net.acl and net.old_acl and adds_readers(net.acl, net.old_acl)
            if locked and was_set_between(net, later):
                return False
        # The server rewrites `auth` entries.
        if not net.acl or not later.old_acl or any(entry.scheme == "auth" for entry in net.acl):
            return True
        return acls.same(net.acl, later.old_acl)


@dataclass
class Effects:
    of: dict[str, Effect] = field(default_factory=dict)
    last_zxid: int = 0
    in_doubt: bool = False
    """Whether any write went unanswered."""
    unnamed: list[str] = field(default_factory=list)
    """Where sequential nodes may have been made whose names never came back."""


def adds_readers(now: Acl, then: Acl) -> bool:
    """Whether replacing the ACL `now` with `then` may let someone new read the node."""
    return not access.is_within(then, now, acls.READ)


def was_set_between(earlier: Change, later: Change) -> bool:
    """Whether the two found the node at different data versions, as far as those are on record."""
    return earlier.version != later.version and ANY_VERSION not in (earlier.version, later.version)


def recorded_changes(entries: Iterable[Entry]) -> Iterator[Change]:
    for entry in entries:
        for _, changes in open_journal().batches(entry.id):
            yield from changes


def effects_of(
    client: Client, entries: Iterable[Entry], undos: ChangesByUndo, *, answered: bool = False
) -> Effects:
    """The net effects of the entries, given oldest first. `answered` omits unanswered writes."""
    effects, journal, keeps_null = Effects(), open_journal(), client.supports(Capability.NULL_DATA)
    for entry in entries:
        for zxid, changes in journal.batches(entry.id):
            effects.last_zxid = max(effects.last_zxid, zxid or 0)
            effects.in_doubt |= zxid is None
            for change in () if answered and zxid is None else changes:
                if not keeps_null:
                    change.data, change.old_data = change.data or b"", change.old_data or b""
                if zxid is None and change.mode.is_sequential:
                    effects.unnamed.append(change.path)
                else:
                    _add(effects, entry, change, zxid, undos)
    return effects


def _add(
    effects: Effects, entry: Entry, change: Change, zxid: int | None, undos: ChangesByUndo
) -> None:
    effect = effects.of.get(change.path)
    if effect is None or _never_created(effect, change):
        effect = Effect(change, change.action is not Action.CREATE, zxid, entry)
        effects.of[change.path] = effect
    elif effect.entry is not entry:
        effect.overwritten |= not effect.leads_to(change, undos)
        effect.entry = entry
    effect.add(change, zxid)


def _never_created(effect: Effect, later: Change) -> bool:
    """Whether an unanswered create met a node that was there before it."""
    doubtful = effect.in_doubt and not effect.existed
    return doubtful and later.czxid is not None and later.czxid <= effect.change.sent_after
