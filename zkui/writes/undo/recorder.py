"""Keeps the journal in step with a plan that is being applied."""

import contextlib
from collections.abc import Iterator

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost, Refused, ServerError
from zkui.writes.plan import Action, Change, Plan, Witness
from zkui.writes.undo.journal import KEPT_BYTES, UNLISTED, EntryState, JournalError, open_journal
from zkui.writes.undo.witnesses import witnesses_of
from zkui.znodes import paths, units
from zkui.znodes.stat import Stat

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
        begun = [] if self._entries else self._headings()
        sent_after = self._latest_zxid()
        with self._journal.transaction():
            if begun:
                self._journal.prune(at_most_every=_SECONDS_BETWEEN_PRUNINGS)
                self._entries = self._journal.begin(self._client.profile, plan.reverts, begun)
                self._unwitnessed = [
                    entry for entry, (_, seen) in zip(self._entries, begun, strict=True) if not seen
                ]
            self._batches = self._add(self._intended, None, sent_after)

    def _latest_zxid(self) -> int:
        """If a create goes unanswered, this tells its node from one that was there all along."""
        creates = (c.action is Action.CREATE and not c.mode.is_sequential for c in self._intended)
        if self._plan.reverts or not any(creates):
            return 0
        if not (self._entries or self._plan.just_read):
            self._client.send([requests.sync(paths.ROOT)])()
        return self._client.session.seen_zxid

    def _headings(self) -> list[tuple[str, list[Witness]]]:
        if not (parts := self._plan.recorded_apart):
            return [self._heading()]
        tops = [part.changes[-1] for part in parts]
        witnesses = witnesses_of(self._client, tops, self._plan.changes)
        return [(part.description, seen) for part, seen in zip(parts, witnesses, strict=True)]

    def _heading(self) -> tuple[str, list[Witness]]:
        """A written node shows by its zxid which ensemble it is on. A deleted one cannot."""
        changes = self._plan.changes
        last = next((c for c in reversed(changes) if c.action is Action.DELETE), None)
        witnesses = witnesses_of(self._client, [last], changes)[0] if last else []
        return self._plan.description if self._enabled else UNLISTED, witnesses

    def settle(self, made: list[Change], zxid: int, stats: Iterator[tuple[str, Stat]]) -> bool:
        """Say which of the intended changes were made. Gives whether any is on record.

        `stats` are those that the reply had, with their paths.
        """
        if not self._intended:
            return False
        made = _worth_recording(made)
        renamed = any(change.mode.is_sequential for change in made)
        with contextlib.suppress(JournalError), self._journal.transaction():
            if len(made) == len(self._intended) and not renamed:
                self._journal.confirm(self._batches, zxid)
            else:
                if made:
                    self._add(made, zxid)
                self._journal.discard(self._batches)
        if made and self._unwitnessed:
            self._witness(*next(stats, (made[0].path, None)))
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
            small = len(self._plan.changes) <= 1 or self._plan.recorded_apart
            journal.prune(at_most_every=_SECONDS_BETWEEN_PRUNINGS if small else 0)

    def _shares(self, changes: list[Change]) -> list[tuple[int, list[Change]]]:
        """What goes to each entry."""
        if not self._plan.recorded_apart:
            return [(self._entries[0], changes)]
        # A part is made whole or not at all.
        given, parts = set(map(id, changes)), self._plan.recorded_apart
        shares = zip(self._entries, (part.changes for part in parts), strict=True)
        return [(entry, share) for entry, share in shares if id(share[0]) in given]

    def _add(self, changes: list[Change], zxid: int | None, sent_after: int = 0) -> list[int]:
        if not self._enabled:
            changes = [Change(change.action, change.path) for change in changes]
        return self._journal.add(self._shares(changes), zxid, sent_after)

    def _witness(self, path: str, stat: Stat | None) -> None:
        """Two new ensembles that are set up alike count the same zxids, but at other times."""
        entries, self._unwitnessed = self._unwitnessed, []
        with contextlib.suppress(ServerError, ConnectionLost, JournalError):
            stat = stat or self._client.call(requests.stat(path))
            self._journal.set_witnesses(entries, [(path, stat.czxid, stat.ctime)])


def _worth_recording(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.action not in (Action.ADVANCE, Action.CHECK)]
