"""`zkui export`."""

import sys

from zkui.cli.quick import Quick
from zkui.cli.sides import file_or_stream
from zkui.connections.locations import resolve_location
from zkui.shell import subtree_flags as flags
from zkui.shell.grammar import Arguments
from zkui.znodes import paths


def _export(arguments: Arguments) -> None:
    from zkui.cli.bulk import connections
    from zkui.operations.export import export_subtree
    from zkui.terminal.operator import TerminalOperator

    scope, rate = flags.scope(arguments), flags.rate(arguments)
    profile, root = resolve_location(arguments.words[0])
    output = arguments.value(flags.OUTPUT.name)
    file = None if output is None else file_or_stream(output)
    with connections() as connect:
        export_subtree(
            connect(profile),
            root or paths.ROOT,
            file or sys.stdout.buffer,
            TerminalOperator(shows_progress=bool(file) or not sys.stdout.isatty()),
            scope=scope,
            acls=not arguments.has("--no-acl"),
            ephemeral=arguments.has("--ephemeral"),
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=rate,
        )


EXPORT = Quick(
    "Write a subtree as YAML.", {"LOCATION": "TARGET or TARGET:/path."}, flags.EXPORT, _export
)
