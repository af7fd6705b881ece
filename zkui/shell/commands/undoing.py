"""The command undo, and the journal's runs as `undo --list` shows them."""

import time
from collections.abc import Callable

from zkui.connections.locations import resolve_target
from zkui.connections.profile import Profile
from zkui.errors import InputError
from zkui.operations.undo import undo_change
from zkui.reports.results import Result, Text
from zkui.shell import subtree_flags as flags
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, Arguments, Kind, Parameter
from zkui.shell.places import Places
from zkui.shell.writes import options_of
from zkui.writes.preview import tally
from zkui.writes.undo.entries import Run
from zkui.writes.undo.history import MOST_RUNS, History
from zkui.writes.undo.planning import UndoOptions
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.when import parse_when


@command(
    "undo",
    "Revert zkui's last change",
    *flags.UNDO,
    Parameter("target", Kind.TARGET, optional=True),
    top_level=TopLevel(
        "Revert zkui's last change to an ensemble, after showing the plan.",
        [Parameter("TARGET", Kind.TARGET, help="a profile or a connect string")],
    ),
)
def undo(shell: Shell, arguments: Arguments) -> Result | None:
    writing, options = options_of(arguments), _undo_options(arguments)
    listing, target = arguments.has("--list"), arguments.word(0)
    with Places(shell) as places:
        client = shell.client if target is None else places.client_of(resolve_target(target))
        if listing:
            rows = _runs(client.profile, options, shell.console.notice)
            if not rows and not arguments.has(JSON.name):
                shell.console.notice(
                    "The journal holds no changes made through these hosts and chroot."
                )
            return Text(map(as_line, rows), list(map(as_json, rows)))
        undo_change(client, shell.console, writing, options)
    return None


def _undo_options(arguments: Arguments) -> UndoOptions:
    when = arguments.value("--since")
    if when is not None and (arguments.has("--id") or arguments.has("--run")):
        raise InputError("--since goes with neither --id nor --run.")
    return UndoOptions(
        entry_id=arguments.number("--id"),
        run=arguments.has("--run"),
        # The journal has no older entry, and an older time may be none that can be shown.
        since=None if when is None else max(parse_when(when, time.time()), 0),
        fallback_acl=flags.fallback_acl(arguments),
        skip_changed=arguments.has("--skip-changed"),
        same_ensemble=arguments.has("--same-ensemble"),
        delete_unconfirmed=arguments.has("--delete-unconfirmed"),
    )


def _runs(profile: Profile, options: UndoOptions, notice: Callable[[str], None]) -> list[Run]:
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
