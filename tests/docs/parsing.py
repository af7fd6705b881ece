"""Puts a command line through zkui's own parsers, and runs nothing."""

import shlex

import typer

from zkui.cli.commands import app
from zkui.shell import table
from zkui.shell.main import parse_arguments


def parse(line):
    """Raises what zkui would report."""
    program, *words = shlex.split(line)
    assert program == "zkui"
    if words[:1] == ["shell"]:
        if command := parse_arguments(words[1:])[1].words:
            table.require(command[0]).parse(command[1:])
        return
    command = typer.main.get_command(app)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    command.make_context("zkui", words)
