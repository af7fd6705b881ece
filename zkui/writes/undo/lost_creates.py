"""Tells the journal what became of a create whose reply was lost, so that undo can revert it."""

import contextlib

from zkui.connections.client import Client
from zkui.writes.plan import Plan
from zkui.writes.undo.entries import EntryState, KnownNode
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import JournalError, open_journal
from zkui.znodes.stat import Stat


def record_outcome(client: Client, plan: Plan, made: tuple[str, Stat] | None) -> None:
    """Updates the entry. `made` is the node that was found, or None if the write never arrived."""
    if not client.profile.undo:
        return
    with contextlib.suppress(JournalError), (journal := open_journal()).transaction():
        recent = (run.last for run in History(client.profile).runs())
        unfinished = (entry for entry in recent if entry.state is EntryState.INCOMPLETE)
        entry = next((e for e in unfinished if e.description == plan.description), None)
        if entry is None:
            return
        doubtful = [c for zxid, batch in journal.batches(entry.id) if zxid is None for c in batch]
        journal.discard_unconfirmed(entry.id)
        if made and doubtful:
            doubtful[-1].path, stat = made
            journal.add([(entry.id, doubtful)], stat.czxid)
            nodes = (*entry.fingerprint.nodes, KnownNode(made[0], stat.czxid, stat.ctime))
            journal.set_fingerprint([entry.id], entry.fingerprint._replace(nodes=nodes))
            journal.mark([entry.id], EntryState.DONE)
        journal.discard_empty([entry.id])
