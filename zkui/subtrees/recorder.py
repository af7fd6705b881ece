"""Keeps the journal in step with a plan that is being applied."""

import contextlib

from zkui.connections import bulk, requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost, Refused, ServerError
from zkui.subtrees.journal import (
    KEPT_BYTES,
    UNLISTED,
    EntryState,
    JournalError,
    Witness,
    open_journal,
)
from zkui.subtrees.plan import Action, Change, Plan
from zkui.znodes import paths, units
from zkui.znodes.stat import Stat

_WITNESSES = 8
_WIDEST_ROOT = 10_000
_SECONDS_BETWEEN_PRUNINGS = 60


class Recorder:
    """Each batch is recorded before it is sent, so that a kill never leaves one unrecorded.

    That record is enough for an undo. So a journal that fails after a write, as on a full disk,
    does not fail the write, which a script would then repeat.

    An undo that is not to be recorded still leaves its paths and zxids, with no value or ACL.
    Without them, the next undo would take its writes for someone else's.
    """

    def __init__(self, client: Client, plan: Plan, *, enabled: bool) -> None:
        self._client, self._plan, self._enabled = client, plan, enabled
        self._entries: list[int] = []
        self._batches: list[int] = []
        self._intended: list[Change] = []
        self._unwitnessed: list[int] = []
        if enabled:
            size = sum(len(c.data or b"") + len(c.old_data or b"") for c in plan.changes)
            if size > KEPT_BYTES:
                raise Refused(
                    f"Its undo record would hold {units.size(size)}, and the journal's limit is "
                    f"{units.size(KEPT_BYTES)}. Export what it replaces, then use --no-undo."
                )

    def intend(self, changes: list[Change]) -> None:
        self._intended = _worth_recording(changes) if self._enabled or self._plan.reverts else []
        try:
            if self._intended:
                self._record_intended()
        except JournalError:
            if self._enabled:
                raise
            # --no-undo is the way past a journal that cannot be written.
            self._intended = []

    def _record_intended(self) -> None:
        plan, self._journal = self._plan, open_journal()
        witnesses = [] if self._entries else _witnesses(self._client, self._shares(plan.changes))
        descriptions = plan.recorded_apart or [plan.description if self._enabled else UNLISTED]
        with self._journal.transaction():
            if witnesses:
                self._journal.prune(at_most_every=_SECONDS_BETWEEN_PRUNINGS)
                begun = zip(descriptions, witnesses, strict=True)
                self._entries = self._journal.begin(self._client.profile, plan.reverts, begun)
                self._unwitnessed = [
                    entry for entry, seen in zip(self._entries, witnesses, strict=True) if not seen
                ]
            self._batches = self._add(self._intended, None)

    def settle(self, made: list[Change], zxid: int, stat: Stat | None) -> bool:
        """Say which of the intended changes were made. Gives whether any is on record.

        `stat` is that of the first, where the reply had it.
        """
        if not self._intended:
            return False
        made = _worth_recording(made)
        renamed = any(change.mode.is_sequential for change in made if change.mode)
        with contextlib.suppress(JournalError), self._journal.transaction():
            if len(made) == len(self._intended) and not renamed:
                self._journal.confirm(self._batches, zxid)
            else:
                if made:
                    self._add(made, zxid)
                self._journal.discard(self._batches)
        if made and self._unwitnessed:
            self._witness(made[0].path, stat)
        return self._enabled and bool(made)

    def finish(self) -> None:
        if not self._entries and not self._plan.reverts:
            return
        with contextlib.suppress(JournalError):
            journal = self._journal if self._entries else open_journal()
            with journal.transaction():
                journal.mark(self._entries, EntryState.DONE)
                if self._plan.reverts:
                    journal.mark([self._plan.reverts], EntryState.UNDONE)
            small = len(self._plan.changes) <= len(self._entries)
            journal.prune(at_most_every=_SECONDS_BETWEEN_PRUNINGS if small else 0)

    def _shares(self, changes: list[Change]) -> list[list[Change]]:
        """What goes to each entry."""
        return [[change] for change in changes] if self._plan.recorded_apart else [changes]

    def _add(self, changes: list[Change], zxid: int | None) -> list[int]:
        if not self._enabled:
            changes = [Change(change.action, change.path) for change in changes]
        return self._journal.add(zip(self._entries, self._shares(changes), strict=True), zxid)

    def _witness(self, path: str, stat: Stat | None) -> None:
        """Two new ensembles that are set up alike count the same zxids, but at other times."""
        entries, self._unwitnessed = self._unwitnessed, []
        with contextlib.suppress(ServerError, ConnectionLost, JournalError):
            stat = stat or self._client.call(requests.stat(path))
            self._journal.set_witnesses(entries, [(path, stat.czxid, stat.ctime)])


def _worth_recording(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.action not in (Action.ADVANCE, Action.CHECK)]


def _witnesses(client: Client, entries: list[list[Change]]) -> list[list[Witness]]:
    """A written node shows by its zxid which ensemble it is on. A deleted one needs a witness."""
    parents = list(map(_parent_of_last_deleted, entries))
    around = {parent: _with_topmost(parent) for parent in parents if parent}
    if paths.ROOT in around and client.profile.chroot == paths.ROOT:
        # The real root is the same on every ensemble, so its other children must do.
        (root,) = client.send([requests.stat(paths.ROOT)])()
        wide = isinstance(root, ServerError) or root.num_children > _WIDEST_ROOT
        (names,) = [[]] if wide else bulk.send(client, bulk.NAMES, [paths.ROOT])()
        touched = {change.path for changes in entries for change in changes} | {paths.SYSTEM}
        others = [] if isinstance(names, ServerError) else [f"/{name}" for name in names]
        around[paths.ROOT] = sorted(set(others) - touched)[:_WITNESSES]
    asked = list({path: None for found in around.values() for path in found})
    stats = zip(asked, bulk.read(client, bulk.STATS, asked), strict=True)
    seen = {path: (path, s.czxid, s.ctime) for path, s in stats if not isinstance(s, ServerError)}
    return [[seen[path] for path in around.get(parent, ()) if path in seen] for parent in parents]


def _with_topmost(path: str) -> list[str]:
    """Someone may well delete a parent that has been emptied."""
    return [path, *list(paths.ancestors(path))[-2:-1]]


def _parent_of_last_deleted(changes: list[Change]) -> str:
    return next((paths.parent(c.path) for c in reversed(changes) if c.action is Action.DELETE), "")
