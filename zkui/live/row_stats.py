"""The stats and ACLs of the rows in view.

They are polled, since a watch a row would cost the server more, and ACL changes fire no watch.
"""

import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.errors import ZkuiError
from zkui.live.asking import UNREADABLE, ask
from zkui.live.events import FRESH_SECONDS
from zkui.live.worker import POLL_SECONDS
from zkui.znodes.acl import READ, Acl
from zkui.znodes.stat import Stat

_BYTES_A_NAME = 32


class NodeInfo(NamedTuple):
    stat: Stat | None = None
    acl: Acl | None = None
    """None where the session may not read it."""
    exists: bool = True
    is_unreadable: bool = False
    """Whether the session may not read the data and the children."""


def read_node_info(
    client: Client, wanted: Collection[str], known: Mapping[str, NodeInfo]
) -> dict[str, NodeInfo]:
    found: dict[str, NodeInfo] = {}
    denied = []
    in_doubt: dict[str, Stat] = {}
    for path, answer in ask(client, requests.get_acl, wanted).items():
        if isinstance(answer, UNREADABLE):
            denied.append(path)
        elif isinstance(answer, NoNode):
            found[path] = NodeInfo(exists=False)
        elif not isinstance(answer, ZkuiError):
            acl, stat = answer
            found[path] = NodeInfo(stat, acl)
            if (before := known.get(path)) and before.acl == acl and not before.is_unreadable:
                continue
            if not any(entry.scheme == "world" and entry.permissions & READ for entry in acl):
                in_doubt[path] = stat
    # Before 3.8.4 and 3.9.2, anyone may see a stat.
    for path, seen in ask(client, requests.stat, denied).items():
        found[path] = NodeInfo(seen if isinstance(seen, Stat) else None, is_unreadable=True)
    # ADMIN is enough to see an ACL, and 3.4 shows it to anyone, so only a read can tell.
    for path, read in ask(client, lambda p: _smallest_read(p, in_doubt[p]), in_doubt).items():
        found[path] = found[path]._replace(is_unreadable=isinstance(read, UNREADABLE))
    return found


def _smallest_read(path: str, stat: Stat) -> requests.Request[Any]:
    few_children = stat.num_children * _BYTES_A_NAME < stat.data_length
    return requests.children(path) if few_children else requests.get(path)


class RowStats:
    def __init__(
        self, client: Client, learnt: Callable[[str, NodeInfo | None, NodeInfo], None]
    ) -> None:
        self._client, self._learnt = client, learnt
        self.in_view: frozenset[str] = frozenset()
        self.known: dict[str, NodeInfo] = {}
        self.outdated: set[str] = set()
        self._changed_at: dict[str, float] = {}
        self._polled_at = 0.0

    def mark_changed(self, path: str) -> None:
        self._changed_at[path] = time.monotonic()

    def just_changed(self, path: str) -> bool:
        return time.monotonic() - self._changed_at.get(path, -FRESH_SECONDS) < FRESH_SECONDS

    def update(self) -> None:
        in_view, now = self.in_view, time.monotonic()
        outdated, self.outdated = self.outdated, set()
        due = (in_view - self.known.keys()) | (in_view & outdated)
        if now - self._polled_at >= POLL_SECONDS:
            due, self._polled_at = in_view, now
            # In place, since the listers add marks meanwhile.
            for path in self._changed_at.copy():
                if not self.just_changed(path):
                    del self._changed_at[path]
        found = read_node_info(self._client, due, self.known)
        before = self.known
        self.known = {path: before[path] for path in before.keys() & in_view} | found
        for path, facts in found.items():
            if facts != before.get(path):
                if path in before:
                    self.mark_changed(path)
                self._learnt(path, before.get(path), facts)
