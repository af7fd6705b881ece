"""The one command table."""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from zkui.command_names import SHELL_COMMANDS
from zkui.shell.grammar import Arguments, Command, Flag, Parameter, UsageError
from zkui.znodes.printable import redact

if TYPE_CHECKING:
    from zkui.reports.results import Result
    from zkui.shell.context import Shell

Run = TypeVar("Run", bound="Callable[[Shell, Arguments], Result | None]")

# The modules of `commands`, and their headings in the help.
_FAMILIES = {
    "reading": "Read",
    "writing": "Write",
    "searching": "Search",
    "session": "Session",
    "identity": "Identity",
    "watches": "Watches",
    "quotas": "Quotas",
    "ensemble": "Ensemble",
    "editing": "Write",
    "transactions": "Transactions",
    "transferring": "Subtrees",
    "undoing": "Subtrees",
    "following": "Follow",
    "applications": "Administer",
    "health": "Administer",
    "administering": "Administer",
}

_commands: dict[str, Command] = {}


def command(
    name: str, summary: str, *parts: Flag | Parameter, stops_script: bool = False
) -> Callable[[Run], Run]:
    def declare(run: Run) -> Run:
        parameters = [part for part in parts if isinstance(part, Parameter)]
        flags = {part.name: part for part in parts if isinstance(part, Flag)}
        group = _FAMILIES[run.__module__.rpartition(".")[2]]
        _commands[name] = Command(name, summary, parameters, flags, run, group, stops_script)
        return run

    return declare


def find(name: str) -> Command | None:
    if name not in _commands and name in SHELL_COMMANDS:
        importlib.import_module(f"zkui.shell.commands.{SHELL_COMMANDS[name]}")
    return _commands.get(name)


def require(name: str) -> Command:
    found = find(name)
    if found is None:
        from zkui.spelling import nearest

        meant = nearest(name, SHELL_COMMANDS)
        hint = f"Did you mean {meant}?" if meant else "`help` lists the commands."
        raise UsageError(f"Command not found: Command not found {redact(name)}\n{hint}")
    return found


def everything() -> Sequence[Command]:
    order = list(_FAMILIES.values())
    return sorted(map(require, SHELL_COMMANDS), key=lambda entry: order.index(entry.group))
