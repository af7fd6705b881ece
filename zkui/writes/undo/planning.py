"""Chooses the journal entries to undo, and refuses on another ensemble or after others' writes."""

from typing import NamedTuple

from zkui.connections.client import Client
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.trees.walk import read_nodes
from zkui.writes import node_kinds
from zkui.writes.plan import Plan
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.created_kinds import expiring_creates
from zkui.writes.undo.effects import Effects, effects_of
from zkui.writes.undo.ensemble_fingerprint import EnsembleMatch, merged_fingerprints, recognise
from zkui.writes.undo.entries import Entry, EntryState
from zkui.writes.undo.history import History, describe
from zkui.writes.undo.reversal import Reversal
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable

_MOST_NAMED = 5


class UndoOptions(NamedTuple):
    """Which entries to undo, and which refusals the user overrides."""

    entry_id: int | None = None
    """By default the newest that is not undone, so that each undo goes one further back."""
    run: bool = False
    """Whether to revert all of that entry's run."""
    since: float | None = None
    """Revert every entry from this time on, in place of one entry or run."""
    fallback_acl: Acl | None = None
    skip_changed: bool = False
    same_ensemble: bool = False
    """The user vouches for an ensemble that cannot be recognised."""
    delete_unconfirmed: bool = False
    """The user vouches for the nodes that match a create whose reply was lost."""


class UndoRefused(ZkuiError):
    """The undo would be unsafe, or there is nothing to undo."""


class UnknownEnsemble(UndoRefused):
    """Nothing shows whether the ensemble is the one that was changed."""

    def __init__(self, doubt: str) -> None:
        super().__init__(f"{doubt} If you know that it is the same one, add --same-ensemble.")
        self.doubt = doubt


def plan_undo(client: Client, job: Job, options: UndoOptions | None = None) -> Plan:
    options, history = options or UndoOptions(), History(client.profile)
    entries = _choose(client, history, options)
    first, last = entries[0], entries[-1]
    name, undos = describe(first, len(entries)), ChangesByUndo(history, first.id, last.id)
    plan = Plan(f"undo of {name}", reverts=[entry.id for entry in entries])
    effects = effects_of(client, entries, undos)
    _require_same_ensemble(client, entries, effects, undos, vouched=options.same_ensemble)
    if not options.run and options.since is None and history.has_more_in_run(last):
        plan.notes.append("This is one line of a script. `undo --run` reverts all that it did.")
    plan.notes += (
        f"A sequential node may have been made at {printable(path)}, under a name that was never "
        "learnt. It is left alone."
        for path in effects.unnamed
    )
    # An unanswered line was made together with the lines before it in its request, or not at all.
    shared = history.sent_with(last)[::-1] if len(entries) == 1 and not effects.last_zxid else []
    several = len(entries) > 1 and effects.in_doubt
    reversal = Reversal(
        client,
        plan,
        effects.of,
        undos,
        request=effects_of(client, shared if len(shared) > 1 else (), undos).of,
        answered=effects_of(client, entries if several else (), undos, answered=True).of,
        fallback_acl=options.fallback_acl,
        expiring=expiring_creates(history, effects.of),
    )
    wanted = reversal.paths_to_read()
    job.begin("Reading", len(wanted))
    for node in read_nodes(client, wanted, job):
        reversal.add_node(node)
    reversal.finish(delete_unconfirmed=options.delete_unconfirmed)
    if reversal.lost_parents:
        # Never skipped: undoing a move would then delete the only copy of what belongs there.
        raise UndoRefused(
            f"Cannot undo {printable(name)}: {printable(min(reversal.lost_parents))} "
            "has been deleted since. Create it again, so that its children can be restored."
        )
    if reversal.conflicts and not options.skip_changed:
        lines = [f"  {printable(path)} {why}" for path, why in reversal.conflicts[:_MOST_NAMED]]
        more = len(reversal.conflicts) - _MOST_NAMED
        raise UndoRefused(
            "\n".join([f"Cannot undo {printable(name)}:", *lines])
            + (f"\n  and {more:,} more" if more > 0 else "")
            + "\nNothing was changed. --skip-changed undoes the rest."
        )
    if reversal.conflicts:
        plan.notes.append(f"Left as they are: {units.count(len(reversal.conflicts), 'node')}.")
    node_kinds.replace_unsupported(client, plan)
    return plan


def _choose(client: Client, history: History, options: UndoOptions) -> list[Entry]:
    """The chosen entries that are neither undone nor undos themselves, oldest first."""
    id = options.entry_id
    if options.since is not None:
        chosen = history.entries(options.since)
    elif entry := history.latest_standing() if id is None else history.entry(id):
        chosen = history.entries_of(entry.run) if options.run else [entry]
    else:
        chosen = []
    if standing := [e for e in chosen if e.state is not EntryState.UNDONE and e.reverts is None]:
        return standing[::-1]
    which = "nothing" if id is None else f"no entry {id}"
    when = "" if options.since is None else f" since {units.moment(int(options.since * 1000))}"
    raise UndoRefused(f"There is {which} to undo on {client.profile.name}{when}.")


def _require_same_ensemble(
    client: Client, entries: list[Entry], effects: Effects, undos: ChangesByUndo, *, vouched: bool
) -> None:
    # The root remembers the last create or delete of a child, even when no child is left.
    tops = (
        effect.czxid or 0
        for path, effect in effects.of.items()
        if paths.parent(path) == paths.ROOT != path
    )
    verdict = recognise(
        client,
        merged_fingerprints(entries),
        undos,
        last_zxid=effects.last_zxid,
        root_pzxid=max(tops, default=0),
    )
    first, last = entries[0], entries[-1]
    what = f"Entry {first.id} ({printable(first.description)})"
    if len(entries) > 1:
        what = f"At least one of the entries {first.id} to {last.id}"
    where = f"on the ensemble that now answers at {client.profile.name}"
    if verdict is EnsembleMatch.OTHER:
        raise UndoRefused(f"{what} was not made {where}, or its data has been replaced since.")
    if verdict is EnsembleMatch.UNKNOWN and not vouched:
        raise UnknownEnsemble(
            f"{what} was perhaps not made {where}: nothing is left to recognise that ensemble by."
        )
