import importlib
import pkgutil

from zkui.command_names import SHELL_COMMANDS
from zkui.shell import commands, table


def test_every_command_is_listed_with_its_module():
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    declared = {
        name: command.run.__module__.rpartition(".")[2] for name, command in table._commands.items()
    }
    assert declared == SHELL_COMMANDS
