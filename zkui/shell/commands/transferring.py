"""cp, mv, diff, export and import."""

import tempfile
from typing import BinaryIO, cast

from zkui.files import user_path
from zkui.reports.results import Result, Text
from zkui.shell import subtree_flags as flags
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, PATH_OR_HERE, Arguments, Kind, Parameter
from zkui.shell.places import Places
from zkui.shell.table import command
from zkui.shell.writes import SHORT_YES, options_of

_EXPORT_IN_MEMORY = 64_000_000
_FROM_TO = (Parameter("source", Kind.PATH), Parameter("destination", Kind.PATH))


@command("cp", "Copy a subtree, here or to TARGET:/path", *flags.TRANSFER, SHORT_YES, *_FROM_TO)
def copy(shell: Shell, arguments: Arguments) -> None:
    from zkui.operations.transfer import copy_subtree

    transfer, writing = flags.transfer(arguments), options_of(arguments)
    with Places(shell) as places:
        source, destination = places.source(arguments.words[0]), places.place(arguments.words[1])
        copy_subtree(*source, *destination, shell.console, transfer, writing)


@command("mv", "Move or rename a subtree", *flags.MOVE, SHORT_YES, *_FROM_TO)
def move(shell: Shell, arguments: Arguments) -> None:
    from zkui.operations.move import move_subtree

    writing, acl = options_of(arguments), flags.fallback_acl(arguments)
    with Places(shell) as places:
        origin, root = places.source(arguments.words[0])
        client, top = places.place(arguments.words[1])
        move_subtree(
            origin, root, client, top, shell.console, writing, home=shell.client, fallback_acl=acl
        )


@command(
    "diff",
    "Show what turns one subtree or export into another",
    *flags.READING,
    flags.RATE,
    JSON,
    Parameter("a", Kind.PATH),
    Parameter("b", Kind.PATH),
)
def diff(shell: Shell, arguments: Arguments) -> Result | None:
    from zkui.operations.diff import compare, show_differences
    from zkui.terminal.plans import json_head
    from zkui.writes.preview import as_json

    with Places(shell) as places:
        plan = compare(
            places.side(arguments.words[0]),
            places.side(arguments.words[1]),
            shell.console,
            scope=flags.scope(arguments),
            acls=not arguments.has("--no-acl"),
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=flags.rate(arguments),
        )
    if arguments.has("--json"):
        return Text([], json_head(plan) | {"changes": list(map(as_json, plan.changes))})
    show_differences(plan, shell.console)
    return None


@command(
    "export",
    "Write a subtree as YAML",
    flags.OUTPUT._replace(name="-o", help="the same as --output"),
    *flags.EXPORT,
    JSON,
    PATH_OR_HERE,
)
def export(shell: Shell, arguments: Arguments) -> None:
    from zkui.operations.export import export_subtree
    from zkui.sources.export.writer import ExportSummary

    name = [*arguments.flags.get("--output", ()), *arguments.flags.get("-o", ())][-1:]
    file = None if name in ([], ["-"]) else user_path(name[0])
    with Places(shell) as places, tempfile.SpooledTemporaryFile(_EXPORT_IN_MEMORY) as spool:
        client, root = places.source(arguments.word(0))

        def deliver(summary: ExportSummary) -> None:
            spool.seek(0)
            if arguments.has("--json"):
                where = {"file": str(file)} if file else {"yaml": spool.read().decode()}
                counts = {"nodes": summary.nodes, "bytes": summary.bytes}
                shell.console.show(Text([], {"path": root, **counts, **where}), as_json=True)
            elif not file:
                shell.console.answer(Text(line.decode().removesuffix("\n") for line in spool))

        export_subtree(
            client,
            root,
            file or cast("BinaryIO", spool),
            shell.console,
            scope=flags.scope(arguments),
            acls=not arguments.has("--no-acl"),
            ephemeral=arguments.has("--ephemeral"),
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=flags.rate(arguments),
            deliver=deliver,
        )


@command(
    "import",
    "Make a subtree match a file; with no path, where it came from",
    *flags.TRANSFER,
    SHORT_YES,
    Parameter("file", Kind.FILE),
    Parameter("path", Kind.PATH, optional=True),
)
def import_(shell: Shell, arguments: Arguments) -> None:
    from zkui.operations.transfer import import_file

    transfer, writing, word = flags.transfer(arguments), options_of(arguments), arguments.word(1)
    with Places(shell) as places:
        file = places.file(arguments.words[0])
        client, top = (shell.client, None) if word is None else places.place(word)
        import_file(file, client, top, shell.console, transfer, writing)
