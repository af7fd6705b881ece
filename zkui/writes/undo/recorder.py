"""Keeps the journal in step with a plan that is being applied."""

import contextlib
import operator
from collections.abc import Iterator

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.writes.plan import Action, Change, Plan, ReadAge
from zkui.writes.undo.ensemble_fingerprint import Fingerprinter
from zkui.writes.undo.entries import EntryState, Fingerprint, Restore
from zkui.writes.undo.journal import KEPT_BYTES, UNLISTED, JournalError, open_journal
from zkui.znodes import paths, units
from zkui.znodes.stat import Stat

_SECONDS_BETWEEN_PRUNINGS = 60


class Recorder:
    """Records each batch of a plan before it is sent, so that a kill leaves none unrecorded.

    That record is enough for an undo. So a journal that fails after a write, as on a full disk,
    does not fail the write, which a script would then repeat.

    An undo that is not to be recorded still leaves its paths and zxids, with no value or ACL.
    Without them, the next undo would take its writes for someone else's.
    """

    def __init__(self, client: Client, plan: Plan, *, enabled: bool) -> None:
        self._client, self._plan, self.enabled = client, plan, enabled
        self._entries: list[int] = []
        self._batches: list[int] = []
        self._intended: list[Change] = []
        self._fingerprinter = Fingerprinter(client)
        self._fingerprint = Fingerprint(0, ())
        if enabled:
            size = sum(len(c.data or b"") + len(c.old_data or b"") for c in plan.changes)
            if size > KEPT_BYTES:
                raise Refused(
                    f"Its undo record would hold {units.size(size)}, and the journal's limit is "
                    f"{units.size(KEPT_BYTES)}. Export what it replaces, then use --no-undo."
                )

    def record_intent(self, changes: list[Change]) -> None:
        """Records changes that are about to be sent, as unanswered."""
        self._intended = worth_recording(changes) if self.enabled or self._plan.reverts else []
        try:
            if self._intended:
                self._store_intended()
        except JournalError:
            if self.enabled:
                raise
            # --no-undo is the way past a journal that cannot be written.
            self._intended = []

    def _store_intended(self) -> None:
        plan, self._journal = self._plan, open_journal()
        # If a create goes unanswered, the latest zxid tells its node from one that was there.
        creates = not plan.reverts and any(
            c.action is Action.CREATE and not c.mode.is_sequential for c in self._intended
        )
        if not self._entries:
            syncing = (
                [requests.sync(paths.ROOT)] if creates and plan.age is not ReadAge.JUST_READ else []
            )
            synced = self._client.send(syncing)
            self._fingerprint = self._fingerprinter.before(plan)
            synced()
        sent_after = self._client.seen_zxid if creates else 0
        with self._journal.transaction():
            entries = self._entries or self._begin()
            self._batches = self._add(entries, self._intended, sent_after)
        self._entries = entries

    def _begin(self) -> list[int]:
        whole = self._plan.description if self.enabled else UNLISTED
        descriptions = [part.description for part in self._plan.script_lines] or [whole]
        self._journal.prune(at_most_every=_SECONDS_BETWEEN_PRUNINGS)
        profile = self._client.profile
        return self._journal.begin(profile, descriptions, self._fingerprint, self._plan.reverts)

    def record_result(
        self,
        made: list[Change],
        zxid: int,
        zxids: dict[int, int],
        stats: Iterator[tuple[str, Stat]],
    ) -> bool:
        """Records which of the intended changes were made. Returns whether any is on record.

        `zxid` is that of the last, and `zxids` has each one's by its `id` if they differ.
        `stats` are those that the reply had, with their paths.
        """
        if not self._intended:
            return False
        made = worth_recording(made)
        as_intended = len(made) == len(self._intended) and not any(
            change.mode.is_sequential for change in made
        )
        as_intended = as_intended and all(map(operator.is_, made, self._intended))
        own = [zxids.get(id(share[-1]), zxid) for _, share in self._shares(self._entries, made)]
        if as_intended and self._plan.script_lines and self._fingerprint.nodes:
            self._journal.finish_later(self._entries, self._batches, own)
            self._entries = []
            return self.enabled
        with contextlib.suppress(JournalError):
            with self._journal.transaction():
                if as_intended:
                    self._journal.confirm(self._batches, own)
                else:
                    if made:
                        self._journal.confirm(self._add(self._entries, made), own)
                    self._journal.discard(self._batches)
                    if self._journal.discard_empty(self._entries):
                        self._entries = []
            if made and not self._fingerprint.nodes:
                self._fingerprint = self._fingerprinter.after(made, stats)
                self._journal.set_fingerprint(self._entries, self._fingerprint)
        return self.enabled and bool(made)

    def finish(self) -> None:
        """Marks the plan's entries as done, and those that it reverts as undone."""
        if not self._entries and not self._plan.reverts:
            return
        with contextlib.suppress(JournalError):
            journal = self._journal if self._entries else open_journal()
            with journal.transaction():
                journal.mark(self._entries, EntryState.DONE)
                journal.mark(self._plan.reverts, EntryState.UNDONE)
            small = len(self._plan.changes) <= 1 or self._plan.script_lines
            journal.prune(at_most_every=_SECONDS_BETWEEN_PRUNINGS if small else 0)

    def _add(self, entries: list[int], changes: list[Change], sent_after: int = 0) -> list[int]:
        kept = changes if self.enabled else list(map(_without_contents, changes))
        return self._journal.add(self._shares(entries, kept), None, sent_after)

    def _shares(self, entries: list[int], changes: list[Change]) -> list[tuple[int, list[Change]]]:
        """The changes by entry. Each line of a script has an entry of its own."""
        if not (lines := self._plan.script_lines):
            return [(entries[0], changes)] if changes else []
        given = set(map(id, changes))
        shares = ([change for change in line.changes if id(change) in given] for line in lines)
        return [(entry, share) for entry, share in zip(entries, shares, strict=True) if share]


def finish_script_lines() -> None:
    """Stores the results of a script's last writes, which were waiting for the next commit."""
    with contextlib.suppress(JournalError), open_journal().transaction():
        pass


def _without_contents(change: Change) -> Change:
    czxid = change.deleted_czxid if isinstance(change, Restore) else change.czxid
    return Change(change.action, change.path, czxid=czxid)


def worth_recording(changes: list[Change]) -> list[Change]:
    """Leaves out counter steps and checks, which an undo does not revert."""
    return [change for change in changes if change.action not in (Action.ADVANCE, Action.CHECK)]
