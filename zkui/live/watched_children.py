"""The children of the nodes that are open or pinned, kept current by child watches."""

import functools
from collections.abc import Callable, Sequence

from zkui.connections.errors import NoNode
from zkui.errors import ZkuiError
from zkui.live.listing import WIDE, Arrangement, Listing
from zkui.live.tree_reader import UNREADABLE, TreeReader
from zkui.znodes import names as name_lists
from zkui.znodes import paths
from zkui.znodes.stat import Stat


class WatchedChildren:
    """The listings of the `wanted` nodes. The screen sets that, and workers call `update`.

    `on_listed` gets the parent's path, the names that were removed and those that were added.
    """

    def __init__(
        self, reader: TreeReader, on_listed: Callable[[str, list[str], list[str]], None]
    ) -> None:
        self._reader = reader
        self._on_listed = on_listed
        self.wanted: frozenset[str] = frozenset()
        self.listings: dict[str, Listing] = {}
        self.arrangements: dict[str, Arrangement] = {}
        self.outdated: set[str] = set()
        self.wide: set[str] = set()
        self.known_to_exist: set[str] = set()
        """Nodes reached by their path, which a parent that cannot be listed still shows."""

    def update(self, *, wide: bool) -> None:
        """List the wide nodes that are due, or the others. Two workers keep these apart."""
        for path in {*self.listings.copy(), *self.outdated.copy()} - self.wanted:
            self.listings.pop(path, None)
            self.outdated.discard(path)
        share = sorted(path for path in self.wanted if (path in self.wide) == wide)
        for path in share:
            known = self.listings.get(path)
            if known is not None and known.arrangement != self.arrangement(path):
                self._publish(path, known.names, readable=known.readable)
        due = [path for path in share if self._is_due(path)]
        self.outdated.difference_update(due)
        try:
            answers = self._reader.child_names(due, watch=True)
        except BaseException:
            self.outdated.update(due)
            raise
        for path, answer in answers.items():
            if isinstance(answer, UNREADABLE):
                below = (p for p in self.known_to_exist.copy() if paths.parent(p) == path != p)
                self._publish(path, sorted(map(paths.name, below)), readable=False)
            elif isinstance(answer, NoNode):
                self._publish(path, [])
            elif not isinstance(answer, ZkuiError):
                self._publish(path, name_lists.sort(answer))

    @property
    def remembered(self) -> set[str]:
        """The paths about which something is kept even while they are closed."""
        return self.wide | self.known_to_exist | set(self.arrangements)

    def forget(self, path: str) -> None:
        self.wide.discard(path)
        self.known_to_exist.discard(path)
        self.arrangements.pop(path, None)

    def _is_due(self, path: str) -> bool:
        if path in self.outdated or path not in self.listings:
            return True
        # A node that is missing or unreadable takes no watch, so it is asked again each time,
        # unless its parent's watch will tell when it is back.
        unwatched = self._reader.children_may_change_unseen(path)
        return unwatched and not (self.parent_is_listed(path) and self._is_unlisted(path))

    def parent_is_listed(self, path: str) -> bool:
        """Whether the parent's listing would show this node being created or deleted."""
        siblings = self.listings.get(paths.parent(path))
        return path != paths.ROOT and siblings is not None and siblings.readable

    def _is_unlisted(self, path: str) -> bool:
        siblings = self.listings.get(paths.parent(path))
        return siblings is not None and not siblings.has(paths.name(path))

    def arrangement(self, path: str) -> Arrangement:
        return self.arrangements.get(path, Arrangement())

    def _publish(self, path: str, names: list[str], *, readable: bool = True) -> None:
        old, arrangement = self.listings.get(path), self.arrangement(path)
        removed: list[str] = []
        added: list[str] = []
        if old is not None and old.readable == readable and old.names is not names:
            removed, added = name_lists.compare(old.names, names)
            same = not removed and not added and old.arrangement == arrangement
            if same and not arrangement.order.needs_stats:
                return
        read_stats = functools.partial(self._stats, path)
        self.listings[path] = Listing(names, arrangement, read_stats, readable=readable)
        (self.wide.add if len(names) > WIDE else self.wide.discard)(path)
        # What an unreadable node shows grows as the user explores, which is no event.
        self._on_listed(path, *((removed, added) if readable else ([], [])))

    def _stats(self, parent: str, names: Sequence[str]) -> list[Stat | None]:
        children = [paths.join(parent, name) for name in names]
        answers = self._reader.stats(children)
        return [stat if isinstance(stat := answers[path], Stat) else None for path in children]
