"""A subtree that is held in memory, as one read from a file is."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from zkui.trees.job import Job
from zkui.trees.nodes import Node, Presence
from zkui.trees.scope import EVERYTHING, Scope
from zkui.znodes import paths


@dataclass
class Snapshot:
    name: str
    root: str
    contents: list[Node]
    """Full paths, in `tree_order`, every parent included."""
    scope: Scope = EVERYTHING
    knows_root: bool = True
    """False for plain configuration, which does not say where it belongs. Its root is `/`."""
    notes: list[str] = field(default_factory=list)
    """What a plan made from it should tell the user."""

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
