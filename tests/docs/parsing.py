"""Puts a command line through zkui's own parser, and runs nothing."""

import shlex

from zkui.cli.command import CommandGroup
from zkui.cli.commands.shell import parse_arguments
from zkui.cli.table import ZKUI
from zkui.shell import table


def parse(line):
    """Raises what zkui would report."""
    program, *words = shlex.split(line)
    assert program == "zkui"
    if words[:1] == ["shell"]:
        if command := parse_arguments(words[1:])[1].words:
            table.require(command[0]).parse(command[1:])
        return
    command = ZKUI
    while words and isinstance(command, CommandGroup) and not words[0].startswith("-"):
        command = command.commands()[words.pop(0)]
    arguments = command.split(words)
    if not {"--help", "--version"} & arguments.flags.keys():
        command.check_words(arguments.words)
