"""Chooses the journal entry to undo, and refuses on another ensemble or after others' writes."""

from zkui.connections import bulk, requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.errors import ZkuiError
from zkui.trees.job import Job
from zkui.trees.walk import read_nodes
from zkui.writes.plan import Action, Plan
from zkui.writes.undo.effects import Undos, effects_of, undos_since
from zkui.writes.undo.journal import Entry, EntryState, history
from zkui.writes.undo.reversal import MOST_NAMED, Reversal
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable


class UndoRefused(ZkuiError):
    pass


def plan_undo(
    client: Client,
    job: Job,
    *,
    entry_id: int | None = None,
    fallback_acl: Acl | None = None,
    skip_changed: bool = False,
) -> Plan:
    """By default of the newest entry that stands, so that each undo goes one further back."""
    entries = history(client)
    entry = _choose(client, entries, entry_id)
    plan = Plan(f"undo of {entry.description}", reverts=entry.id)
    effects, undos = effects_of([entry]), undos_since(entry)
    now, _ = client.call(requests.with_zxid(requests.sync(paths.ROOT)))
    if now < effects.last_zxid or not _recognises(client, entry, undos):
        raise UndoRefused(
            f"Entry {entry.id} ({printable(entry.description)}) was not made on the ensemble that "
            f"now answers at {client.profile.name}, or what was around it has been replaced."
        )
    plan.notes += (
        f"A sequential node may have been made at {printable(path)}, under a name that was never "
        "learnt. It is left alone."
        for path in effects.unnamed
    )
    request = effects_of(() if effects.last_zxid else _sent_together(entries, entry))
    reversal = Reversal(client, plan, effects.of, request.of, undos, fallback_acl)
    wanted = reversal.paths_to_read()
    job.begin("Reading", len(wanted))
    for node in read_nodes(client, wanted, job):
        reversal.meet(node)
    reversal.finish()
    if reversal.lost_parents:
        # Never skipped: undoing a move would then delete the only copy of what belongs there.
        raise UndoRefused(
            f"Cannot undo {printable(entry.description)}: {printable(min(reversal.lost_parents))} "
            "has been deleted since. Create it again, so that its children can be restored."
        )
    if reversal.conflicts and not skip_changed:
        lines = [f"  {printable(path)} {why}" for path, why in reversal.conflicts[:MOST_NAMED]]
        more = len(reversal.conflicts) - MOST_NAMED
        raise UndoRefused(
            "\n".join([f"Cannot undo {printable(entry.description)}:", *lines])
            + (f"\n  and {more:,} more" if more > 0 else "")
            + "\nNothing was changed. --skip-changed undoes the rest."
        )
    if reversal.conflicts:
        plan.notes.append(f"Left as they are: {units.count(len(reversal.conflicts), 'node')}.")
    return plan


def _choose(client: Client, entries: list[Entry], entry_id: int | None) -> Entry:
    for entry in entries:
        stands = entry.state is not EntryState.UNDONE and entry.reverts is None
        if stands and entry_id in (None, entry.id):
            return entry
    which = "nothing" if entry_id is None else f"no entry {entry_id}"
    raise UndoRefused(f"There is {which} to undo on {client.profile.name}.")


def _sent_together(entries: list[Entry], last: Entry) -> list[Entry]:
    """A script's lines up to this one that shared its request, and so its moment."""
    together = [each for each in reversed(entries) if each.time == last.time and each.id <= last.id]
    return together if len(together) > 1 else []


def _recognises(client: Client, entry: Entry, undos: Undos) -> bool:
    stats = bulk.read(client, bulk.STATS, [path for path, _, _ in entry.witnesses])
    seen = [
        (stat, *witness)
        for witness, stat in zip(entry.witnesses, stats, strict=True)
        if not isinstance(stat, ServerError)
    ]
    if any(stat.czxid == czxid and stat.ctime != ctime for stat, _, czxid, ctime in seen):
        return False
    # Without deletes, each node shows by its own zxid whether it is the one that was written.
    return not (entry.witnesses and entry.counts[Action.DELETE]) or any(
        stat.czxid == czxid or undos.include(path, stat.czxid) for stat, path, czxid, _ in seen
    )
