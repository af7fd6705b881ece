"""The commands that run without Typer, which takes as long to load as they take on a small tree.

Each is declared once, with the shell's flags, and read by the shell's parser. A line that this
parser does not take goes to Typer, which reads it from the same declaration, or gives the help or
the error.
"""

import importlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from zkui.shell.grammar import Arguments, Command, Flag, Parameter, UsageError
from zkui.terminal.boundary import FAILED, notify, run_guarded

MODULES = {
    "connect": "connect",
    "export": "export",
    "import": "transfer",
    "diff": "diff",
    "copy": "transfer",
    "undo": "undo",
    "status": "status",
}
BAD_USAGE = 2

_SHORT = {"--output": "-o", "--yes": "-y"}


class Quick(NamedTuple):
    summary: str
    words: dict[str, str]
    """The help of each argument, by its name. An optional one is in brackets."""
    flags: Sequence[Flag]
    run: Callable[[Arguments], int | None]
    failed: int = FAILED
    """The exit status of a failure."""

    def execute(self, arguments: Arguments) -> int:
        def command() -> int | None:
            try:
                return self.run(arguments)
            except UsageError as error:
                notify(f"zkui: {error}")
                return BAD_USAGE

        return run_guarded(command, self.failed)


def spellings(flag: Flag) -> list[str]:
    return [flag.name, _SHORT[flag.name]] if flag.name in _SHORT else [flag.name]


def takes_number(flag: Flag) -> bool:
    return flag.value == "N"


def find(name: str) -> Quick:
    command: Quick = getattr(importlib.import_module(f"zkui.cli.{MODULES[name]}"), name.upper())
    return command


def run(line: list[str]) -> int | None:
    """The exit status, or None if the line is one for Typer."""
    if not line or line[0] not in MODULES:
        return None
    command = find(line[0])
    parameters = [Parameter(word, optional=word.startswith("[")) for word in command.words]
    flags = {name: flag for flag in command.flags for name in spellings(flag)}
    grammar = Command(line[0], command.summary, parameters, flags, lambda *_: None, "")
    try:
        arguments = grammar.parse(line[1:])
    except UsageError:
        return None
    # Typer also takes 10_000, 5.0, and an id with the padding that `undo --list` gives it.
    numbers = (arguments.value(flag.name) for flag in command.flags if takes_number(flag))
    if not all(text is None or text.isdecimal() for text in numbers):
        return None
    return command.execute(arguments)
