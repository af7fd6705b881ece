"""The command undo."""

import time

from zkui.connections.locations import resolve_target
from zkui.errors import InputError
from zkui.operations.undo import undo_change
from zkui.reports.results import Result, Text
from zkui.shell import subtree_flags as flags
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, Arguments, Kind, Parameter
from zkui.shell.places import Places
from zkui.shell.writes import options_of
from zkui.terminal import undo_list
from zkui.writes.undo.planning import UndoOptions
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
    if arguments.has(JSON.name) and not listing and JSON.name not in shell.implied_flags:
        raise InputError("--json goes with --list.")
    with Places(shell) as places:
        client = shell.client if target is None else places.client_of(resolve_target(target))
        if listing:
            rows = undo_list.rows(client.profile, options, shell.console.notice)
            if not rows and not arguments.has(JSON.name):
                shell.console.notice(undo_list.EMPTY)
            return Text(map(undo_list.as_line, rows), list(map(undo_list.as_json, rows)))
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
