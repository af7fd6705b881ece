"""Searches a subtree by names alone, and afterwards looks again only where it found something."""

import itertools
import math
import time
from collections.abc import Iterable, Iterator, Sequence

from zkui.connections.errors import NoAuth, ServerError
from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.reading import Reader
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.codecs.registry import searchable_text
from zkui.znodes.node import Node, Presence

NODES_A_SECOND = 2_000
"""The mean load of searching again: a tree of 100,000 nodes is walked once in 50 s."""
_MOST_NEIGHBOURS = 1_000

Listed = tuple[str, Sequence[str]]
"""A node's path and its children's names."""


class Scan:
    def __init__(self, source: Source, top: str) -> None:
        self.source, self.top = source, top
        self.unreadable: set[str] = set()
        self.seconds_between_walks = 0.0
        self._walked_at = -math.inf
        self._followed: set[str] = set()
        self._occupied: set[str] = set()

    def forget(self) -> None:
        """Have the next reading search everything."""
        self._walked_at = -math.inf

    def follow(self, places: Iterable[str]) -> None:
        """Have these listed in every reading until the next walk."""
        self._followed.update(places)

    def listings(self, job: Job) -> Iterator[Listed]:
        if time.monotonic() - self._walked_at >= self.seconds_between_walks:
            return self._walk(job)
        return self._look_again(job)

    def list_children(self, places: Iterable[str], job: Job) -> Iterator[Listed]:
        """Of those that exist and can be read."""
        wanted = sorted(places)
        for path, names in zip(wanted, self.source.child_names(wanted), strict=True):
            job.advance(1)
            if isinstance(names, NoAuth):
                self.unreadable.add(path)
            elif not isinstance(names, ServerError):
                yield path, names

    def read(self, wanted: Iterable[str], job: Job) -> dict[str, Node]:
        """Their data and stats. Those that have gone are left out; the unreadable have neither."""
        found = {}
        for batch in Reader(self.source, Detail.DATA, job).read(map(Node, wanted)):
            job.advance(len(batch))
            for node in batch:
                if node.presence is Presence.UNREADABLE:
                    self.unreadable.add(node.path)
                if node.presence is not Presence.MISSING:
                    found[node.path] = node
        return found

    def _walk(self, job: Job) -> Iterator[Listed]:
        self.unreadable, self._followed, self._occupied = set(), set(), set()
        count = 0
        for node in walk(self.source, self.top, Detail.NAMES, job):
            count += 1
            if node.children:
                self._occupied.add(node.path)
                yield node.path, node.children
            elif node.presence is Presence.UNREADABLE:
                self.unreadable.add(node.path)
        self._walked_at, self.seconds_between_walks = time.monotonic(), count / NODES_A_SECOND

    def _look_again(self, job: Job) -> Iterator[Listed]:
        """A new lock or service usually appears beside a known one, in a new or empty node."""
        above = {p for p in map(paths.parent, self._followed) if paths.is_within(p, self.top)}
        neighbours = (
            paths.join(parent, name)
            for parent, names in self.list_children(above, job)
            if len(names) <= _MOST_NEIGHBOURS
            for name in names
        )
        vacant = (path for path in neighbours if path not in self._occupied)
        places = self._followed.union(itertools.islice(vacant, _MOST_NEIGHBOURS))
        return self.list_children(places, job)


def text_of(node: Node) -> str:
    """Unpacked if it is compressed, as Curator's may be."""
    return searchable_text(node.data).encode(errors="surrogateescape").decode(errors="replace")
