"""`zkui import` and `zkui copy`."""

from zkui.cli.quick import Quick
from zkui.cli.sides import file_or_stream
from zkui.connections.locations import resolve_location
from zkui.shell import subtree_flags as flags
from zkui.shell.grammar import Arguments
from zkui.znodes import paths

_DESTINATION = {"LOCATION": "TARGET:/path, or TARGET for the source's own path."}


def _import(arguments: Arguments) -> None:
    from zkui.cli.bulk import connections
    from zkui.operations.transfer import import_file
    from zkui.shell.writes import options_of
    from zkui.terminal.operator import TerminalOperator

    writing, transfer = options_of(arguments), flags.transfer(arguments)
    source = file_or_stream(arguments.words[0])
    profile, top = resolve_location(arguments.words[1])
    with connections() as connect:
        import_file(source, connect(profile), top, TerminalOperator(), transfer, writing)


def _copy(arguments: Arguments) -> None:
    from zkui.cli.bulk import connections
    from zkui.operations.transfer import copy_subtree
    from zkui.shell.writes import options_of
    from zkui.terminal.operator import TerminalOperator

    writing, transfer = options_of(arguments), flags.transfer(arguments)
    (origin, root), (profile, top) = map(resolve_location, arguments.words)
    with connections() as connect:
        reader, writer = connect(origin), connect(profile)
        copy_subtree(reader, root or paths.ROOT, writer, top, TerminalOperator(), transfer, writing)


IMPORT = Quick(
    "Make a subtree match a file, after showing the plan.",
    {"FILE": "An export, a dump or plain YAML; - for stdin.", **_DESTINATION},
    flags.TRANSFER,
    _import,
)
COPY = Quick(
    "Copy a subtree, within or across ensembles, after showing the plan.",
    {"SOURCE": "TARGET or TARGET:/path.", **_DESTINATION},
    flags.TRANSFER,
    _copy,
)
