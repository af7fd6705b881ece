"""The commands ls, get, stat, getAcl and getAllChildrenNumber."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from zkui.connections import requests
from zkui.connections.errors import NoAuth
from zkui.errors import InputError
from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell, SubtreeNames
from zkui.shell.grammar import JSON, PATH, PATH_OR_HERE, PRETTY, Arguments, Flag, Parameter
from zkui.shell.node_results import Children, Data, Encoding, NodeLines, NodeResult, Permissions
from zkui.znodes import names as name_lists
from zkui.znodes import paths
from zkui.znodes.printable import printable

if TYPE_CHECKING:
    from zkui.znodes.node import Node

WITH_STAT = Flag("-s", "print the stat too")
_WATCH = Flag("-w", "report the next change")
_OLD_WATCH = Parameter("watch", optional=True, hidden="(?i)true|false|watch|w|yes|no|on|off|[0-9]+")
_ENCODINGS: dict[str, Encoding] = {"--raw": "raw", "-x": "hex", "-b": "base64"}


def _watches(arguments: Arguments) -> bool:
    return arguments.has("-w") or len(arguments.words) > 1


def _mention_old_watch(shell: Shell, arguments: Arguments, name: str, flags: str) -> None:
    if len(arguments.words) > 1:
        shell.console.notice(
            f"'{name} path [watch]' has been deprecated. Please use '{name} {flags} path' instead."
        )


@command(
    "ls",
    "List a node's children",
    WITH_STAT,
    _WATCH,
    Flag("-R", "list all descendants"),
    Flag("-l", "list with sizes, counts and times"),
    JSON,
    PRETTY,
    PATH_OR_HERE,
    _OLD_WATCH,
)
def ls(shell: Shell, arguments: Arguments) -> Result:
    _mention_old_watch(shell, arguments, "ls", "[-w]")
    path = shell.path_to_read(arguments.word(0))
    if arguments.has("-l"):
        from zkui.shell.long_listing import long_listing

        return long_listing(shell, path, recursive=arguments.has("-R"))
    if arguments.has("-R"):
        found = _descendants(shell, path, _watches(arguments), shell.intercept(SubtreeNames(path)))
        return Text(itertools.chain.from_iterable(found))
    names, stat = shell.read(requests.children(path, watch=_watches(arguments)))
    return Children(path, name_lists.sort(names), stat if arguments.has("-s") else None)


@command("ls2", "The old spelling of ls -s", JSON, PRETTY, PATH, _OLD_WATCH)
def ls2(shell: Shell, arguments: Arguments) -> Result:
    path = shell.path_to_read(arguments.word(0))
    names, stat = shell.read(requests.children(path, watch=_watches(arguments)))
    return Children(path, name_lists.sort(names), stat)


def _descendants(
    shell: Shell, top: str, watch: bool, nodes: "Iterator[Node] | None"
) -> Iterator[list[str]]:
    """The paths below a node, in zkCli's order: all of a node's children before any of theirs."""
    from zkui.trees.walk import Detail, walk
    from zkui.znodes.node import Presence

    if watch:
        shell.read(requests.get(top, watch=True))
    with contextlib.ExitStack() as walking:
        if nodes is None:
            job = walking.enter_context(shell.console.job(streaming=True))
            nodes = walk(shell.source, top, Detail.NAMES, job)
        for node in nodes:
            if node.presence is Presence.UNREADABLE:
                raise shell.source.error(NoAuth.code, node.path)
            if node.path == top:
                yield [top]
            if watch:
                shell.read(requests.children(node.path, watch=True))
            if node.children:
                prefix = paths.join(node.path, "")
                yield [prefix + name for name in node.children]


@command(
    "get",
    "Print a node's data",
    WITH_STAT,
    _WATCH,
    Flag("-b", "as base64"),
    Flag("-x", "as a hex dump"),
    Flag("--raw", "the exact bytes, with no newline added"),
    Flag("--decode", "what gzip, zlib, a Java string or protobuf holds"),
    Flag("--charset", "decode, and read the text in this charset", "NAME"),
    JSON,
    PRETTY,
    PATH,
    _OLD_WATCH,
)
def get(shell: Shell, arguments: Arguments) -> Result:
    _mention_old_watch(shell, arguments, "get", "[-s] [-w]")
    path = shell.path_to_read(arguments.words[0])
    data, stat = shell.read(requests.get(path, watch=_watches(arguments)))
    form = next((form for flag, form in _ENCODINGS.items() if arguments.has(flag)), None)
    shown_stat = stat if arguments.has("-s") else None
    if not arguments.has("--decode") and not arguments.has("--charset"):
        return Data(path, data, shown_stat, form or "text")

    from zkui.znodes.codecs import decode

    value = decode(data, arguments.value("--charset"))
    if value.problem:
        # Whoever asked for exact bytes or JSON must not be handed a hex dump instead.
        if form is None and not arguments.has(JSON.name):
            shell.console.answer(Data(path, value.content, shown_stat, "hex"), False)
        raise InputError(f"Cannot decode {printable(path)}. {value.problem}")
    return Data(path, value.content, shown_stat, form or "text", value)


@command("stat", "Print a node's metadata", _WATCH, JSON, PRETTY, PATH, _OLD_WATCH)
def stat(shell: Shell, arguments: Arguments) -> Result:
    _mention_old_watch(shell, arguments, "stat", "[-w]")
    path = shell.path_to_read(arguments.words[0])
    return NodeResult(path, shell.read(requests.stat(path, watch=_watches(arguments))))


@command(
    "getAcl",
    "Print a node's ACL",
    WITH_STAT,
    Flag("-R", "and its descendants', a line for each node"),
    JSON,
    PRETTY,
    PATH,
)
def get_acl(shell: Shell, arguments: Arguments) -> Result | None:
    path = shell.path_to_read(arguments.words[0])
    if arguments.has("-R"):
        _show_acls_below(shell, arguments, path)
        return None
    acl, stat = shell.read(requests.get_acl(path))
    return Permissions(path, acl, stat if arguments.has("-s") else None)


def _show_acls_below(shell: Shell, arguments: Arguments, top: str) -> None:
    from zkui.shell.walks import Walk, known_acl
    from zkui.trees.walk import Detail
    from zkui.znodes.scope import EVERYTHING

    if arguments.has("-s"):
        raise InputError("getAcl takes -s or -R, not both.")
    walk = Walk(shell, top, EVERYTHING)
    nodes = (node for node in walk.nodes(Detail.ACL_ALONE) if known_acl(shell.source, node))
    shell.console.answer(NodeLines(nodes, lambda node: node.acl or ()), arguments.has(JSON.name))
    walk.finish()


@command("getAllChildrenNumber", "Count a node's descendants", JSON, PATH)
def count_descendants(shell: Shell, arguments: Arguments) -> Result:
    path = shell.path_to_read(arguments.words[0])
    count = shell.read(requests.count_descendants(path))
    return Text([str(count)], {"path": path, "descendants": count})
