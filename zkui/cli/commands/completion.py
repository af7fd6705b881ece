"""`zkui completion`: the script for a shell, and the answers that the script asks for."""

import contextlib
import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from zkui import background
from zkui.cli import completion
from zkui.cli.command import CliCommand, CommandGroup
from zkui.shell.grammar import Arguments, Flag, Parameter, UsageError

if TYPE_CHECKING:
    from zkui.cli.completion.candidates import Candidate

_DIALECTS = ("bash", "zsh", "fish")
_SECONDS = 3
_SPECIAL = re.compile(r"[^\w@%+,./:=-]")


def completion_for(root: CommandGroup) -> CliCommand:

    def run(arguments: Arguments) -> None:
        dialect = arguments.words[0]
        if dialect not in _DIALECTS:
            raise UsageError("SHELL is bash, zsh or fish.")
        if arguments.has("--answer"):
            _answer(root, dialect)
        else:
            print(Path(completion.__file__).with_name(f"zkui.{dialect}").read_text(), end="")

    return CliCommand(
        "zkui completion",
        "Print the script that makes Tab complete commands, profiles and live paths.",
        Parameter("SHELL", choices=_DIALECTS, help="bash, zsh or fish"),
        Flag("--answer", help=""),  # Only the scripts use it, so the help leaves it out.
        run=run,
    )


def _answer(root: CommandGroup, dialect: str) -> None:
    """Print the candidates for the line on stdin, in the form that the dialect's script reads."""
    from zkui.cli.completion.candidates import candidates

    # With no terminal of its own, neither ssh nor a password command can ask across the line.
    with contextlib.suppress(OSError):
        os.setsid()
    line, _, replaced = os.fsdecode(sys.stdin.buffer.read()).partition("\0")
    words, quoted = split(line)
    found: list[Candidate] = []
    background.start("tab", lambda: found.extend(candidates(root, words[1:]))).join(_SECONDS)
    for text, final in found:
        if dialect != "bash":
            print(f"{int(final)}{text}" if dialect == "zsh" else text)
            continue
        # bash replaces only what follows a colon or a quote, and quotes nothing by itself.
        tail = text[len(words[-1]) - len(replaced if quoted else split(replaced)[0][-1]) :]
        if not quoted:
            home = "~" if replaced.startswith("~") and tail.startswith("~") else ""
            print(home + _SPECIAL.sub(r"\\\g<0>", tail.removeprefix(home)) + (" " if final else ""))
        elif not _SPECIAL.search(tail.replace(" ", "")):
            print(tail)


def split(line: str) -> tuple[list[str], bool]:
    """The words, the last being the one at the cursor, and whether a quote is open there."""
    for closing in ("", '"', "'"):
        with contextlib.suppress(ValueError):
            *words, last = shlex.split(f"{line}\0{closing}")
            return [*words, last.removesuffix("\0")], bool(closing)
    return [""], False
