"""The commands tree, grep and du."""

import heapq
from collections.abc import Iterable, Iterator

from zkui.reports.results import Column, Result, Table, Text
from zkui.shell import subtree_flags as flags
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, PATH_OR_HERE, Arguments, Flag, Parameter, UsageError
from zkui.shell.walks import Walk
from zkui.trees.search import BadPattern, Excerpt, Pattern
from zkui.trees.sizes import Usage, heaviest_first, known_sizes, measure
from zkui.trees.walk import Detail
from zkui.znodes import paths, units
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_HEAVIEST = 20
_AROUND_A_MATCH = 40


def _walk(shell: Shell, arguments: Arguments, position: int = 0) -> Walk:
    top = shell.path_to_read(arguments.word(position))
    return Walk(shell, top, flags.scope(arguments), flags.rate(arguments))


def _show(shell: Shell, arguments: Arguments, walk: Walk, result: Result) -> None:
    shell.console.answer(result, arguments.has(JSON.name))
    walk.finish()


@command("tree", "Draw a subtree", *flags.SEARCHING, JSON, PATH_OR_HERE)
def tree(shell: Shell, arguments: Arguments) -> None:
    walk = _walk(shell, arguments)
    _show(shell, arguments, walk, _TreeDrawing(walk.nodes(Detail.NAMES)))


class _TreeDrawing(Result):
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._nodes = nodes

    def _rows(self) -> Iterator[tuple[str, str, Node]]:
        # For each open parent: the beginning of its children's paths, its last child, its guides.
        above: list[tuple[str, str, str]] = []
        for node in self._nodes:
            while above and not node.path.startswith(above[-1][0]):
                above.pop()
            name, guides = node.path, ""
            if above:
                prefix, last, guides = above[-1]
                name = node.path[len(prefix) :]
                yield guides + ("└── " if name == last else "├── "), name, node
                guides += "    " if name == last else "│   "
            else:
                yield "", name, node
            if node.children:
                above.append((paths.join(node.path, ""), node.children[-1], guides))

    def plain(self) -> Iterator[str]:
        return (guides + name for guides, name, _ in self._rows())

    def styled(self) -> Iterator[Line]:
        for guides, name, node in self._rows():
            style = "bad" if node.presence is Presence.UNREADABLE else "plain"
            count = f"  {len(node.children):,}" if node.children else ""
            yield [
                (guides, "faint"),
                (printable(name), "key" if count else style),
                (count, "muted"),
            ]

    def json(self) -> object:
        return ({"path": node.path, "numChildren": len(node.children)} for node in self._nodes)


@command(
    "grep",
    "List the nodes whose data matches a regular expression",
    Flag("-i", "in any letter case"),
    Flag("-F", "the pattern is plain text"),
    Flag("--show", "also print each node's first match, with the text around it"),
    Flag("--charset", "also read the values in this charset", "NAME"),
    *flags.SEARCHING,
    JSON,
    Parameter("pattern"),
    PATH_OR_HERE,
)
def grep(shell: Shell, arguments: Arguments) -> None:
    try:
        pattern = Pattern(
            arguments.words[0],
            is_regex=not arguments.has("-F"),
            any_case=arguments.has("-i"),
            charsets=arguments.flags.get("--charset", ()),
        )
    except BadPattern as error:
        raise UsageError(f"{error} -F searches for plain text.") from None
    walk = _walk(shell, arguments, 1)
    found = ((n.path, match) for n in walk.nodes(Detail.DATA) if (match := pattern.in_value(n)))
    result = _ShownMatches(found) if arguments.has("--show") else Text(path for path, _ in found)
    _show(shell, arguments, walk, result)


class _ShownMatches(Result):
    def __init__(self, found: Iterable[tuple[str, Excerpt]]) -> None:
        self._found = found

    def _rows(self) -> Iterator[tuple[str, str, str, str]]:
        for path, excerpt in self._found:
            before, match, after = excerpt.on_one_line()
            if len(before) > _AROUND_A_MATCH:
                before = f"…{before[-_AROUND_A_MATCH:]}"
            if len(after) > _AROUND_A_MATCH:
                after = f"{after[:_AROUND_A_MATCH]}…"
            yield path, before.lstrip(), match, after.rstrip()

    def plain(self) -> Iterator[str]:
        return (f"{path}\t{''.join(text)}" for path, *text in self._rows())

    def styled(self) -> Iterator[Line]:
        for path, before, match, after in self._rows():
            name = f"{printable(path)}  "
            yield [(name, "key"), (before, "plain"), (match, "match"), (after, "plain")]

    def json(self) -> object:
        return ({"path": path, **excerpt._asdict()} for path, excerpt in self._found)


@command(
    "du",
    "Sum a subtree's data and nodes, with its heaviest parts",
    Flag("--depth", "rank the subtrees down to this level; 1 by default", "N"),
    Flag("--top", f"show this many; {_HEAVIEST} by default", "N"),
    Flag("--by-count", "rank by the number of nodes"),
    flags.EXCLUDE,
    flags.RATE,
    JSON,
    PATH_OR_HERE,
)
def du(shell: Shell, arguments: Arguments) -> None:
    levels, most = arguments.number("--depth", least=0), arguments.number("--top", least=0)
    levels, most = 1 if levels is None else levels, _HEAVIEST if most is None else most
    by_count = arguments.has("--by-count")

    # Here --depth limits only the ranking: every level counts towards the sums.
    scope = flags.scope(arguments)._replace(depth=None)
    top = shell.path_to_read(arguments.word(0))
    walk = Walk(shell, top, scope, flags.rate(arguments))
    if not scope.exclude and (sizes := known_sizes(shell.source, top)):
        usages = heaviest_first(sizes, top, levels, most + 1, by_count=by_count)
    else:
        usages = (u for u in measure(walk.nodes(Detail.STAT, streaming=False)) if u.level <= levels)
    # The top outweighs all that is below it, so it comes first.
    ranked = heapq.nlargest(most + 1, usages, key=lambda usage: usage.weight(by_count=by_count))
    _show(shell, arguments, walk, _Usages(ranked))


class _Usages(Result):
    def __init__(self, ranked: list[Usage]) -> None:
        self._ranked = ranked

    def plain(self) -> Iterable[str]:
        rows = ([str(usage.bytes), str(usage.nodes), usage.path] for usage in self._ranked)
        return Table([Column("bytes"), Column("nodes"), Column("path")], rows, None).plain()

    def styled(self) -> Iterable[Line]:
        columns = [
            Column("data", "number", right_aligned=True),
            Column("nodes", right_aligned=True),
            Column("path", "key"),
        ]
        rows = ([units.size(u.bytes), f"{u.nodes:,}", u.path] for u in self._ranked)
        return Table(columns, rows, None).styled()

    def json(self) -> object:
        total, *parts = ({"path": u.path, "bytes": u.bytes, "nodes": u.nodes} for u in self._ranked)
        return total | {"heaviest": parts}
