"""A subtree of any source, to export, copy or compare."""

from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

from zkui.connections.capabilities import Capability
from zkui.job import Job
from zkui.sources.source import Source, server_of
from zkui.sources.stored import Provenance, StoredSource
from zkui.trees.quotas import read_folders
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.quota import Figures, limits_below
from zkui.znodes.scope import Scope

S = TypeVar("S", bound=Source)
S_co = TypeVar("S_co", bound=Source, covariant=True)


class Subtree(Generic[S_co]):
    """The nodes at and below `root`, and what is known about where they are from."""

    def __init__(self, source: S_co, root: str, *, acls: bool = True) -> None:
        self.source, self.root, self._acls = source, root, acls
        self.is_live = not isinstance(source, StoredSource)
        if isinstance(source, StoredSource):
            self.provenance = source.provenance(root)
        else:
            whole = paths.under(source.chroot, root)
            self.provenance = Provenance(
                f"{source.name}:{root}", whole, chroot=source.chroot, has_counters=True
            )

    def moved_to(self, source: S, root: str) -> "Subtree[S]":
        """Another subtree that is read in the same way."""
        return Subtree(source, root, acls=self._acls)

    @property
    def name(self) -> str:
        """What the user calls it: `prod:/config`, or a file's name."""
        return self.provenance.name

    @property
    def server_root(self) -> str:
        """The whole path that its top has, or had, on its server."""
        return self.provenance.root

    @property
    def named_root(self) -> str:
        """The path whose names tell whether it holds secrets.

        The top of a folder or a configuration file has only the name that it has on disk.
        """
        if self.provenance.knows_root:
            return self.server_root
        return paths.under(f"/{Path(self.source.name).absolute().name}", self.server_root)

    @property
    def local_root(self) -> str:
        """The path of its top below the chroot that it was read under. Globs are for this path."""
        return self.provenance.local_root

    @property
    def left_out(self) -> Scope:
        """What it was made without, as a scope that leaves the same out of any copy."""
        return self.provenance.scope.describing(self.local_root)

    @property
    def keeps_quotas(self) -> bool:
        """Whether it is on a server that has quotas."""
        return self.source.supports(Capability.QUOTAS)

    def nodes(self, scope: Scope, job: Job) -> Iterator[Node]:
        """Its nodes in tree order, without the server's own. The caller may change them."""
        self.source.sync(self.root)
        if self.server_root == paths.ROOT and (own := self.source.system_node):
            scope = scope.joined(Scope(exclude=(own,)))
        detail = Detail.ACL if self._acls else Detail.DATA
        nodes = walk(self.source, self.root, detail, job, scope)
        return nodes if self._acls or self.is_live else map(_without_acl, nodes)

    def quotas(self, job: Job) -> dict[str, Figures] | None:
        """The limits by paths relative to the top, or None if they are unknown."""
        if self.keeps_quotas and (client := server_of(self.source)):
            folders = read_folders(client, self.server_root, job)
            return None if folders is None else limits_below(folders, self.server_root)
        return self.provenance.quotas


def _without_acl(node: Node) -> Node:
    node.acl = None
    return node
