"""The commands about the shell itself: where it is, what it has run, and its help."""

import contextlib
import itertools
from collections.abc import Iterator

from zkui.connections import requests
from zkui.connections.errors import NoAuth
from zkui.connections.locations import resolve_target
from zkui.reports.results import Result, Text
from zkui.shell import runner, table, words
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    PATH_OR_HERE,
    Arguments,
    Command,
    Kind,
    Parameter,
    UsageError,
    whole_number,
)
from zkui.shell.table import command
from zkui.znodes import paths
from zkui.znodes.styled import Line

_HISTORY_SHOWN = 11


@command("cd", "Change the current node; - goes back", PATH_OR_HERE, stops_script=True)
def cd(shell: Shell, arguments: Arguments) -> None:
    word = arguments.word(0)
    if word is None or word == "-":
        path = shell.previous_cwd if word else paths.ROOT
    else:
        path = shell.path(word if word == paths.ROOT else word.removesuffix("/"))
    # An unreadable node may have readable children.
    with contextlib.suppress(NoAuth):
        shell.read(requests.stat(path))
    shell.previous_cwd, shell.cwd = shell.cwd, path


@command("pwd", "Print the current node's path", JSON)
def pwd(shell: Shell, _: Arguments) -> Result:
    return Text([shell.cwd], {"path": shell.cwd})


@command(
    "connect",
    "Open a new session, here or elsewhere",
    Parameter("target", Kind.TARGET, optional=True),
    stops_script=True,
)
def connect(shell: Shell, arguments: Arguments) -> None:
    target = arguments.word(0)
    shell.connect(shell.profile if target is None else resolve_target(target))


@command("close", "End the session")
def close(shell: Shell, _: Arguments) -> None:
    shell.disconnect()


@command("exit", "The same as quit")
@command("quit", "Leave the shell")
def quit_shell(shell: Shell, _: Arguments) -> None:
    shell.finished = True


@command("history", "List the last commands", JSON)
def history(shell: Shell, _: Arguments) -> Result:
    last = list(enumerate(shell.history))[-_HISTORY_SHOWN:]
    return Text(
        [f"{number} - {line}" for number, line in last],
        [{"number": number, "line": line} for number, line in last],
    )


@command("redo", "Run a command of the history again", Parameter("cmdno"))
def redo(shell: Shell, arguments: Arguments) -> None:
    number = whole_number(arguments.words[0], "redo")
    if not 0 <= number < len(shell.history) - 1:
        raise UsageError("Command index out of range")
    line = words.split(shell.history[number])
    if line[0] == "redo":
        raise UsageError("No redoing redos")
    if line[1:] == [runner.HIDDEN]:
        raise UsageError("That line may have held a credential, so it was not kept.")
    shell.history[-1] = shell.history[number]
    runner.execute(shell, runner.parse(shell, line))


@command(
    "help", "List the commands, or explain one", Parameter("command", Kind.COMMAND, optional=True)
)
def show_help(_: Shell, arguments: Arguments) -> Result:
    name = arguments.word(0)
    return _HelpText(None if name is None else table.require(name))


class _HelpText(Result):
    def __init__(self, topic: Command | None) -> None:
        self._topic = topic

    def plain(self) -> Iterator[str]:
        return ("".join(text for text, _ in line) for line in self.styled())

    def styled(self) -> Iterator[Line]:
        if self._topic:
            yield from ([(self._topic.usage, "strong")], [(f"{self._topic.summary}.", "plain")])
            for flag in self._topic.flags.values():
                yield [(f"  {f'{flag.name} {flag.value}':20} ", "key"), (flag.help, "plain")]
            return
        for group, entries in itertools.groupby(table.everything(), lambda entry: entry.group):
            yield [(group, "strong")]
            yield from ([(f"  {e.name:22}", "key"), (e.summary, "plain")] for e in entries)
        yield [("`help COMMAND` gives its flags.", "muted")]
