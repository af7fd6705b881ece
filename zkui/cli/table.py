"""The table of the top-level commands. Those that the shell has too come from its table."""

from collections.abc import Callable, Mapping, Sequence

from zkui.cli import commands
from zkui.cli.command import CliSignature, CommandGroup
from zkui.shell import table as shell_table
from zkui.shell.grammar import Arguments, Flag, UsageError

# Each is a lambda, so that only the module in use is imported.
_COMMANDS: dict[str, Callable[[], CliSignature | None]] = {
    "demo": lambda: commands.demo.demo,
    "connect": lambda: commands.connect.connect,
    "shell": lambda: commands.shell.SHELL,
    "copy": lambda: _from_shell("cp"),
    "top": lambda: commands.top.top_command(),
    "verify": lambda: commands.verify.VERIFY,
    "completion": lambda: commands.completion.completion_for(ZKUI),
    "profile": lambda: commands.profile.PROFILE,
}
_VERSION = Flag("--version", "show the version")


def _from_shell(name: str) -> CliSignature | None:
    from zkui.cli.shared_commands import at_top_level

    return at_top_level(shell_table.find(name))


class _Zkui(CommandGroup):
    def find(self, name: str) -> CliSignature | None:
        found = _COMMANDS[name]() if name in _COMMANDS else _from_shell(name)
        return found if found and found.name == f"zkui {name}" else None

    def commands(self) -> Mapping[str, CliSignature]:
        names = sorted({*_COMMANDS, *shell_table.COMMANDS})
        return {name: command for name in names if (command := self.find(name))}

    def command_hint(self, line: Sequence[str]) -> str | None:
        from zkui.cli.hints import top_level_hint

        return top_level_hint(line, self.commands())

    def unknown_flag(self, word: str) -> UsageError:
        if (flag := f"-{word.lstrip('-')}") in commands.shell.SHELL.flags:
            return UsageError(f"{flag} is an option of `zkui shell`. Put `shell` before it.")
        return super().unknown_flag(word)

    def run(self, arguments: Arguments) -> int:
        if not arguments.has(_VERSION.name):
            return super().run(arguments)
        from importlib.metadata import version

        print(f"zkui {version('zkui')}")
        return 0


ZKUI: CommandGroup = _Zkui(
    "zkui", "A live terminal browser, shell and admin console for Apache ZooKeeper.", _VERSION
)
