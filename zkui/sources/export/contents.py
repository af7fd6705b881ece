"""A subtree that is held in memory, as one read from a file is."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from zkui.job import Job
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.quota import Figures
from zkui.znodes.scope import EVERYTHING, Scope


@dataclass
class FileContents:
    name: str
    root: str
    """As whoever exported it saw it: below the chroot. Its recorded globs are for these paths."""
    contents: list[Node]
    """Full paths, in `tree_order`, every parent included."""
    scope: Scope = EVERYTHING
    knows_root: bool = True
    """False for plain configuration, which does not say where it belongs. Its root is `/`."""
    notes: list[str] = field(default_factory=list)
    """What a plan made from it should tell the user."""
    has_counters: bool = False
    """Whether it records sequence counters. One that it leaves out is the number of children."""
    chroot: str | None = None
    """That it was exported under: `/` for none, and None if the file cannot say."""
    quotas: dict[str, Figures] | None = None
    """The limits, by paths relative to the root. None if the file cannot say."""

    @property
    def server_root(self) -> str:
        """The whole path that its top had on the server."""
        return paths.under(self.chroot or paths.ROOT, self.root)

    def nodes(self, scope: Scope, job: Job) -> Iterator[Node]:
        """Hands the nodes over and forgets them, so that a million are never held twice."""
        is_excluded = scope.excluder(self.root)
        remaining, self.contents = self.contents[::-1], []
        skipped: str | None = None
        while remaining:
            node = remaining.pop()
            if skipped and paths.is_within(node.path, skipped):
                continue
            if is_excluded and is_excluded(node.path):
                skipped, node = node.path, Node(node.path, presence=Presence.EXCLUDED)
            yield node
