"""A subtree as a stream of nodes, to export, copy or compare."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from zkui.connections.client import Client
from zkui.job import Job
from zkui.trees.reading import Detail
from zkui.trees.walk import walk
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.scope import EVERYTHING, Scope


class Subtree(Protocol):
    @property
    def name(self) -> str:
        """What the user calls it: `prod:/config`, or a file's name."""

    @property
    def root(self) -> str:
        """The path that it has, or had when it was exported."""

    @property
    def scope(self) -> Scope:
        """What was already left out of it."""

    def nodes(self, scope: Scope, job: Job) -> Iterator[Node]:
        """Full paths, in `tree_order`, every parent included. The caller may change the nodes."""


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
        self.client.sync(self.root)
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
