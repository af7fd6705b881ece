"""The tree at one moment as the browser draws it: with rows for some nodes that do not exist."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zkui.connections.errors import ServerError
from zkui.live.node_notes import NodeNotes
from zkui.live.past.changes import ChangeIndex
from zkui.sources.datadir.directory import PastTree
from zkui.sources.stored import Provenance, StoredSource
from zkui.znodes import paths
from zkui.znodes.node import Node

_MOST_KEPT = 1_000


class _LastSeen(NamedTuple):
    node: Node | None
    exists: bool
    deleted_at: int | None = None


class MomentView(StoredSource):
    """A `PastTree` in which a deleted node reads as it was just before its deletion.

    Such a node is listed if it is on the way to `kept`, so that a step in time never moves the
    cursor, or with `shows_deleted`. This tree never existed, so only the panels may read it.
    """

    def __init__(
        self,
        index: ChangeIndex,
        tree: PastTree,
        kept: str = paths.ROOT,
        *,
        shows_deleted: bool = False,
        before: "MomentView | None" = None,
    ) -> None:
        """What was read for the view `before` is not read again, unless it has changed."""
        super().__init__(tree.name, paths.ROOT)
        self.index, self.tree, self.kept, self.shows_deleted = index, tree, kept, shows_deleted
        self._last_seen: dict[str, _LastSeen] = {}
        if before and before.index is index:
            seen = before._last_seen.copy()
            same = index.unchanged(seen, before.tree.moment.zxid, tree.moment.zxid)
            self._last_seen = {path: seen[path] for path in same}
        way = (path for path in (kept, *paths.ancestors(kept)) if path != paths.ROOT)
        self._kept_names = {paths.parent(p): paths.name(p) for p in way if not self._seen(p).exists}

    @property
    def lists_absent_nodes(self) -> bool:
        return self.shows_deleted or bool(self._kept_names)

    def node(self, path: str, *, with_data: bool) -> Node | None:
        return self.tree.node(path, with_data=with_data)

    def node_alone(self, path: str, *, with_data: bool) -> Node | None:
        return self._seen(path).node

    def provenance(self, root: str) -> Provenance:
        return self.tree.provenance(root)

    def child_names(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[list[str] | ServerError]:
        for path, answer in zip(wanted, self.tree.child_names(wanted), strict=True):
            names = [] if isinstance(answer, ServerError) else answer
            # A deleted node may have been created again during a gap in the logs.
            yield list(absent.union(names)) if (absent := self._absent_names(path)) else names

    def notes(self, path: str) -> NodeNotes:
        node, exists, deleted_at = self._seen(path)
        # A node that has children has its arrow anyway.
        is_leaf = not (node and node.stat and node.stat.num_children)
        notes = NodeNotes(is_absent=not exists, deleted_at=deleted_at)
        if is_leaf and self._has_absent_children(path, node):
            notes = notes._replace(has_absent_children=True)
        if node and node.stat and (owner := node.stat.ephemeral_owner):
            began, ended = self.index.lifetime_of(owner)
            notes = notes._replace(owner_began=began, owner_ended=ended)
        return notes._replace(kind=node.kind, ttl=node.ttl) if node else notes

    def lists_the_same(self, other: "MomentView", path: str) -> bool:
        """Whether a node has the same children in both views, judged without listing them."""
        key = self._children_key(path)
        return key is not None and key == other._children_key(path)

    def _children_key(self, path: str) -> object:
        node, exists, _ = self._seen(path)
        if not (exists and node and node.stat):
            return None
        return node.stat.czxid, node.stat.pzxid, self.shows_deleted, self._kept_names.get(path)

    def _has_absent_children(self, path: str, leaf: Node | None) -> bool:
        if path in self._kept_names:
            return True
        if not (self.shows_deleted and leaf and leaf.stat and leaf.stat.cversion):
            return False
        return self.index.has_had_children(path, self.tree.moment.zxid)

    def _absent_names(self, path: str) -> set[str]:
        names = {self._kept_names[path]} if path in self._kept_names else set()
        if self.shows_deleted:
            names.update(self.index.history.deleted_children(path, self.tree.moment.zxid))
        return names

    def _seen(self, path: str) -> _LastSeen:
        if (seen := self._last_seen.get(path)) is None:
            if len(self._last_seen) > _MOST_KEPT:
                self._last_seen = {}
            seen = self._last_seen[path] = self._look_back(path)
        return seen

    def _look_back(self, path: str) -> _LastSeen:
        if node := self.tree.node_alone(path, with_data=True):
            return _LastSeen(node, exists=True)
        deletion = self.index.latest(path, self.tree.moment.zxid)
        if deletion is None or deletion.new is not None:
            return _LastSeen(None, exists=False)
        if (before := self.index.moment_before(deletion.zxid)) is not None:
            node = self.tree.directory.tree(before).node_alone(path, with_data=True)
        return _LastSeen(node, exists=False, deleted_at=deletion.time)
