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
    from zkui.shell.writes import options_of
    from zkui.terminal import undo_list
    from zkui.terminal.operator import TerminalOperator
    from zkui.writes.undo.journal import history

    writing, entry_id = options_of(arguments), arguments.number("--id")
    listing, as_json = arguments.has("--list"), arguments.has(JSON.name)
    if as_json and not listing:
        raise InputError("--json goes with --list.")
    profile, fallback_acl = resolve_target(arguments.words[0]), flags.fallback_acl(arguments)
    with connections() as connect:
        if listing:
            entries = history(connect(profile))
            if as_json:
                print(json.dumps(list(map(undo_list.as_json, entries)), indent=2))
            elif entries:
                print(*map(undo_list.as_line, entries), sep="\n")
            else:
                notify(undo_list.EMPTY)
        else:
            undo_change(
                connect(profile),
                TerminalOperator(),
                writing,
                entry_id=entry_id,
                fallback_acl=fallback_acl,
                skip_changed=arguments.has("--skip-changed"),
            )


UNDO = Quick(
    "Revert zkui's last change to an ensemble, after showing the plan.",
    {"TARGET": "A profile or a connect string."},
    flags.UNDO,
    _undo,
)
