"""Top-level commands and groups of them: their declaration, help and usage errors."""

from collections.abc import Callable, Mapping, Sequence

from zkui.shell.grammar import Arguments, Flag, Parameter, Signature, UsageError
from zkui.terminal.boundary import FAILED, notify, run_guarded
from zkui.znodes.printable import redact

BAD_USAGE = 2
HELP = Flag("--help", "show this help", short="-h")

Run = Callable[[Arguments], int | None]
"""Returns the exit status. None is success."""


class CliSignature(Signature):
    """A signature on the command line. Its errors quote no word that may be a password."""

    def __init__(self, name: str, summary: str, *parts: Flag | Parameter) -> None:
        """`name` is all that is typed to run it, as in `zkui profile add`."""
        super().__init__(name, summary, *parts, HELP)

    @property
    def usage(self) -> str:
        return " ".join([self.name, "[OPTIONS]", *(each.usage for each in self.parameters)])

    def commands(self) -> Mapping[str, "CliSignature"]:
        """A group's commands, by the word that chooses each."""
        return {}

    def help(self) -> str:
        # Imported only now: no command may pay for Typer.
        from zkui.cli.help import render_help

        return render_help(self, self.commands().values())

    def unknown_flag(self, word: str) -> UsageError:
        from zkui.shell.hints.flags import flag_hint

        name = word.partition("=")[0]
        if name in self.spellings:
            return UsageError(f"{name} does not take a value.")
        hint = flag_hint(self.name, self.spellings, word) or f"`{self.name} --help` lists them."
        return UsageError(f"No such option: {redact(word)}. {hint}")

    def check_words(self, words: Sequence[str]) -> None:
        if missing := [each for each in self.parameters[len(words) :] if not each.optional]:
            raise UsageError(f"Missing argument {missing[0].name}. Usage: {self.usage}")
        if len(words) > len(self.parameters):
            from zkui.cli.hints import extra_argument_hint

            hint = extra_argument_hint(self, words)
            raise UsageError(f"Got an unexpected extra argument. {hint}Usage: {self.usage}")

    def execute(self, words: Sequence[str]) -> int:
        """Run with the words that follow the name, and return the exit status."""
        raise NotImplementedError


class CliCommand(CliSignature):
    """A top-level command: its signature, and the function that runs it."""

    def __init__(
        self, name: str, summary: str, *parts: Flag | Parameter, run: Run, failed: int = FAILED
    ) -> None:
        super().__init__(name, summary, *parts)
        self.run, self._failed = run, failed

    def execute(self, words: Sequence[str]) -> int:
        return _guarded(lambda: self._run(self.split(words)), self._failed)

    def _run(self, arguments: Arguments) -> int | None:
        if arguments.has(HELP.name):
            print(self.help())
            return 0
        self.check_words(arguments.words)
        return self.run(arguments)


def cli_command(name: str, summary: str, *parts: Flag | Parameter) -> Callable[[Run], CliCommand]:
    """Turn a function into a command that the shell lacks. It also needs a line in its group."""
    return lambda run: CliCommand(name, summary, *parts, run=run)


class CommandGroup(CliSignature):
    """`zkui` itself, or `zkui profile`: its first word chooses one of its commands."""

    def __init__(self, name: str, summary: str, *members: CliSignature | Flag) -> None:
        flags = (each for each in members if isinstance(each, Flag))
        super().__init__(name, summary, *flags, Parameter("COMMAND"))
        self._commands = [each for each in members if isinstance(each, CliSignature)]

    def commands(self) -> Mapping[str, CliSignature]:
        return {command.name.split()[-1]: command for command in self._commands}

    def find(self, name: str) -> CliSignature | None:
        return self.commands().get(name)

    def execute(self, words: Sequence[str]) -> int:
        return _guarded(lambda: self.run(self.split(words, flags_first=True)), FAILED)

    def run(self, arguments: Arguments) -> int:
        if arguments.has(HELP.name):
            print(self.help())
            return 0
        if not arguments.words:
            notify(self.help())
            return BAD_USAGE
        name, *words = arguments.words
        if command := self.find(name):
            return command.execute(words)
        if name == "help":
            return self.execute([*words, HELP.name])
        hint = self.command_hint(arguments.words) or f"`{self.name} --help` lists them."
        raise UsageError(f"No such command '{redact(name)}'. {hint}")

    def command_hint(self, line: Sequence[str]) -> str | None:
        """What to type in place of a line whose first word is none of the commands."""
        from zkui.cli.hints import meant_member

        meant = meant_member(line[0], self.commands())
        return meant and f"Did you mean `{self.name} {meant}`?"


def _guarded(run: Callable[[], int | None], failed: int) -> int:
    def report_bad_usage() -> int | None:
        try:
            return run()
        except UsageError as error:
            notify(f"zkui: {error}")
            return BAD_USAGE

    return run_guarded(report_bad_usage, failed)
