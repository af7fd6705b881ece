"""The journal's runs, as `undo --list` shows them."""

from collections.abc import Callable

from zkui.connections.profile import Profile
from zkui.errors import InputError
from zkui.writes.preview import tally
from zkui.writes.undo.entries import Run
from zkui.writes.undo.history import MOST_RUNS, History
from zkui.writes.undo.planning import UndoOptions
from zkui.znodes import units
from zkui.znodes.printable import printable

EMPTY = "The journal holds no changes to this ensemble."


def rows(profile: Profile, options: UndoOptions, notice: Callable[[str], None]) -> list[Run]:
    """A row for each run, or with `options.run` for each entry of one."""
    history, id = History(profile), options.entry_id
    if options.run:
        entry = history.latest_standing() if id is None else history.entry(id)
        if entry is None and id is not None:
            raise InputError(f"There is no entry {id} for {profile.name}.")
        return list(map(Run.of, history.entries_of(entry.run))) if entry else []
    runs = history.runs(options.since)
    if options.since is None and len(runs) == MOST_RUNS:
        notice(f"These are the latest {MOST_RUNS:,}. --since WHEN goes further back.")
    return runs


def as_line(run: Run) -> str:
    what = f"{printable(run.description)}: {tally(run.counts, done=True)}"
    if run.entries > 1:
        what += f" (--run --id {run.last.id})"
    return f"{run.last.id:>4}  {units.moment(int(run.time * 1000))}  {run.state:11}  {what}"


def as_json(run: Run) -> dict[str, object]:
    return {
        "id": run.last.id,
        "time": run.time,
        "description": run.description,
        "counts": {action.name.lower(): count for action, count in run.counts.items()},
        "state": run.state,
        "entries": run.entries,
    }
