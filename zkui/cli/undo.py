"""`zkui undo`."""

import json

from zkui.cli.quick import Quick
from zkui.connections.locations import resolve_target
from zkui.errors import InputError
from zkui.shell import subtree_flags as flags
from zkui.shell.grammar import JSON, Arguments
from zkui.terminal.boundary import notify


def _undo(arguments: Arguments) -> None:
    from zkui.cli.bulk import connections
    from zkui.operations.undo import undo_change
    from zkui.shell.undo_arguments import undo_options
    from zkui.shell.writes import options_of
    from zkui.terminal import undo_list
    from zkui.terminal.operator import TerminalOperator

    writing, options = options_of(arguments), undo_options(arguments)
    listing, as_json = arguments.has("--list"), arguments.has(JSON.name)
    if as_json and not listing:
        raise InputError("--json goes with --list.")
    profile = resolve_target(arguments.words[0])
    with connections() as connect:
        if not listing:
            undo_change(connect(profile), TerminalOperator(), writing, options)
            return
        rows = undo_list.rows(connect(profile).profile, options, notify)
        if as_json:
            print(json.dumps(list(map(undo_list.as_json, rows)), indent=2))
        elif rows:
            print(*map(undo_list.as_line, rows), sep="\n")
        else:
            notify(undo_list.EMPTY)


UNDO = Quick(
    "Revert zkui's last change to an ensemble, after showing the plan.",
    {"TARGET": "A profile or a connect string."},
    flags.UNDO,
    _undo,
)
