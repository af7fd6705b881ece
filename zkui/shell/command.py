"""`@command`, which declares a command for the shell, and optionally for the top level too."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from zkui.connections.errors import Refused
from zkui.reports.results import Result
from zkui.shell.context import NeedsServer, Shell
from zkui.shell.grammar import IMPLIED, PRETTY, Arguments, Flag, Parameter, Signature
from zkui.terminal.boundary import FAILED

Run = Callable[[Shell, Arguments], Result | None]


class TopLevel(NamedTuple):
    """What differs when a command is run as `zkui NAME`. Its flags and its function do not."""

    summary: str
    parameters: Sequence[Parameter]
    """Each must name its ensemble, since there is no session and no current node."""
    name: str | None = None
    """Its name there, if not the shell's. `cli/table.py` then needs a line for it."""
    failed: int = FAILED
    """The exit status of a failure."""
    target_first: bool = False
    """Whether the first word is the shell's own target, as in `zkui shell TARGET NAME`."""


class Command(Signature):
    """A shell command: its signature, and the function that runs it."""

    def __init__(
        self,
        name: str,
        summary: str,
        *parts: Flag | Parameter,
        run: Run,
        stops_script: bool = False,
        top_level: TopLevel | None = None,
    ) -> None:
        super().__init__(name, summary, *parts)
        self.run, self.top_level = run, top_level
        self.stops_script = stops_script
        """Whether a script stops if it fails, since what follows would act in the wrong place."""

    @property
    def takes_value(self) -> bool:
        return any(parameter.name in ("data", "new") for parameter in self.parameters)


def command(
    name: str,
    summary: str,
    *parts: Flag | Parameter,
    stops_script: bool = False,
    top_level: TopLevel | None = None,
) -> Callable[[Run], Command]:
    """Turn a function into a `Command`. It also needs its line in `shell/table.py`."""
    return lambda run: Command(
        name, summary, *parts, run=run, stops_script=stops_script, top_level=top_level
    )


class Invocation(NamedTuple):
    """A command with its parsed arguments."""

    command: Command
    arguments: Arguments

    @classmethod
    def parse(cls, shell: Shell, command: Command, words: Sequence[str]) -> "Invocation":
        """Parse the words, and add the flags that were given to `zkui shell` itself."""
        arguments = command.parse(words)
        for flag in shell.implied_flags & command.flags.keys():
            arguments.flags.setdefault(flag, [IMPLIED])
        return cls(command, arguments)

    def execute(self, shell: Shell) -> None:
        """Run the command and show its result. Errors are raised."""
        if shell.transaction:
            shell.transaction.admit(self.command, self.arguments)
        has_choice = PRETTY.name in self.command.flags and not shell.console.interactive
        shell.console.pretty = self.arguments.has(PRETTY.name) if has_choice else None
        try:
            result = self.command.run(shell, self.arguments)
            if result is not None:
                shell.console.answer(result, self.arguments.has("--json"))
        except NeedsServer:
            name = " ".join([self.command.name, *filter(self.arguments.has, ("-w", "--delete"))])
            raise Refused(f"{name} needs a server, and {shell.name} is not one.") from None
