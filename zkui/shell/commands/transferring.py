"""The commands cp, mv, diff, export and import."""

import sys
from collections.abc import Sequence
from typing import BinaryIO, cast

from zkui.errors import InputError
from zkui.files import user_path
from zkui.reports.results import Result, Text
from zkui.shell import subtree_flags as flags
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    LOG_DIR,
    PATH_OR_HERE,
    SHOW_SECRETS,
    Arguments,
    Flag,
    Kind,
    Parameter,
    UsageError,
)
from zkui.shell.places import Places
from zkui.sources.opening import Place, with_log_dir
from zkui.sources.source import require_server
from zkui.terminal.boundary import TROUBLE
from zkui.znodes import paths

_EXPORT_IN_MEMORY = 64_000_000
_FROM_TO = (Parameter("source", Kind.PATH), Parameter("destination", Kind.PATH))
_SOURCE = Parameter(
    "SOURCE", Kind.SOURCE, help="TARGET[:/path], FILE[:/path], DIR[@WHEN][:/path], or - for stdin"
)
_DESTINATION = Parameter(
    "LOCATION", Kind.LOCATION, help="TARGET:/path, or TARGET for the source's own path"
)


def _transfer(shell: Shell, arguments: Arguments, *, from_file: bool) -> None:
    from zkui.operations.transfer import transfer_tree
    from zkui.shell.writes import options_of

    writing, options, word = options_of(arguments), flags.transfer(arguments), arguments.words[0]
    with Places(shell) as places:
        source = places.file(word) if from_file else places.source(word)
        [source] = with_log_dir([source], arguments.value(LOG_DIR.name))
        client, top = places.on_server(arguments.word(1))
        transfer_tree(source, client, top, shell.console, options, writing)


@command(
    "cp",
    "Copy a subtree, here or to TARGET:/path",
    *flags.TRANSFER,
    *_FROM_TO,
    top_level=TopLevel(
        "Copy a subtree, within or across ensembles, after showing the plan.",
        [_SOURCE, _DESTINATION],
        name="copy",
    ),
)
def copy(shell: Shell, arguments: Arguments) -> None:
    _transfer(shell, arguments, from_file=False)


@command(
    "import",
    "Make a subtree match a file or folder; with no path, where it came from",
    *flags.TRANSFER,
    Parameter("file", Kind.FILE),
    PATH_OR_HERE,
    top_level=TopLevel(
        "Make a subtree match a file, a folder or a past moment, after showing the plan.",
        [
            Parameter(
                "FILE",
                Kind.FILE,
                help="an export, a dump, YAML, .properties, a folder or DIR@WHEN[:/path]; or -",
            ),
            _DESTINATION,
        ],
    ),
)
def import_(shell: Shell, arguments: Arguments) -> None:
    _transfer(shell, arguments, from_file=True)


@command("mv", "Move or rename a subtree", *flags.MOVE, *_FROM_TO)
def move(shell: Shell, arguments: Arguments) -> None:
    from zkui.operations.move import move_subtree
    from zkui.shell.writes import options_of

    writing, acl, home = options_of(arguments), flags.fallback_acl(arguments), shell.client
    with Places(shell) as places:
        source = places.source(arguments.words[0])
        if not isinstance(source, Place):
            raise InputError("mv takes nodes only from a server. cp copies them.")
        origin, root = require_server(source.source), source.path or paths.ROOT
        client, top = places.on_server(arguments.words[1])
        move_subtree(origin, root, client, top, shell.console, writing, home=home, fallback_acl=acl)


@command(
    "diff",
    "Show how two subtrees or files differ",
    *flags.READING,
    flags.RATE,
    JSON,
    SHOW_SECRETS,
    Parameter("a", Kind.PATH),
    Parameter("b", Kind.PATH),
    top_level=TopLevel(
        "Show how A and B differ. Exits 0 if nodes, data and ACLs match, 1 if not, 2 on trouble.",
        [_SOURCE._replace(name="A"), _SOURCE._replace(name="B", help="the same")],
        failed=TROUBLE,
    ),
)
def diff(shell: Shell, arguments: Arguments) -> Result | None:
    from zkui.operations.diff import compare, show_differences
    from zkui.writes.plan_json import change_json, diff_head, json_lines

    scope, rate = flags.scope(arguments), flags.rate(arguments)
    with Places(shell) as places:
        sides = [places.side(word) for word in arguments.words]
        a, b = with_log_dir(sides, arguments.value(LOG_DIR.name))
        plan = compare(
            a,
            b,
            shell.console,
            scope=scope,
            acls=not arguments.has("--no-acl"),
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=rate,
            typed=arguments.words,
        )
    plan.masking = plan.masking._replace(enabled=not arguments.has(SHOW_SECRETS.name))
    shell.exit_status = 1 if plan.changes else 0
    if not arguments.has(JSON.name):
        show_differences(plan, shell.console)
    elif shell.is_top_level:
        shell.console.show_json(json_lines(diff_head(plan), plan))
    else:
        changes = [change_json(change, plan) for change in plan.changes]
        return Text([], diff_head(plan) | {"changes": changes})
    return None


@command(
    "export",
    "Write a subtree as YAML, files or a data directory",
    *flags.EXPORT,
    JSON,
    PATH_OR_HERE,
    top_level=TopLevel("Write a subtree as YAML, files or a data directory.", [_SOURCE]),
)
def export(shell: Shell, arguments: Arguments) -> None:
    if (directory := arguments.value(flags.SNAPSHOT.name)) is not None:
        problem = "cannot go with --snapshot, which writes all but the ephemerals to DIR"
        _refuse_flags(arguments, (*flags.YAML_EXPORT, flags.FILES), problem, but=[LOG_DIR])
        _export_snapshot(shell, arguments, directory)
        return
    _refuse_flags(arguments, flags.SNAPSHOT_EXPORT, "needs --snapshot")
    if (folder := arguments.value(flags.FILES.name)) is not None:
        problem = "cannot go with --files, which writes the persistent nodes to DIR"
        _refuse_flags(arguments, flags.YAML_EXPORT, problem, but=flags.READING)
        _export_files(shell, arguments, folder)
    else:
        _export_yaml(shell, arguments)


def _refuse_flags(
    arguments: Arguments, refused: Sequence[Flag], problem: str, but: Sequence[Flag] = ()
) -> None:
    for flag in refused:
        if arguments.has(flag.name) and flag not in but:
            raise UsageError(f"{flag.name} {problem}.")


def _export_files(shell: Shell, arguments: Arguments, name: str) -> None:
    from zkui.operations.folder_export import export_folder

    if name in ("", "-"):
        raise UsageError("--files needs the name of a folder.")
    folder, scope, rate = user_path(name), flags.scope(arguments), flags.rate(arguments)
    with Places(shell) as places:
        [source] = with_log_dir([places.source(arguments.word(0))], arguments.value(LOG_DIR.name))
        summary = export_folder(
            source,
            folder,
            shell.console,
            scope=scope,
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=rate,
        )
    if arguments.has(JSON.name):
        found = {"nodes": summary.nodes, "bytes": summary.bytes, "folder": str(folder)}
        shell.console.show(Text([], found), as_json=True)


def _export_snapshot(shell: Shell, arguments: Arguments, directory: str) -> None:
    from zkui.operations.snapshot_export import export_snapshot

    if directory in ("", "-"):
        raise UsageError("--snapshot needs the name of a directory.")
    epoch, rate = arguments.number("--epoch", least=1), flags.rate(arguments)
    with Places(shell) as places:
        [source] = with_log_dir([places.source(arguments.word(0))], arguments.value(LOG_DIR.name))
        summary = export_snapshot(
            source,
            user_path(directory),
            shell.console,
            epoch=epoch,
            types=not arguments.has("--no-types"),
            rate=rate,
        )
    if arguments.has(JSON.name):
        where = {"file": str(summary.file), "zxid": hex(summary.zxid)}
        shell.console.show(Text([], vars(summary) | where), as_json=True)


def _export_yaml(shell: Shell, arguments: Arguments) -> None:
    import tempfile

    from zkui.operations.export import export_tree
    from zkui.sources.export.writer import ExportSummary
    from zkui.terminal.operator import TerminalOperator

    scope, rate, as_json = flags.scope(arguments), flags.rate(arguments), arguments.has(JSON.name)
    name = arguments.value(flags.OUTPUT.name)
    file = None if name is None or name == "-" else user_path(name)
    # The shell's console may be a pager or the browser, so there the YAML is collected first.
    streams = shell.is_top_level and not file and not as_json
    with Places(shell) as places, tempfile.SpooledTemporaryFile(_EXPORT_IN_MEMORY) as spool:
        [source] = with_log_dir([places.source(arguments.word(0))], arguments.value(LOG_DIR.name))

        def deliver(summary: ExportSummary) -> None:
            spool.seek(0)
            if as_json:
                root = source.path or (paths.ROOT if isinstance(source, Place) else None)
                where = {"file": str(file)} if file else {"yaml": spool.read().decode()}
                counts = {"nodes": summary.nodes, "bytes": summary.bytes}
                shell.console.show(Text([], {"path": root, **counts, **where}), as_json=True)
            elif not file:
                shell.console.answer(Text(line.decode().removesuffix("\n") for line in spool))

        export_tree(
            source,
            sys.stdout.buffer if streams else file or cast("BinaryIO", spool),
            TerminalOperator(shows_progress=not sys.stdout.isatty()) if streams else shell.console,
            scope=scope,
            acls=not arguments.has("--no-acl"),
            ephemeral=arguments.has("--ephemeral"),
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=rate,
            deliver=deliver,
        )
