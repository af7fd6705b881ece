"""What the last word of a `zkui` command line could become. It blocks, and never asks anything."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from zkui.connections.client import Client
from zkui.connections.locations import resolve_target
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError, ZkuiError
from zkui.shell import main as shell_main
from zkui.shell import roles, words
from zkui.shell.completion import Found, complete, files, nodes, profiles
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.grammar import Kind
from zkui.znodes.printable import printable

# By the names that the help gives the arguments.
_TARGETS = ("TARGET", "NAME")
_LOCATIONS = ("LOCATION", "SOURCE", "[LOCATION]", "A", "B")
_FILES = ("FILE", "[FILE]", "[LOCATION]", "A", "B")


class Candidate(NamedTuple):
    text: str
    final: bool
    """Whether the word ends there, and a space may follow."""


def candidates(command: Any, line: list[str]) -> list[Candidate]:
    """`command` is Typer's, whose classes are private."""
    found: list[Candidate] = []
    with contextlib.suppress(ZkuiError, OSError):
        found.extend(
            _shell(line[1:]) if line[:1] == ["shell"] and line[1:] else _walk(command, line)
        )
    return [c for c in found if c.text.startswith(line[-1]) and printable(c.text) == c.text]


def _whole(names: Iterable[str]) -> Iterator[Candidate]:
    return (Candidate(name, True) for name in names)


def _of(found: Found, lead: str = "") -> Iterator[Candidate]:
    # Of a list that was cut, a shell would insert a beginning that the rest do not share.
    names = [*found.helps, *[found.shared] * (found.total > len(found.helps))]
    return (Candidate(lead + found.lead + name, False) for name in names)


def _walk(command: Any, line: list[str]) -> Iterator[Candidate]:
    if not line:
        return
    *before, typed = line
    while before and before[0] in getattr(command, "commands", ()):
        command = command.commands[before.pop(0)]
    options = {
        name: parameter
        for parameter in command.params
        for name in parameter.opts
        if name.startswith("-") and not parameter.hidden
    }
    waiting = [parameter for parameter in command.params if not parameter.opts[0].startswith("-")]
    needy = None
    for word in before:
        if needy is None and word not in options:
            del waiting[:1]
        needy = (
            options[word] if not needy and word in options and not options[word].is_flag else None
        )
    if typed.startswith("-") and not needy:
        yield from _whole([*options, "--help"])
    elif hasattr(command, "commands"):
        yield from _whole(command.commands)
    elif parameter := needy or next(iter(waiting), None):
        yield from _values(parameter.metavar, typed)


def _values(name: str | None, typed: str) -> Iterator[Candidate]:
    target, colon, path = typed.partition(":/")
    if name in _LOCATIONS and (colon or typed.endswith(":")):
        target = target.removesuffix(":")
        with _connected(resolve_target(target)) as shell:
            yield from _of(nodes(shell, f"/{path}"), f"{target}:")
        return
    if name in _TARGETS or name in _LOCATIONS:
        yield from (Candidate(profile, name in _TARGETS) for profile in profiles())
    if name in _FILES:
        yield from _of(files(typed))


def _shell(line: list[str]) -> Iterator[Candidate]:
    *before, typed = line
    flag = shell_main.FLAGS.get(before[-1]) if before else None
    if flag and flag.value and not shell_main.parse_arguments(before[:-1])[1].words:
        yield from _values(flag.value, typed)
        return
    target, options = shell_main.parse_arguments(before)
    if not options.words and typed.startswith("-"):
        yield from _whole(shell_main.FLAGS)
        return
    if target is None and not options.words:
        yield from _values("TARGET", typed)
    *head, last = (words.quote(word) or "?" for word in [*options.words, typed])
    text = " ".join([*head, typed and last])
    cursor = len(text) - bool(typed and last != typed)
    is_path = roles.place_of(text, cursor).role.kind is Kind.PATH
    with _connected(shell_main.profile_of(target) if is_path else None) as shell:
        items, total, shared = complete(shell, text, cursor)
    edits = [*(item.edit for item in items), shared if total > len(items) else None]
    for edit in filter(None, edits):
        yield Candidate(words.split(edit.line)[-1], edit.line.endswith(" "))


@contextlib.contextmanager
def _connected(profile: Profile | None) -> Iterator[Shell]:
    def refuse(prompt: str) -> str:
        raise InputError(prompt)

    if profile is None:
        yield Shell(Profile("", ()), StandardStreams())
        return
    with Client(profile, look_up(profile, refuse)) as client:
        yield Shell(profile, StandardStreams(), client)
