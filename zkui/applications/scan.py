"""Searches a subtree by node names. Between full walks it rereads only the places of interest."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from zkui.connections import bulk
from zkui.connections.errors import NoAuth, ServerError
from zkui.job import Job
from zkui.sources.source import Source
from zkui.sources.stored import StoredSource
from zkui.trees.walk import Detail, read_nodes, walk
from zkui.znodes import paths
from zkui.znodes.codecs.registry import searchable_text
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import Pruner, Scope
from zkui.znodes.stat import Stat

NODES_A_SECOND = 2_000
"""The average load of repeated walks: a tree of 100,000 nodes is walked once in 50 s."""
_MOST_SIBLINGS = 1_000

T = TypeVar("T")
Listed = tuple[str, Sequence[str]]
"""A node's path and its children's names."""


class Scan:
    def __init__(self, source: Source, top: str) -> None:
        self.source, self.top = source, top
        self.unreadable: set[str] = set()
        self.seconds_between_walks = 0.0
        self._walked_at = -math.inf
        self._followed: set[str] = set()
        self._had_children: set[str] = set()

    def forget(self) -> None:
        """Make the next reading walk the whole subtree."""
        self._walked_at = -math.inf

    def follow(self, places: Iterable[str]) -> None:
        """List these nodes in every reading until the next walk."""
        self._followed.update(places)

    def seconds_since(self, milliseconds: int) -> int | None:
        """The age of a node's time, by now or by the past moment. None in a file with no times."""
        now = self.source.time if isinstance(self.source, StoredSource) else time.time() * 1000
        return None if now is None else max(int((now - milliseconds) / 1000), 0)

    def listings(self, job: Job, prune: Pruner | None = None) -> Iterator[Listed]:
        if time.monotonic() - self._walked_at >= self.seconds_between_walks:
            return self._walk(job, prune)
        return self._reread(job)

    def list_children(self, places: Iterable[str], job: Job) -> Iterator[Listed]:
        """List the children of those nodes that exist and can be read."""
        return self._answers(self.source.child_names, places, job)

    def stats(self, wanted: Iterable[str], job: Job) -> dict[str, Stat]:
        """The stats of those nodes that exist. They count children without listing them."""
        return dict(self._answers(self.source.stats, wanted, job))

    def read(self, wanted: Iterable[str], job: Job) -> dict[str, Node]:
        """Read data and stats. Missing nodes are left out, and unreadable ones have neither."""
        found = {}
        for node in read_nodes(self.source, wanted, job, Detail.DATA):
            if node.presence is Presence.UNREADABLE:
                self.unreadable.add(node.path)
            if node.presence is not Presence.MISSING:
                found[node.path] = node
        return found

    def _answers(
        self,
        ask: Callable[[Sequence[str]], Iterator[T | ServerError]],
        places: Iterable[str],
        job: Job,
    ) -> Iterator[tuple[str, T]]:
        wanted, step = sorted(places), job.batch_size(bulk.PIPELINE)
        for start in range(0, len(wanted), step):
            job.pace(len(batch := wanted[start : start + step]))
            for path, answer in zip(batch, ask(batch), strict=True):
                job.advance(1)
                if isinstance(answer, NoAuth):
                    self.unreadable.add(path)
                elif not isinstance(answer, ServerError):
                    yield path, answer

    def _walk(self, job: Job, prune: Pruner | None) -> Iterator[Listed]:
        self.unreadable, self._followed, self._had_children = set(), set(), set()
        count = 0
        for node in walk(self.source, self.top, Detail.NAMES, job, Scope(prune=prune)):
            count += 1
            if node.children:
                self._had_children.add(node.path)
                yield node.path, node.children
            elif node.presence is Presence.UNREADABLE:
                self.unreadable.add(node.path)
        self._walked_at, self.seconds_between_walks = time.monotonic(), count / NODES_A_SECOND

    def _reread(self, job: Job) -> Iterator[Listed]:
        """List the followed nodes and their new or empty siblings, where new ones tend to be."""
        above = {p for p in map(paths.parent, self._followed) if paths.is_within(p, self.top)}
        siblings = (
            paths.join(parent, name)
            for parent, names in self.list_children(above, job)
            if len(names) <= _MOST_SIBLINGS
            for name in names
        )
        empty_or_new = (path for path in siblings if path not in self._had_children)
        places = self._followed.union(itertools.islice(empty_or_new, _MOST_SIBLINGS))
        return self.list_children(places, job)


def text_of(node: Node) -> str:
    """A node's data as text, unpacked if it is compressed, as Curator's may be."""
    return searchable_text(node.data).encode(errors="surrogateescape").decode(errors="replace")
