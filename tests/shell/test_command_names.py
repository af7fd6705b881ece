"""The table of commands, and what its names mean for profiles."""

import importlib
import pkgutil

from zkui.connections.profiles.names import RESERVED_COMMANDS
from zkui.shell import commands, table
from zkui.shell.command import Command


def test_every_declared_command_is_in_the_table_under_its_name():
    names = [f"{commands.__name__}.{each.name}" for each in pkgutil.iter_modules(commands.__path__)]
    declared = {
        value.name: value
        for module in [table, *map(importlib.import_module, names)]
        for value in vars(module).values()
        if isinstance(value, Command)
    }
    assert declared == {name: table.find(name) for name in table.COMMANDS}


def test_every_reserved_name_is_a_command():
    assert table.COMMANDS.keys() >= RESERVED_COMMANDS
