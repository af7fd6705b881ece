"""undo."""

from zkui.connections.locations import resolve_target
from zkui.reports.results import Result, Text
from zkui.shell import subtree_flags as flags
from zkui.shell.context import Shell
from zkui.shell.grammar import Arguments, Kind, Parameter, UsageError
from zkui.shell.places import Places
from zkui.shell.table import command
from zkui.shell.writes import SHORT_YES, options_of


@command(
    "undo",
    "Revert zkui's last change",
    *flags.UNDO,
    SHORT_YES,
    Parameter("target", Kind.TARGET, optional=True),
)
def undo(shell: Shell, arguments: Arguments) -> Result | None:
    from zkui.operations.undo import undo_change
    from zkui.shell.undo_arguments import undo_options
    from zkui.terminal import undo_list

    options = undo_options(arguments)
    listing, target = arguments.has("--list"), arguments.word(0)
    if arguments.has("--json") and not listing and "--json" not in shell.implied_flags:
        raise UsageError("--json goes with --list.")
    with Places(shell) as places:
        client = shell.client if target is None else places.client_of(resolve_target(target))
        if listing:
            rows = undo_list.rows(client.profile, options, shell.console.notice)
            if not rows and not arguments.has("--json"):
                shell.console.notice(undo_list.EMPTY)
            return Text(map(undo_list.as_line, rows), list(map(undo_list.as_json, rows)))
        undo_change(client, shell.console, options_of(arguments), options)
    return None
