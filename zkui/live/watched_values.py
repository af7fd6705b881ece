"""The data of the selected and the pinned nodes, kept current by data watches."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.errors import ZkuiError
from zkui.live.asking import UNREADABLE, ask
from zkui.znodes.stat import Stat


class NodeValue(NamedTuple):
    """With no stat, the node is either unreadable or missing."""

    data: bytes | None = None
    stat: Stat | None = None
    denied: str = ""


class WatchedValues:
    def __init__(
        self, client: Client, read: Callable[[str, NodeValue | None, NodeValue], None]
    ) -> None:
        self._client, self._read = client, read
        self.wanted: frozenset[str] = frozenset()
        self.known: dict[str, NodeValue] = {}
        self.outdated: set[str] = set()

    def update(self) -> None:
        wanted, watches = self.wanted, self._client.session.watches
        self.known = {path: self.known[path] for path in self.known.keys() & wanted}
        self.outdated.difference_update(self.outdated - wanted)
        due = [
            path
            for path in wanted
            if path in self.outdated or path not in self.known or not watches.on_data(path)
        ]
        self.outdated.difference_update(due)
        try:
            answers = ask(self._client, functools.partial(requests.get, watch=True), due)
        except BaseException:
            self.outdated.update(due)
            raise
        for path, answer in answers.items():
            if isinstance(answer, UNREADABLE):
                self._publish(path, NodeValue(denied=str(answer)))
            elif isinstance(answer, NoNode):
                self._publish(path, NodeValue())
                # Only `exists` can watch for a node to appear. It may have done so just now.
                if self._client.exists(path, watch=True):
                    self.outdated.add(path)
            elif not isinstance(answer, ZkuiError):
                self._publish(path, NodeValue(*answer))

    def _publish(self, path: str, reading: NodeValue) -> None:
        before = self.known.get(path)
        if reading != before:
            self.known = self.known | {path: reading}
            self._read(path, before, reading)
