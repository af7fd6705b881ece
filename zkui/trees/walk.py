"""The one walk. Every recursive read is this cancellable, batched traversal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.connections.syncing import sync_before_reading
from zkui.trees.job import Job
from zkui.trees.listing import Lister, count_descendants
from zkui.trees.nodes import Node, Presence
from zkui.trees.reading import Detail, Reader
from zkui.trees.scope import EVERYTHING, Scope
from zkui.znodes import paths

__all__ = ["Detail", "LiveSubtree", "read_nodes", "walk", "walk_each"]


def walk(
    client: Client, top: str, detail: Detail, job: Job, scope: Scope = EVERYTHING
) -> Iterator[Node]:
    """The nodes in tree order. One that goes meanwhile is left out; a missing top is an error."""
    paths.check_internal(top)
    job.begin("Reading", _count(client, top) if job.watched and scope.is_whole else None)
    nodes = walk_each(client, [top], detail, job, scope)
    if (first := next(nodes, None)) is None:
        raise client.error(NoNode.code, top)
    yield first
    yield from nodes


def walk_each(
    client: Client, tops: Sequence[str], detail: Detail, job: Job, scope: Scope = EVERYTHING
) -> Iterator[Node]:
    """Separate subtrees in turn, less the missing ones. A scope counts from the first top."""
    listed = Lister(client, tops, detail, scope, job).batches()
    if detail is Detail.NAMES:
        batches: Iterator[list[Node]] = (batch.nodes for batch in listed)
    else:
        batches = _connected(Reader(client, detail, job).finish(listed))
    for batch in batches:
        job.advance(len(batch))
        yield from batch


def read_nodes(
    client: Client, wanted: Iterable[str], job: Job, detail: Detail = Detail.ACL
) -> Iterator[Node]:
    """Just these nodes, missing ones included."""
    for batch in Reader(client, detail, job).read(map(Node, wanted)):
        job.pace(len(batch))
        job.advance(len(batch))
        yield from batch


def _connected(batches: Iterator[list[Node]]) -> Iterator[list[Node]]:
    """Drops the nodes that went after they were listed, and whatever was listed below them."""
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


class LiveSubtree(NamedTuple):
    """A subtree on a server, as a source to export, copy or compare."""

    client: Client
    root: str
    acls: bool = True

    @property
    def name(self) -> str:
        return f"{self.client.profile.name}:{self.root}"

    @property
    def scope(self) -> Scope:
        return EVERYTHING

    def nodes(self, scope: Scope, job: Job) -> Iterator[Node]:
        sync_before_reading(self.client, self.root)
        if self.root == paths.ROOT and self.client.profile.chroot == paths.ROOT:
            scope = scope.joined(Scope(exclude=(paths.SYSTEM,)))
        detail = Detail.ACL if self.acls else Detail.DATA
        return walk(self.client, self.root, detail, job, scope)

    def place_of(self, other: "LiveSubtree") -> str | None:
        """The path that the other's top has here, if it lies below this one's top.

        Two profiles may name one ensemble, so a node that both can see has to tell.
        """
        chroot, other_chroot = self.client.profile.chroot, other.client.profile.chroot
        outer, inner = paths.under(chroot, self.root), paths.under(other_chroot, other.root)
        if inner == outer or not paths.is_within(inner, outer):
            return None
        for path in (other.root, *paths.ancestors(other.root)):
            whole = paths.under(other_chroot, path)
            if whole == paths.ROOT or not paths.is_within(whole, outer):
                break
            if theirs := other.client.exists(path):
                mine = self.client.exists(paths.relative(whole, chroot))
                same = mine and (mine.czxid, mine.ctime) == (theirs.czxid, theirs.ctime)
                return paths.relative(inner, chroot) if same else None
        return None


def _count(client: Client, top: str) -> int | None:
    below = count_descendants(client, top)
    return None if below is None else below + 1
