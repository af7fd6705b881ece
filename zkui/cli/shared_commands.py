"""Runs a shell command as `zkui NAME`, as for export, import, diff, copy, undo and status."""

import functools
import gc

from zkui.cli.command import CliCommand
from zkui.connections.locations import Location
from zkui.shell.command import Command, Invocation, TopLevel
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.grammar import Arguments
from zkui.sources.location import parse_source


def at_top_level(command: Command | None) -> CliCommand | None:
    """The top-level form of a shell command, if it declares one."""
    if command is None or (top_level := command.top_level) is None:
        return None
    return CliCommand(
        f"zkui {top_level.name or command.name}",
        top_level.summary,
        *command.flags.values(),
        *top_level.parameters,
        run=functools.partial(_run, command, top_level),
        failed=top_level.failed,
    )


def _run(command: Command, top_level: TopLevel, arguments: Arguments) -> int:
    target = (
        parse_source(arguments.words.pop(0), profile_wins=True) if top_level.target_first else None
    )
    console = StandardStreams(top_level=True)
    shell = Shell(target.profile if isinstance(target, Location) else target, console)
    shell.is_top_level = shell.stdin_is_free = True
    # Nodes and changes hold no cycles, and the collector would scan a million again and again.
    gc.disable()
    try:
        Invocation(command, arguments).execute(shell)
    finally:
        shell.close()
        gc.freeze()
        gc.enable()
    return shell.exit_status
