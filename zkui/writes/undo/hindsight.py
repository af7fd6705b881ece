"""Tells the journal what became of a create whose reply was lost, so that undo can revert it."""

import contextlib

from zkui.connections.client import Client
from zkui.writes.plan import Plan
from zkui.writes.undo.journal import EntryState, JournalError, history, open_journal
from zkui.znodes.stat import Stat


def record_outcome(client: Client, plan: Plan, made: tuple[str, Stat] | None) -> None:
    """`made` is the plan's last node as it was found, or None if the write never arrived."""
    if not client.profile.undo:
        return
    with contextlib.suppress(JournalError), (journal := open_journal()).transaction():
        unfinished = (entry for entry in history(client) if entry.state is EntryState.INCOMPLETE)
        entry = next((e.id for e in unfinished if e.description == plan.description), None)
        if entry is None:
            return
        doubtful = [c for zxid, batch in journal.batches(entry) if zxid is None for c in batch]
        journal.discard_unconfirmed(entry)
        if made and doubtful:
            doubtful[-1].path, stat = made
            journal.add([(entry, doubtful)], stat.czxid)
            journal.set_witnesses([entry], [(doubtful[-1].path, stat.czxid, stat.ctime)])
            journal.mark([entry], EntryState.DONE)
