"""Compares what an entry did with what is there now, and plans the changes that revert it.

The entry may have stopped after any of its requests, and so may each earlier try to undo it.
"""

from collections import Counter

from zkui.connections.client import Client
from zkui.connections.identity import Identity
from zkui.connections.requests import Mode
from zkui.writes import counters, node_kinds
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.effects import Effect
from zkui.writes.undo.entries import Restore
from zkui.writes.undo.node_identity import is_same_node, shows_earlier_value, shows_later_value
from zkui.writes.undo.temporary_acls import TemporaryAcls, is_temporary
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence, tree_order
from zkui.znodes.stat import Stat

_EPHEMERAL = (Mode.EPHEMERAL, Mode.EPHEMERAL_SEQUENTIAL)
_UNCONFIRMED = (
    "may be someone else's, since the reply to its create was lost (`undo --delete-unconfirmed` "
    "deletes it all the same)"
)


class Reversal:
    """Takes each affected node in tree order, and adds the changes that revert it to the plan.

    `request` has the effects of an unanswered request that the entry shared with others.
    `answered` has those of several entries as they are if no unanswered write arrived.
    `expiring` has the original create of each deleted node that was a container or a TTL node.
    """

    def __init__(
        self,
        client: Client,
        plan: Plan,
        effects: dict[str, Effect],
        undos: ChangesByUndo,
        *,
        request: dict[str, Effect],
        answered: dict[str, Effect],
        fallback_acl: Acl | None,
        expiring: dict[str, Change],
    ) -> None:
        self._expiring = expiring
        self._plan, self._effects, self._request, self._undos = plan, effects, request, undos
        self._fallback_acl, self._identity = fallback_acl, Identity(client)
        self._answered, self._session = answered, client.session_id
        self._temporary = TemporaryAcls(self._identity)
        either = [*effects.items(), *answered.items()]
        self._parents = {paths.parent(p) for p, e in either if e.existed != e.exists}
        self.conflicts: list[tuple[str, str]] = []
        self.lost_parents: set[str] = set()
        self._deletes: list[tuple[Change, int]] = []
        self._unanswered: list[Change] = []
        """The deletes of nodes whose creates were never answered."""
        self._nodes_written_by: Counter[int] = Counter()
        """By zxid."""
        self._absent: set[str] = set()
        self._remade: set[str] = set()
        """The parents that an undo has restored, whose counters began again."""
        self._wanted_counters: dict[str, int] = {}
        self._counters: Counter[str] = Counter()
        self._ephemerals = 0

    def paths_to_read(self) -> list[str]:
        return sorted(self._effects.keys() | self._parents, key=tree_order)

    def add_node(self, node: Node) -> None:
        path, stat, effect = node.path, node.stat, self._effects.pop(node.path, None)
        is_parent = path in self._parents
        if node.acl:
            self._temporary.add_node(
                node, is_parent, opened=self._was_opened(node, node.acl, effect)
            )
        if stat and (is_parent or (effect and effect.change.number)):
            self._counters[path] = stat.next_sequence
            if self._undos.restored(node):
                self._remade.add(path)
        if is_parent and node.presence is Presence.MISSING:
            self._absent.add(path)
        if stat and effect and effect.in_doubt:
            self._nodes_written_by[stat.mzxid] += 1
        if effect and (conflict := self._revert(effect, node)):
            answered = self._answered.get(path)
            if not answered or self._revert(answered, node):
                self.conflicts.append((path, conflict))

    def finish(self, *, delete_unconfirmed: bool) -> None:
        plan = self._plan
        unconfirmed = set() if delete_unconfirmed else self._unconfirmed()
        self._advance_counters()
        deleted_below: Counter[str] = Counter()
        for change, children in reversed(self._deletes):
            if deleted_below.pop(change.path, 0) < children:
                self.conflicts.append((change.path, "has children that must stay"))
            elif change.path in unconfirmed:
                self.conflicts.append((change.path, _UNCONFIRMED))
            else:
                plan.changes.append(change)
                deleted_below[paths.parent(change.path)] += 1
        self._temporary.add_to(plan)
        if self._ephemerals:
            count = units.count(self._ephemerals, "ephemeral node")
            plan.notes.append(f"Not restored, since only their sessions can: {count}.")

    def _unconfirmed(self) -> set[str]:
        """The nodes that match an unanswered create, with nothing else to show that it made them.

        A server does not record who made a node. It counts as zkui's own if it is this session's
        ephemeral, lies in a node that the entries made, or shares its transaction with another of
        their unanswered writes.
        """
        made = {change.path for change, _ in self._deletes}
        return {
            change.path
            for change in self._unanswered
            if change.mode not in _EPHEMERAL
            and paths.parent(change.path) not in made
            and self._nodes_written_by[change.czxid or 0] < 2
        }

    def _revert(self, effect: Effect, node: Node) -> str | None:
        """Plans the changes that revert the node, or returns the conflict that prevents it."""
        change, changes, shared = effect.change, self._plan.changes, self._request.get(node.path)
        if node.presence is Presence.UNREADABLE:
            return "is unreadable"
        if self._is_as_before(effect, node) or (shared and self._is_as_before(shared, node)):
            self._plan.unchanged += 1
            self._note_counters(effect)
            if node.stat and not effect.exists and self._is_restored(effect, node):
                self._raise_version(change, node.stat.version, node.stat.czxid)
        elif not change.reversible:
            return "was unreadable when it was changed"
        elif effect.overwritten:
            return "was changed by someone else in between"
        elif node.stat is None:
            if effect.exists:
                return "has been deleted since"
            self._restore(effect)
        elif not effect.exists:
            if not (effect.existed and self._is_restored(effect, node)):
                return "has been created again"
            self._note_counters(effect)
            # The largest values are created empty, and then set.
            if node.data != b"" or node.stat.version:
                return "has been changed since it was restored"
            changes.append(Change.of(Action.SET_DATA, node, change.old_data))
            self._raise_version(change, 1, node.stat.czxid)
        elif not is_same_node(effect, node, self._undos):
            return "has been deleted and created again"
        elif not self._is_as_left(effect, node):
            return "has been changed since"
        elif shows_later_value(effect, node, self._undos):
            return "has been given a new value since, which its old ACL would show to others"
        elif effect.existed and shows_earlier_value(effect, node, self._undos):
            return "has been given another ACL since, which may show its old value to others"
        elif not effect.existed:
            delete = Change.of(Action.DELETE, node)
            if change.mode.expires:
                delete.mode = _without_sequence(change.mode)
            self._deletes.append((delete, node.stat.num_children))
            if effect.in_doubt:
                self._unanswered.append(delete)
        else:
            if effect.wrote_data and node.data != change.old_data:
                changes.append(Change.of(Action.SET_DATA, node, change.old_data))
            if change.old_acl and node.acl and not acls.same(node.acl, change.old_acl):
                changes.append(Change.of(Action.SET_ACL, node, acl=self._old_acl(change)))
        return None

    def _is_restored(self, effect: Effect, node: Node) -> bool:
        """Whether an earlier try has brought the deleted node back."""
        return self._undos.restored(node) and is_same_node(effect, node, self._undos)

    def _restore(self, effect: Effect) -> None:
        change, parent = effect.change, paths.parent(effect.change.path)
        if change.mode in _EPHEMERAL:
            self._ephemerals += 1
            return
        if parent in self._absent:
            self.lost_parents.add(parent)
        acl = self._old_acl(change)
        restore = Restore(
            Action.CREATE, change.path, change.old_data, acl, deleted_czxid=effect.czxid
        )
        if original := self._expiring.get(change.path):
            restore.mode, restore.number = _without_sequence(original.mode), original.number
        self._plan.changes.append(restore)
        self._raise_version(change)
        self._absent.discard(change.path)
        self._counters[parent] += 1
        self._note_counters(effect)

    def _raise_version(self, deleted: Change, reached: int = 0, czxid: int | None = None) -> None:
        path, data, wanted = deleted.path, deleted.old_data, deleted.state_version
        self._plan.changes += counters.raise_version(path, data, wanted, reached, czxid)

    def _old_acl(self, change: Change) -> Acl | None:
        return acls.or_fallback(change.old_acl, self._fallback_acl)

    def _was_opened(self, node: Node, acl: Acl, effect: Effect | None) -> bool:
        """Whether the ACL ends with a temporary entry that an interrupted zkui left behind."""
        if len(acl) == 1 or not is_temporary(acl[-1]):
            return False
        if effect and not is_same_node(effect, node, self._undos):
            return False
        if effect and not effect.existed and self._is_as_before(effect, node):
            return False
        change = effect.change if effect else Change(Action.CHECK, node.path)
        known = [each for each in (change.acl, self._old_acl(change)) if each]
        if any(self._is(acl, each) for each in known) or (effect and self._is_halfway(effect, acl)):
            return False
        if node.path in self._undos.set_acls:
            return self._temporary.is_own(acl[-1])
        closed = self._temporary.closed(acl)
        if not (effect and node.stat and any(self._is(closed, each) for each in known)):
            return False
        by_undo = not effect.exists and self._is_restored(effect, node)
        untouched = not node.stat.aversion or self._temporary.is_own(acl[-1])
        return untouched and (by_undo or not effect.existed)

    def _is_as_before(self, effect: Effect, node: Node) -> bool:
        """Whether there is nothing to revert: the write never arrived, or was already undone."""
        change = effect.change
        if not effect.existed:
            return node.stat is None or self._is_someone_elses(effect, node.stat)
        if node.stat is None:
            return False
        if not change.reversible or (effect.wrote_data and node.data != change.old_data):
            return False
        # It may have been restored with the ACL that --acl gave.
        restored = not effect.exists and self._is_restored(effect, node)
        return restored or not change.old_acl or acls.same(node.acl or (), change.old_acl)

    def _is_someone_elses(self, effect: Effect, stat: Stat) -> bool:
        """Whether an unanswered create has no claim to the node, however alike the two are."""
        is_older = stat.czxid <= effect.change.sent_after
        is_foreign = stat.is_ephemeral and stat.ephemeral_owner != self._session
        return effect.in_doubt and (is_older or is_foreign)

    def _is_as_left(self, effect: Effect, node: Node) -> bool:
        change, stat = effect.change, node.stat
        assert stat
        if effect.wrote_data and not (effect.existed and node.data == change.old_data):
            kept_by_server = paths.name(node.path) == paths.QUOTA_USAGE and paths.is_within(
                paths.on_server(paths.ROOT, node.path), paths.QUOTAS
            )
            if not any(
                (node.data == data or kept_by_server)
                and (zxid in (None, stat.mzxid) or self._undos.wrote(node))
                for data, zxid in filter(None, [(change.data, effect.zxid), effect.earlier])
            ):
                return False
        # The server rewrites `auth` entries, so an ACL may differ from what was sent.
        is_rewritten = any(entry.scheme == "auth" for entry in change.acl or ())
        return (
            not change.acl
            or self._is(node.acl or (), change.acl)
            or self._is_halfway(effect, node.acl or ())
            or acls.same(node.acl or (), change.old_acl or ())
            or (is_rewritten and stat.aversion == change.aversion + 1)
        )

    def _is(self, stored: Acl, sent: Acl) -> bool:
        return acls.same(stored, self._identity.as_stored(sent, stored))

    def _is_halfway(self, effect: Effect, acl: Acl) -> bool:
        """Whether the entry, or a try to undo it, stopped between the two steps of an ACL."""
        change = effect.change
        if effect.earlier_acl and self._is(acl, effect.earlier_acl):
            return True
        tried = change.path in self._undos.set_acls
        return tried and self._temporary.is_between(acl, self._old_acl(change), change.acl)

    def _note_counters(self, effect: Effect) -> None:
        """Notes the counter to restore for a deleted node that is back, or will be."""
        path, wanted = effect.change.path, self._wanted_counters
        if effect.exists or not effect.existed:
            return
        if effect.change.number:
            wanted[path] = effect.change.number
        # A parent that a later change deleted, once it was empty, came back without its counter.
        parent, name = paths.parent(path), paths.name(path)
        if parent in self._remade and paths.looks_sequential(name):
            wanted[parent] = max(wanted.get(parent, 0), (paths.sequence(name) or 0) + 1)

    def _advance_counters(self) -> None:
        empty = []
        for path, wanted in self._wanted_counters.items():
            original = self._expiring.get(path)
            if original and original.mode is Mode.CONTAINER and not self._counters[path]:
                empty.append(path)
            else:
                self._plan.changes += counters.advance(path, wanted, self._counters[path])
        node_kinds.note_empty_containers(self._plan, empty)


def _without_sequence(mode: Mode) -> Mode:
    """The mode that gives a container or a TTL node the name that it had."""
    return Mode.TTL if mode is Mode.TTL_SEQUENTIAL else mode
