"""A file that has been read, as a `Source`."""

import functools
import glob
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from zkui.connections.errors import NoNode
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export.configuration import PROFILE_SEPARATOR, is_condition, is_in_profile
from zkui.sources.export.contents import FileContents
from zkui.sources.export.reader import read_file
from zkui.sources.location import DiskLocation
from zkui.sources.stored import Provenance, StoredSource, partial_stat
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence, tree_order
from zkui.znodes.printable import printable
from zkui.znodes.scope import Scope
from zkui.znodes.stat import COUNTER_RANGE


def open_file(
    location: DiskLocation, job: Job, *, read_once: bool, max_value: int | None
) -> "FileSource":
    if location.moment is not None:
        raise InputError(
            f"{printable(str(location.file))} holds only one moment. "
            f"Leave out @{printable(location.moment)}."
        )
    return FileSource(read_file(location.file, job, max_value=max_value), read_once=read_once)


class FileSource(StoredSource):
    """An export, another tool's dump or plain configuration, held in memory.

    With `read_once`, the one walk gives its nodes away, without stats or children, so that a
    million of them are never held twice.
    """

    def __init__(self, contents: FileContents, *, read_once: bool = False) -> None:
        super().__init__(PurePath(contents.name).name, contents.root)
        self._contents, self._read_once = contents, read_once
        self._nodes, self.has_profiles = contents.nodes, contents.has_profiles
        self.has_ephemerals = any(node.presence is Presence.EPHEMERAL for node in self._nodes)
        if contents.has_counters:
            _fill_implied_counters(self._nodes)
        above = reversed(list(paths.ancestors(self.top)))
        self._nodes[:0] = (Node(path, b"", presence=Presence.IMPLIED) for path in above)

    @functools.cached_property
    def _children(self) -> dict[str, list[str]]:
        """The names below each parent. With `read_once`, only those below `/`."""
        found: dict[str, list[str]] = defaultdict(list)
        for node in self._nodes[1:]:
            parent, _, name = node.path.rpartition("/")
            if not (parent and self._read_once):
                found[parent or paths.ROOT].append(name)
        return found

    def node(self, path: str, *, with_data: bool) -> Node | None:
        index = self._position(tree_order(path))
        if index < len(self._nodes) and self._nodes[index].path == path:
            return self._completed(self._nodes[index])
        return None

    def count_descendants(self, path: str) -> int | None:
        span = self._span(path)
        return span.stop - span.start - 1 if span.stop > span.start else None

    def walk(self, top: str, scope: Scope, *, with_data: bool) -> Iterator[Node]:
        span = self._span(top)
        if self._read_once:
            remaining, self._nodes = self._nodes, []
            del remaining[span.stop :], remaining[: span.start]
        else:
            remaining = self._nodes[span]
        remaining.reverse()
        is_excluded, is_wanted = scope.excluder(top), scope.only
        skipped: str | None = None
        pruned: set[str] = set()
        while remaining:
            node = remaining.pop()
            if skipped and paths.is_within(node.path, skipped):
                continue
            if node.path in pruned or (is_wanted and node.path != top and not is_wanted(node.path)):
                skipped = node.path
            elif is_excluded and is_excluded(node.path):
                skipped = node.path
                yield Node(node.path, presence=Presence.EXCLUDED)
            else:
                if scope.prune and (names := self._children.get(node.path)):
                    pruned.update(paths.join(node.path, n) for n in scope.prune(node.path, names))
                yield node if self._read_once else self._completed(node)

    def provenance(self, root: str) -> Provenance:
        whole = self._contents
        if root == whole.root:
            return whole
        # Above its top a file seems empty, and an import with --prune would make that true.
        if not paths.is_within(root, whole.root):
            raise InputError(
                f"{whole.name} holds only {printable(whole.root)}, as it was on its server. "
                "Give that path, one below it, or none."
            )
        if not self._nodes[self._span(root)]:
            raise NoNode(NoNode.code, root, f"It is not in {whole.name}.")
        inner = paths.relative(root, whole.root)
        quotas = whole.quotas and {
            paths.relative(path, inner): limits
            for path, limits in whole.quotas.items()
            if paths.is_within(path, inner)
        }
        name, scope = f"{whole.name}:{root}", self._scope_at(root)
        return replace(whole, name=name, root=root, scope=scope, quotas=quotas)

    def as_application(self, path: str) -> "FileSource":
        """The file as it would lie on a server: at `path`, with each profile beside it."""
        common = [node for node in self._nodes if not is_in_profile(node)]
        moved = {paths.under(path, node.path): node for node in common} if len(common) > 1 else {}
        profiles = list(filter(is_in_profile, self._nodes))
        base, separator, profile = paths.name(path).partition(PROFILE_SEPARATOR)
        if separator:
            own = f"/{separator}{profile}"
            if moved or not all(paths.is_within(node.path, own) for node in profiles):
                raise InputError(
                    f"{self.name} holds more than the profile {printable(profile)}. Give the "
                    f"application's own node, {printable(base)}, or take one profile, as in "
                    f"{self._contents.name}:{printable(profiles[0].path)}."
                )
        parent = paths.parent(path)
        moved |= {paths.join(parent, base) + node.path[1:]: node for node in profiles}
        nodes = [Node(parent, b"", presence=Presence.IMPLIED)]
        for new, node in moved.items():
            nodes.append(Node(new, node.data, node.acl, node.presence))
        return FileSource(replace(self._contents, root=parent, nodes=nodes, has_profiles=False))

    def conditions(self) -> list[str]:
        """The top-level names of the documents that have a condition in place of a profile."""
        names = self._children[paths.ROOT]
        return [name for name in names if name[0] == PROFILE_SEPARATOR and is_condition(name[1:])]

    def _scope_at(self, root: str) -> Scope:
        """What the export left out, restated for the subtree at `root`.

        A glob may describe a path from the export's top, so each is also spelt as a full path.
        """
        whole, inner = self._contents, paths.relative(root, self.top)
        old, top = whole.scope, whole.local_root
        prefix = glob.escape(top.rstrip("/"))
        kept = [each for each in old.exclude if _may_match_name_or_full_path(each, top)]
        spelt = [f"{prefix}/{each.removeprefix('/')}" for each in old.exclude]
        depth = None if old.depth is None else max(old.depth - paths.depth(inner), 0)
        new = Scope(tuple(dict.fromkeys(kept + spelt)), depth)
        was_out = old.describing(top).excluder(self.top)
        is_out = new.describing(paths.under(top, inner)).excluder(root)
        if old.exclude and was_out and is_out:
            for node in self._nodes[self._span(root)]:
                if is_out(node.path) and not was_out(node.path):
                    raise InputError(
                        f"{whole.name} was made with an --exclude that, counted from "
                        f"{printable(root)}, would also leave out {printable(node.path)}. "
                        "Give no path, and leave out the rest with --exclude."
                    )
        return new

    def _position(self, key: str) -> int:
        return bisect_left(self._nodes, key, key=lambda node: tree_order(node.path))

    def _span(self, top: str) -> slice:
        """Where the subtree is among the nodes. In tree order, a slash sorts as a null."""
        key = tree_order(top)
        return slice(self._position(key), self._position(key.rstrip("\0") + "\1"))

    def _completed(self, node: Node) -> Node:
        """A copy of the node with its children, and as much of a stat as a file knows."""
        children = self._children.get(node.path, ())
        stat = None
        if node.presence is not Presence.UNREADABLE:
            stat = partial_stat(node, len(children), len(node.data or b""))
        return Node(
            node.path,
            node.data,
            node.acl,
            node.presence,
            node.sequence,
            stat,
            children,
            node.version,
            node.kind,
            node.ttl,
        )


def _may_match_name_or_full_path(pattern: str, top: str) -> bool:
    """False for a glob that can only describe a path from the top, such as `logs/old`."""
    literal, below = re.split(r"[*?[]", pattern.rstrip("/"))[0], top.rstrip("/") + "/"
    return "/" not in literal or literal.startswith(below) or below.startswith(literal)


def _fill_implied_counters(nodes: list[Node]) -> None:
    """Give the nodes the counters that an export leaves out because their children imply them."""
    children = Counter(
        node.path.rpartition("/")[0] or paths.ROOT for node in islice(nodes, 1, None)
    )
    for node in nodes:
        if node.sequence or node.path in children:
            node.sequence = max(node.sequence % COUNTER_RANGE, children[node.path])
