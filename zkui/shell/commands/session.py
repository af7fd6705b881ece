"""The commands about the shell itself: where it is, and what it has run."""

import contextlib

from zkui.connections import requests
from zkui.connections.errors import NoAuth
from zkui.connections.locations import resolve_target
from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    PATH_OR_HERE,
    Arguments,
    Kind,
    Parameter,
)
from zkui.znodes import paths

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


@command("quit", "Leave the shell")
def quit_shell(shell: Shell, _: Arguments) -> None:
    shell.finished = True


exit_shell = command("exit", "The same as quit")(quit_shell.run)


@command("history", "List the last commands", JSON)
def history(shell: Shell, _: Arguments) -> Result:
    last = list(enumerate(shell.history))[-_HISTORY_SHOWN:]
    return Text(
        [f"{number} - {line}" for number, line in last],
        [{"number": number, "line": line} for number, line in last],
    )
