"""What the last word of a `zkui` command line could become. It blocks, and never asks anything."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zkui.cli.command import CommandGroup
from zkui.cli.commands.shell import SHELL, parse_arguments, target_of
from zkui.connections.client import Client
from zkui.connections.locations import resolve_target
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError, ZkuiError
from zkui.shell import partial_line, words
from zkui.shell.completion import Found, complete, files, nodes, profiles
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.grammar import Kind, Signature
from zkui.sources.location import DiskLocation
from zkui.znodes.printable import printable


class Candidate(NamedTuple):
    text: str
    final: bool
    """Whether the word ends there, and a space may follow."""


def candidates(root: CommandGroup, line: list[str]) -> list[Candidate]:
    found: list[Candidate] = []
    with contextlib.suppress(ZkuiError, OSError):
        is_shell = line[:1] == ["shell"] and line[1:]
        found.extend(_for_shell(line[1:]) if is_shell else _for_command(root, line))
    return [c for c in found if c.text.startswith(line[-1]) and printable(c.text) == c.text]


def _finished(names: Iterable[str]) -> Iterator[Candidate]:
    return (Candidate(name, True) for name in names)


def _from_found(found: Found, lead: str = "") -> Iterator[Candidate]:
    # Of a list that was cut, a shell would insert a beginning that the rest do not share.
    names = [*found.helps, *[found.shared] * (found.total > len(found.helps))]
    return (Candidate(lead + found.lead + name, False) for name in names)


def _for_command(command: Signature, line: list[str]) -> Iterator[Candidate]:
    if not line:
        return
    *before, typed = line
    while before and isinstance(command, CommandGroup) and (inner := command.find(before[0])):
        command, before = inner, before[1:]
    role = partial_line.roles_in(command, [*before, "--" if typed == "-" else typed])[-1]
    if role is partial_line.FLAG:
        yield from _finished(name for name, flag in command.spellings.items() if flag.help)
    elif isinstance(command, CommandGroup):
        yield from _finished(command.commands())
    else:
        yield from _finished(role.choices)
        yield from _values(role.kind, typed)


def _values(kind: Kind, typed: str) -> Iterator[Candidate]:
    is_location = kind in (Kind.LOCATION, Kind.SOURCE)
    target, colon, path = typed.partition(":/")
    if is_location and (colon or typed.endswith(":")):
        target = target.removesuffix(":")
        with _connected(resolve_target(target)) as shell:
            yield from _from_found(nodes(shell, f"/{path}"), f"{target}:")
        return
    if kind is Kind.TARGET or is_location:
        yield from (Candidate(profile, not is_location) for profile in profiles())
    if kind in (Kind.FILE, Kind.SOURCE):
        yield from _from_found(files(typed))


def _for_shell(line: list[str]) -> Iterator[Candidate]:
    *before, typed = line
    flag = SHELL.flags.get(before[-1]) if before else None
    if flag and flag.value and not parse_arguments(before[:-1])[1].words:
        yield from _values(flag.kind, typed)
        return
    target, options = parse_arguments(before)
    if not options.words and typed.startswith("-"):
        yield from _finished(SHELL.flags)
        return
    if target is None and not options.words:
        yield from _values(Kind.TARGET, typed)
        if typed.startswith((".", "/", "~")):
            yield from _values(Kind.FILE, typed)
    *head, last = (words.quote(word) or "?" for word in [*options.words, typed])
    text = " ".join([*head, typed and last])
    cursor = len(text) - bool(typed and last != typed)
    is_path = partial_line.place_of(text, cursor).role.kind is Kind.PATH
    with _connected(target_of(target) if is_path else None) as shell:
        items, total, shared = complete(shell, text, cursor)
    edits = [*(item.edit for item in items), shared if total > len(items) else None]
    for edit in filter(None, edits):
        yield Candidate(words.split(edit.line)[-1], edit.line.endswith(" "))


@contextlib.contextmanager
def _connected(profile: Profile | DiskLocation | None) -> Iterator[Shell]:
    def refuse(prompt: str) -> str:
        raise InputError(prompt)

    # A file is not read for one Tab, since that may take minutes.
    if not isinstance(profile, Profile):
        yield Shell(None, StandardStreams())
        return
    with Client(profile, look_up(profile, refuse)) as client:
        yield Shell(profile, StandardStreams(), client)
