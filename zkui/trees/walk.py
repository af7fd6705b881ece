"""The one walk. Every recursive read is this cancellable, batched traversal."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from zkui.connections.errors import NoNode
from zkui.job import Job
from zkui.sources.source import Source
from zkui.sources.stored import StoredSource
from zkui.trees.listing import Lister
from zkui.trees.reading import Detail, Reader
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import EVERYTHING, Scope

__all__ = ["Detail", "read_nodes", "walk", "walk_each"]

_STORED_BATCH = 50
"""Few, since each node of a batch may hold a megabyte."""


def walk(
    source: Source, top: str, detail: Detail, job: Job, scope: Scope = EVERYTHING
) -> Iterator[Node]:
    """Read a subtree's nodes in tree order.

    A node that is deleted meanwhile is left out, but a missing top is an error.
    """
    paths.check_internal(top)
    job.begin("Reading", _count(source, top) if job.watched and scope.is_whole else None)
    nodes = walk_each(source, [top], detail, job, scope)
    if (first := next(nodes, None)) is None:
        raise source.error(NoNode.code, top)
    yield first
    yield from nodes


def walk_each(
    source: Source, tops: Sequence[str], detail: Detail, job: Job, scope: Scope = EVERYTHING
) -> Iterator[Node]:
    """Walk several subtrees in turn, skipping missing ones. A scope counts from the first top."""
    for batch in _batches(source, tops, detail, job, scope):
        job.advance(len(batch))
        yield from batch


def read_nodes(
    source: Source, wanted: Iterable[str], job: Job, detail: Detail = Detail.ACL
) -> Iterator[Node]:
    """Read just these nodes. One that does not exist comes as MISSING."""
    for batch in Reader(source, detail, job).read(map(Node, wanted)):
        job.pace(len(batch))
        job.advance(len(batch))
        yield from batch


def _batches(
    source: Source, tops: Sequence[str], detail: Detail, job: Job, scope: Scope
) -> Iterator[list[Node]]:
    if isinstance(source, StoredSource):
        # It streams whole nodes more quickly than it could answer for each path.
        with_data = detail in (Detail.DATA, Detail.ACL)
        walks = (source.walk(top, scope, with_data=with_data) for top in tops)
        nodes = itertools.chain.from_iterable(walks)
        return iter(lambda: list(itertools.islice(nodes, _STORED_BATCH)), [])
    listed = Lister(source, tops, detail, scope, job).batches()
    if detail is Detail.NAMES:
        return (batch.nodes for batch in listed)
    return _connected(Reader(source, detail, job).finish(listed))


def _connected(batches: Iterator[list[Node]]) -> Iterator[list[Node]]:
    """Drop the nodes that went after they were listed, and whatever was listed below them."""
    cut_off: set[str] = set()
    lost = (Presence.MISSING, Presence.UNREADABLE)
    for batch in batches:
        if not cut_off and not any([node.presence in lost for node in batch]):  # noqa: C419
            yield batch
            continue
        kept = []
        for node in batch:
            orphaned = paths.parent(node.path) in cut_off
            if node.children and (orphaned or node.presence in lost):
                cut_off.add(node.path)
            if not orphaned and node.presence is not Presence.MISSING:
                kept.append(node)
        yield kept


def _count(source: Source, top: str) -> int | None:
    below = source.count_descendants(top)
    return None if below is None else below + 1
