"""The stats and ACLs of the rows in view.

A server is polled for them: a watch on each row would cost it more, and no watch reports an ACL.
"""

import time
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from zkui.connections.errors import NoNode
from zkui.errors import ZkuiError
from zkui.live.events import FRESH_SECONDS
from zkui.live.node_notes import NodeNotes
from zkui.live.tree_reader import UNREADABLE, TreeReader
from zkui.live.worker import POLL_SECONDS
from zkui.znodes.acl import READ, Acl
from zkui.znodes.stat import Stat

_BYTES_PER_NAME = 32


class NodeInfo(NamedTuple):
    """What a row shows about its node."""

    stat: Stat | None = None
    acl: Acl | None = None
    """None where the session may not read it."""
    exists: bool = True
    is_unreadable: bool = False
    """Whether the session may not read the data and the children."""
    notes: NodeNotes = NodeNotes()


def read_node_info(
    reader: TreeReader, wanted: Collection[str], known: Mapping[str, NodeInfo]
) -> dict[str, NodeInfo]:
    """Read the stats and ACLs, and find out which nodes the session may not read."""
    found: dict[str, NodeInfo] = {}
    denied = []
    in_doubt: dict[str, Stat] = {}
    for path, answer in reader.acls(wanted).items():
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
    for path, seen in reader.stats(denied).items():
        found[path] = NodeInfo(seen if isinstance(seen, Stat) else None, is_unreadable=True)
    # ADMIN is enough to see an ACL, and 3.4 shows it to anyone, so only a read can tell.
    by_listing = {path for path, stat in in_doubt.items() if _listing_is_smaller(stat)}
    reads = {**reader.child_names(by_listing), **reader.values(in_doubt.keys() - by_listing)}
    for path, read in reads.items():
        found[path] = found[path]._replace(is_unreadable=isinstance(read, UNREADABLE))
    for path, notes in reader.notes(found).items():
        found[path] = found[path]._replace(notes=notes)
    return found


def _listing_is_smaller(stat: Stat) -> bool:
    return stat.num_children * _BYTES_PER_NAME < stat.data_length


class RowStats:
    """The `NodeInfo` of each path `in_view`. `on_change` gets a path, its old and its new."""

    def __init__(
        self, reader: TreeReader, on_change: Callable[[str, NodeInfo | None, NodeInfo], None]
    ) -> None:
        self._reader, self._on_change = reader, on_change
        self.in_view: frozenset[str] = frozenset()
        self.known: dict[str, NodeInfo] = {}
        self.outdated: set[str] = set()
        self._changed_at: dict[str, float] = {}
        self._polled_at = 0.0

    def mark_changed(self, path: str) -> None:
        self._changed_at[path] = time.monotonic()

    def just_changed(self, path: str) -> bool:
        """On a server a mark fades. On disk it stays until `clear_marks`."""
        at = self._changed_at.get(path)
        return at is not None and (
            time.monotonic() - at < FRESH_SECONDS or not self._reader.watchable
        )

    def clear_marks(self) -> None:
        self._changed_at = {}

    def update(self) -> None:
        in_view, now = self.in_view, time.monotonic()
        outdated = self.outdated.copy()
        self.outdated -= outdated
        due = (in_view - self.known.keys()) | (in_view & outdated)
        if self._reader.watchable and now - self._polled_at >= POLL_SECONDS:
            due, self._polled_at = in_view, now
            # In place, since the listing workers add marks meanwhile.
            for path in self._changed_at.copy():
                if not self.just_changed(path):
                    del self._changed_at[path]
        found = read_node_info(self._reader, due, self.known)
        before = self.known
        self.known = {path: before[path] for path in before.keys() & in_view} | found
        for path, info in found.items():
            if info != before.get(path):
                if path in before and info._replace(notes=before[path].notes) != before[path]:
                    self.mark_changed(path)
                self._on_change(path, before.get(path), info)
