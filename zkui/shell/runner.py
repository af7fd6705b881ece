"""Runs one command line, from the prompt, a script or the browser."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from zkui.connections.errors import ConnectError, NoAuth
from zkui.connections.profile import Profile
from zkui.errors import ZkuiError
from zkui.shell import table, words
from zkui.shell.command import Command, Invocation
from zkui.shell.context import Shell
from zkui.shell.error_lines import ZKCLI_COMMANDS, zkcli_line
from zkui.shell.grammar import Kind
from zkui.terminal.boundary import Interrupted

_SECRET_NAME = r"(?i)pass|pwd|secret|token|credential|jaas|(?:api|access|private)[-_. ]?key"
# The hash in a digest ACL can be cracked, and people type passwords there by mistake.
_LOGIN = r"(?i)digest:|auth:|:[^:@]*@"
# user:password, where an id belongs.
_NO_SCHEME = r"(?:^|[=,])(?!(?:world|ip|sasl|x509|\*):)[^=,:]+:"


class Outcome(NamedTuple):
    failed: bool = False
    stops_script: bool = False


def run_words(shell: Shell, line: Sequence[str], parsed: Invocation | None = None) -> Outcome:
    """Run a command and show its result or its error. Only Ctrl+C is raised."""
    shell.output_lock.acquire()
    try:
        (parsed or table.parse(shell, line)).execute(shell)
    except Interrupted:
        raise
    except ZkuiError as error:
        if shell.transaction:
            shell.transaction.failed = True
        command = table.find(line[0])
        shell.console.notice(said := _message(shell, command, line, error))
        has_digest = isinstance(shell.target, Profile) and shell.target.digest
        if isinstance(error, NoAuth) and has_digest and error.hint not in said:
            # zkCli has no profiles, so no script of its own meets this line.
            shell.console.notice(error.hint)
        return Outcome(
            failed=True,
            stops_script=isinstance(error, ConnectError) or bool(command and command.stops_script),
        )
    finally:
        try:
            shell.print_watch_events()
        finally:
            shell.output_lock.release()
    return Outcome()


def _message(shell: Shell, command: Command | None, line: Sequence[str], error: ZkuiError) -> str:
    """A script gets zkCli's words where there are any. Others get zkui's, and what to try."""
    is_own = command is not None and command.name not in ZKCLI_COMMANDS
    if not shell.console.interactive and (text := zkcli_line(error, is_own=is_own)):
        return text
    if command is None:
        return str(error)
    from zkui.shell.hints.lines import with_hint

    return with_hint(shell, command, line[1:], error)


def run_line(
    shell: Shell, line: str, found: Sequence[str] = (), parsed: Invocation | None = None
) -> Outcome:
    found = found or words.split(line)
    if not found:
        return Outcome()
    shell.history.append(for_history(shell, line, found))
    return run_words(shell, found, parsed)


def for_history(shell: Shell, line: str, found: Sequence[str]) -> str:
    unwanted = shell.console.interactive and line[0].isspace()
    if unwanted or holds_secret(found, shell.cwd):
        return f"{found[0] if table.find(found[0]) else '?'} {words.HIDDEN}"
    return line


def holds_secret(line: Sequence[str], cwd: str = "/") -> bool:
    """Whether a line may hold a credential, mistyped ones included."""
    command, rest = table.find(line[0]), line[1:]
    if command is None:
        # It may be a misspelt addauth, or a password meant for another window.
        return len(rest) != 1 or not rest[0].startswith("/") or holds_secret(["ls", *rest])
    if any(parameter.kind is Kind.SECRET for parameter in command.parameters):
        return bool(rest)
    takes_ids = any(flag.kind is Kind.SECRET for flag in command.flags.values())
    if takes_ids and any(re.search(_NO_SCHEME, word) for word in rest if not word.startswith("/")):
        return True
    steps = map(words.split, rest) if command.name == "txn" else ()
    if any(len(step) > 1 and holds_secret(step, cwd) for step in steps):
        return True
    if command.takes_value and len(rest) > 1 and re.search(_SECRET_NAME, " ".join([cwd, *rest])):
        return True
    return any(":" in word and re.search(_LOGIN, word) for word in rest)
