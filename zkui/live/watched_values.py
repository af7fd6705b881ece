"""The data of the selected and the pinned nodes, kept current by data watches."""

from collections.abc import Callable
from typing import NamedTuple

from zkui.connections.errors import NoNode
from zkui.errors import ZkuiError
from zkui.live.tree_reader import UNREADABLE, TreeReader
from zkui.znodes.stat import Stat


class NodeValue(NamedTuple):
    """A node's data and stat. With no stat, the node is missing, or unreadable if `denied`."""

    data: bytes | None = None
    stat: Stat | None = None
    denied: str = ""


class WatchedValues:
    """The values of the `wanted` nodes. `on_change` gets a path, its old value and its new."""

    def __init__(
        self, reader: TreeReader, on_change: Callable[[str, NodeValue | None, NodeValue], None]
    ) -> None:
        self._reader, self._on_change = reader, on_change
        self.wanted: frozenset[str] = frozenset()
        self.known: dict[str, NodeValue] = {}
        self.outdated: set[str] = set()

    def update(self) -> None:
        wanted, unwatched = self.wanted, self._reader.value_may_change_unseen
        self.known = {path: self.known[path] for path in self.known.keys() & wanted}
        self.outdated.difference_update(self.outdated - wanted)
        due = [
            path
            for path in wanted
            if path in self.outdated or path not in self.known or unwatched(path)
        ]
        self.outdated.difference_update(due)
        try:
            answers = self._reader.values(due, watch=True)
        except BaseException:
            self.outdated.update(due)
            raise
        for path, answer in answers.items():
            if isinstance(answer, UNREADABLE):
                self._publish(path, NodeValue(denied=str(answer)))
            elif isinstance(answer, NoNode):
                self._publish(path, NodeValue())
                if self._reader.watch_for_creation(path):
                    self.outdated.add(path)
            elif not isinstance(answer, ZkuiError):
                self._publish(path, NodeValue(*answer))

    def _publish(self, path: str, value: NodeValue) -> None:
        before = self.known.get(path)
        if value != before:
            self.known = self.known | {path: value}
            self._on_change(path, before, value)
