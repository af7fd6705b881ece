"""Completes the word at the cursor. It blocks, so call it away from the thread that reads keys."""

import functools
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from zkui.connections.session import State
from zkui.errors import ZkuiError
from zkui.files import user_path
from zkui.live.completion import NameCompleter
from zkui.shell import partial_line, table, words
from zkui.shell.context import Shell
from zkui.shell.grammar import Kind
from zkui.shell.partial_line import WordPosition
from zkui.znodes import paths
from zkui.znodes.printable import printable

_MOST = 200
# A relative name that would read as a flag, a quote, diff's @FILE, or another ensemble's location.
_MISLEADING = re.compile(r"""[-\u2013\u2014\u2212"'@]|(?![/~]|\.\.?/).*:(?:/|$)""")
_SCHEMES = {
    "world:anyone:": "everyone; then any of cdrwa",
    "auth::": "whoever this session is logged in as",
    "digest:": "user:hash:permissions",
    "ip:": "address[/bits]:permissions",
    "sasl:": "principal:permissions",
    "x509:": "subject:permissions",
}


class Edit(NamedTuple):
    line: str
    cursor: int


class Completion(NamedTuple):
    display: str
    """Printable, as the help is."""
    help: str
    edit: Edit | None
    """The whole line once this is chosen. None for a name that has no safe spelling."""


class Completions(NamedTuple):
    items: list[Completion]
    """The first few."""
    total: int
    shared: Edit | None
    """What all of them agree on, if that adds anything: what Tab should insert."""


class Found(NamedTuple):
    lead: str
    """The start of the word, which stays: a folder, say."""
    helps: Mapping[str, str]
    total: int
    shared: str
    ends_word: bool = False


_NOTHING = Found("", {}, 0, "")


def complete(shell: Shell, line: str, cursor: int) -> Completions:
    place = partial_line.place_of(line, cursor)
    try:
        found = _NOTHING if line.lstrip().startswith("#") else _find(shell, place)
    except (ZkuiError, OSError):
        found = _NOTHING
    items = []
    for name, meaning in found.helps.items():
        edit = _insert(line, place, found.lead + name, space=found.ends_word)
        items.append(Completion(printable(name), meaning if edit else "has no safe spelling", edit))
    shared = None
    if found.total == 1:
        shared = items[0].edit
    elif items and found.lead + found.shared != place.typed:
        shared = _insert(line, place, found.lead + found.shared, unfinished=True)
    return Completions(items, found.total, shared)


def forget_names() -> None:
    """Drop the cached node names. Call it after each command."""
    _names_from.cache_clear()


def _insert(
    line: str, place: WordPosition, text: str, *, space: bool = False, unfinished: bool = False
) -> Edit | None:
    """The line with the word replaced. Quotes are always closed, or a name could split in two."""
    if place.role.kind in (Kind.PATH, Kind.FILE) and _MISLEADING.match(text):
        text = f"./{text}"
    spelling = words.quote(text)
    if spelling is None or printable(text) != text:
        return None
    head, tail = line[: place.word.start], line[place.word.end :]
    edited = head + spelling + (tail or (" " if space else ""))
    if words.split(edited) != [*words.split(head), text, *(w.text for w in words.locate(tail))]:
        return None
    inside_quotes = spelling != text and (unfinished or text.endswith("/"))
    step = -1 if inside_quotes else int(space and not tail)
    return Edit(edited, len(head) + len(spelling) + step)


def _find(shell: Shell, place: WordPosition) -> Found:
    command, _, typed, role = place
    if role is partial_line.FLAG and command:
        return _among({flag.name: flag.help for flag in command.flags.values()}, typed)
    if role.choices:
        return _among(dict.fromkeys(role.choices, ""), typed)
    match role.kind:
        case Kind.COMMAND:
            return _among({entry.name: entry.summary for entry in table.everything()}, typed)
        case Kind.PATH:
            return nodes(shell, typed)
        case Kind.FILE:
            return files(typed)
        case Kind.TARGET:
            return _among(profiles(), typed)
        case Kind.ACL:
            entries, comma, last = typed.rpartition(",")
            return _among(_SCHEMES, last)._replace(lead=entries + comma, ends_word=False)
    return _NOTHING


def _among(helps: Mapping[str, str], prefix: str) -> Found:
    names = sorted(name for name in helps if name.startswith(prefix))
    shared = os.path.commonprefix(names)  # noqa: RUF071
    return Found("", {name: helps[name] for name in names[:_MOST]}, len(names), shared, True)


@functools.lru_cache(maxsize=1)
def _names_from(shell: Shell) -> NameCompleter:
    return NameCompleter(shell.source)


def nodes(shell: Shell, typed: str) -> Found:
    """Complete a path. No slash is added, as writes refuse it. A whole name gives its children."""
    if shell.state is not State.CONNECTED:
        return _NOTHING
    folder, slash, prefix = typed.rpartition("/")
    if folder == paths.ROOT or (":/" in typed and _MISLEADING.match(typed)):
        return _NOTHING
    parent = shell.path(folder or slash or None)
    names, total, shared = _names_from(shell).complete(parent, prefix)
    if names == [prefix] or prefix == "..":
        return nodes(shell, f"{typed}/")
    return Found(folder + slash, dict.fromkeys(names, ""), total, shared)


def files(typed: str) -> Found:
    folder, slash, prefix = typed.rpartition("/")
    with os.scandir(user_path(folder + slash)) as entries:
        names = [
            entry.name + ("/" if entry.is_dir() else "")
            for entry in entries
            if entry.name.startswith(prefix) and (prefix or not entry.name.startswith("."))
        ]
    return _among(dict.fromkeys(names, ""), prefix)._replace(lead=folder + slash, ends_word=False)


def profiles() -> dict[str, str]:
    from zkui.connections.profiles.file import read_profiles
    from zkui.connections.profiles.summary import address, marks

    return {
        name: ", ".join([address(entry), *marks(entry)])
        for name, entry in read_profiles().items()
        if not isinstance(entry, ZkuiError)
    }
