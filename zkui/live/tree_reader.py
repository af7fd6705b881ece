"""The live tree's access to its source: batched reads, and watches where the source has them."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import TypeVar

from zkui.connections.capabilities import Capability
from zkui.connections.errors import NoAuth, ServerError
from zkui.connections.replies import Value
from zkui.connections.requests import WatchKind
from zkui.errors import ZkuiError
from zkui.live.node_notes import NodeNotes, SourceWithNotes
from zkui.sources.source import Source
from zkui.sources.watchable import WatchableSource, as_watchable
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat

T = TypeVar("T")

UNREADABLE = (NoAuth, paths.PathError)
"""The errors of a node that exists but cannot be read. 3.4 allowed names that zkui refuses."""


class TreeReader:
    """Reads batches of paths, and gives each path its answer or its error.

    No other part of a live tree keeps the source or anything that is derived from it.
    """

    def __init__(self, source: Source) -> None:
        self.source = source

    @property
    def watchable(self) -> WatchableSource | None:
        return as_watchable(self.source)

    def stats(self, wanted: Iterable[str]) -> dict[str, Stat | ZkuiError]:
        return _by_path(self.source.stats, wanted)

    def acls(self, wanted: Iterable[str]) -> dict[str, tuple[Acl, Stat] | ZkuiError]:
        return _by_path(self.source.acls, wanted)

    def values(self, wanted: Iterable[str], *, watch: bool = False) -> dict[str, Value | ZkuiError]:
        server = self.watchable if watch else None
        return _by_path(server.watched_values if server else self.source.values, wanted)

    def child_names(
        self, wanted: Iterable[str], *, watch: bool = False
    ) -> dict[str, list[str] | ZkuiError]:
        server = self.watchable if watch else None
        return _by_path(server.watched_child_names if server else self.source.child_names, wanted)

    def notes(self, wanted: Iterable[str]) -> dict[str, NodeNotes]:
        source = self.source
        return {p: source.notes(p) for p in wanted} if isinstance(source, SourceWithNotes) else {}

    def watch_for_creation(self, path: str) -> bool:
        """Watch a missing node, and return whether it has been created in the meantime."""
        return bool(self.watchable and self.watchable.exists(path, watch=True))

    def value_may_change_unseen(self, path: str) -> bool:
        return self.watchable is not None and not self.watchable.watches.on_data(path)

    def children_may_change_unseen(self, path: str) -> bool:
        return self.watchable is not None and path not in self.watchable.watches.children

    def keep_only_watches(self, *, values: Set[str], children: Set[str]) -> None:
        """Remove the one-shot watches on all other paths, if the server can."""
        if not (server := self.watchable):
            return
        watches = server.watches
        unwanted = [
            *((path, WatchKind.DATA) for path in (watches.data | watches.missing) - values),
            *((path, WatchKind.CHILDREN) for path in watches.children - children),
        ]
        if unwanted and server.supports(Capability.REMOVE_WATCHES):
            for path, kind in unwanted:
                server.unwatch(path, kind)


def _by_path(
    read: Callable[[Sequence[str]], Iterable[T | ServerError]], wanted: Iterable[str]
) -> dict[str, T | ZkuiError]:
    valid = []
    answers: dict[str, T | ZkuiError] = {}
    for path in wanted:
        try:
            valid.append(paths.check(path))
        except paths.PathError as error:
            answers[path] = error
    if valid:
        answers.update(zip(valid, read(valid), strict=True))
    return answers
