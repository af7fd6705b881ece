"""The browser's model of the tree. Workers keep current only what the screen shows.

Apart from those marked as blocking, the methods return at once. Workers publish by replacing
whole values, so the screen reads without locks.
"""

import functools
import threading
from collections.abc import Callable, Iterable, Set

from zkui.connections.errors import NoAuth, Unsupported
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.errors import ZkuiError
from zkui.live.deleted_paths import DeletedPaths
from zkui.live.event_details import EventDetails
from zkui.live.events import EventLog
from zkui.live.listing import WIDE, Arrangement
from zkui.live.row_stats import NodeInfo, RowStats
from zkui.live.rows import Rows
from zkui.live.tree_reader import TreeReader
from zkui.live.watched_children import WatchedChildren
from zkui.live.watched_values import NodeValue, WatchedValues
from zkui.live.worker import Worker
from zkui.sources.source import Source
from zkui.znodes import changes, paths, percent_encoding, units

DELETED_PINS_KEPT = 20
DELETED_BRANCHES_KEPT = 100

_EVENTS_PER_LISTING = 100
_WIDE_REST_FACTOR = 20


class LiveTree:
    """The open, selected and pinned nodes of a source, and the log of their changes.

    A source that never changes is read once for each node that comes into view, and not polled.
    `changed` and `crashed` are called from any thread.
    """

    def __init__(
        self, source: Source, changed: Callable[[], None], crashed: Callable[[Exception], None]
    ) -> None:
        self._reader = TreeReader(source)
        self._changed = changed
        self.log = EventLog()
        self.children = WatchedChildren(self._reader, self._on_listed)
        self.row_stats = RowStats(self._reader, self._on_row_changed)
        self.values = WatchedValues(self._reader, self._on_value_changed)
        self.selected = paths.ROOT
        self.expanded: frozenset[str] = frozenset()
        self.pinned_nodes: frozenset[str] = frozenset()
        self.pinned_subtrees: frozenset[str] = frozenset()
        self._lock = threading.RLock()
        """Guards what is open or pinned, which both the screen and a worker change."""
        self._deleted_pins = DeletedPaths(self._reader, DELETED_PINS_KEPT)
        self._deleted_branches = DeletedPaths(self._reader, DELETED_BRANCHES_KEPT)
        self._details = EventDetails(self._reader)
        self._rows = Rows({})
        self._connected = True
        self._listing_worker = Worker(functools.partial(self.children.update, wide=False), crashed)
        self._wide_listing_worker = Worker(
            functools.partial(self.children.update, wide=True), crashed, _WIDE_REST_FACTOR
        )
        self._view_worker = Worker(self._read_what_is_in_view, crashed)
        self._details_worker = Worker(self._add_details, crashed, 2)
        self._workers = (
            self._listing_worker,
            self._wide_listing_worker,
            self._view_worker,
            self._details_worker,
        )

    @property
    def source(self) -> Source:
        return self._reader.source

    def start(self) -> None:
        if server := self._reader.watchable:
            self._connected = server.state is State.CONNECTED
            server.listeners.append(self._on_event)
        self.expand(paths.ROOT)
        for worker in self._workers:
            worker.polls = server is not None
            worker.start()

    def stop(self) -> None:
        if server := self._reader.watchable:
            server.listeners.remove(self._on_event)
        for worker in self._workers:
            worker.stop()

    def pause(self, paused: bool) -> None:
        """Stop or resume reading. With a pin it never stops, since that would miss changes."""
        for worker in self._workers:
            worker.is_paused = paused and not (self.pinned_nodes or self.pinned_subtrees)
            worker.hurry()

    def rows(self) -> Rows:
        known = self.children.listings.copy()
        listings = {path: known[path] for path in self.expanded & known.keys()}
        if listings != self._rows.listings:
            self._rows = Rows(listings)
        return self._rows

    def set_view(self, selected: str, in_view: Iterable[str]) -> None:
        """Say which node is selected and which rows are on the screen."""
        shown = frozenset((selected, *in_view))
        # Only the parent's counter tells a high sequence number from a time.
        shown |= {paths.parent(path) for path in shown if paths.ends_in_time(paths.name(path))}
        if (selected, shown) != (self.selected, self.row_stats.in_view):
            # Rows also come into view because the server changed, which is no reason to hurry.
            moved = selected != self.selected
            with self._lock:
                self.selected, self.row_stats.in_view = selected, shown
                self.values.wanted = self.pinned_nodes | {selected}
            (self._view_worker.hurry if moved else self._view_worker.wake)()

    def expand(self, *opened: str) -> None:
        for path in opened:
            info = self.row_stats.known.get(path)
            if info and info.stat and info.stat.num_children > WIDE:
                self.children.wide.add(path)
        with self._lock:
            self.expanded = self.expanded.union(opened)
            self._update_wanted_listings()

    def collapse(self, top: str) -> None:
        with self._lock:
            self.expanded = frozenset(p for p in self.expanded if not paths.is_within(p, top))
            self._update_wanted_listings()

    def arrange(self, path: str, arrangement: Arrangement) -> None:
        """Sort or filter a node's children."""
        self.children.arrangements[path] = arrangement
        self._list_now(path)

    def reveal(self, path: str) -> None:
        """Make sure that no filter or unreadable parent hides a node. Blocks; raises if missing."""
        stat = self._reader.stats([path])[path]
        if isinstance(stat, ZkuiError):
            if not isinstance(stat, NoAuth):
                raise stat
        elif stat.num_children > WIDE:
            self.children.wide.add(path)
        for step in (path, *paths.ancestors(path)):
            self.children.known_to_exist.add(step)
            arrangement = self.children.arrangement(paths.parent(step))
            hidden = not percent_encoding.containing(arrangement.filter, [paths.name(step)])
            if hidden and step != paths.ROOT:
                self.arrange(paths.parent(step), arrangement._replace(filter=""))
            siblings = self.children.listings.get(paths.parent(step))
            if siblings is not None and not siblings.readable:
                self.children.outdated.add(paths.parent(step))
        self._list_now(path)

    def pin_node(self, path: str, pinned: bool) -> None:
        """Follow a node's data and its list of children, wherever the cursor goes."""
        with self._lock:
            self.pinned_nodes = self.pinned_nodes | {path} if pinned else self.pinned_nodes - {path}
            self.values.wanted = self.pinned_nodes | {self.selected}
            self._update_wanted_listings()

    def pin_subtree(self, path: str, pinned: bool) -> None:
        """Follow everything below a node with one watch. Blocks."""
        if not (server := self._reader.watchable):
            raise Unsupported(f"{self.source.name} never changes, so there is nothing to watch.")
        if pinned:
            self._details.forget()
            for known, value in self.values.known.items():
                if value.stat:
                    self._details.remember(known, value.data)
            server.watch(path, recursive=True)
        else:
            server.unwatch(path)
        with self._lock:
            others = self.pinned_subtrees - {path}
            self.pinned_subtrees = others | {path} if pinned else others
        self._changed()

    def mark_rows_outdated(self) -> None:
        """Have the stats in view read again before the next poll, as after the user's own write."""
        self.row_stats.outdated.update(self.row_stats.in_view)

    def refresh(self) -> None:
        """Read everything in view again now."""
        self.children.outdated.update(self.children.wanted)
        self._read_again()

    def change_source(self, source: Source, same_children: Set[str] = frozenset()) -> None:
        """Show another moment of a stored tree, with the same nodes open and selected.

        The nodes in `same_children` need not be listed again.
        """
        self._reader.source = source
        self.row_stats.clear_marks()
        by_name = {p for p in same_children if not self.children.arrangement(p).order.needs_stats}
        self.children.outdated.update(self.children.wanted - by_name)
        self._read_again()

    def _read_again(self) -> None:
        self.values.outdated.update(self.values.wanted)
        self.mark_rows_outdated()
        for worker in self._workers:
            worker.hurry()

    def _update_wanted_listings(self) -> None:
        before, self.children.wanted = self.children.wanted, self.expanded | self.pinned_nodes
        for path in before ^ self.children.wanted:
            self._list_now(path)
        self._view_worker.hurry()
        self._changed()

    def _list_now(self, path: str) -> None:
        self._worker_that_lists(path).hurry()
        # The node may pass to the other worker just now, by turning out to be wide.
        self._listing_worker.wake()
        self._wide_listing_worker.wake()

    def _worker_that_lists(self, path: str) -> Worker:
        return self._wide_listing_worker if path in self.children.wide else self._listing_worker

    def _read_what_is_in_view(self) -> None:
        self.values.update()
        self.row_stats.update()
        self._reader.keep_only_watches(values=self.values.wanted, children=self.children.wanted)
        # Even if nothing changed, the ages and the marks of recent changes need redrawing.
        self._changed()

    def _add_details(self) -> None:
        if self._details.update():
            self._changed()
        if self._details.is_behind:
            self._details_worker.wake()
        self._forget_deleted_nodes()

    def _forget_deleted_nodes(self) -> None:
        """Close and unpin old deleted nodes. They have no row, so the user cannot."""
        for path in self._deleted_pins.to_forget(self.pinned_nodes | self.pinned_subtrees):
            if path in self.pinned_subtrees:
                self.pin_subtree(path, False)
            self.pin_node(path, False)
            self.log.add("unpinned", path, f"only {DELETED_PINS_KEPT} deleted nodes stay pinned")
        for path in self._deleted_branches.to_forget(self.expanded | self.children.remembered):
            self.collapse(path)
            self.children.forget(path)

    def _in_pinned_subtree(self, path: str) -> bool:
        """Whether a subtree's watch logs this node's changes, so that nothing else should."""
        return any(paths.is_within(path, top) for top in self.pinned_subtrees)

    def _on_event(self, event: WatchEvent | State) -> None:
        if isinstance(event, State):
            self._on_connection(event is State.CONNECTED)
        elif event.persistent:
            self._on_subtree_event(event)
        else:
            if event.change is not EventKind.CHILDREN:
                self.values.outdated.add(event.path)
            if event.change is not EventKind.CHANGED:
                self.children.outdated.add(event.path)
                self._worker_that_lists(event.path).wake()
            self._recheck(event.path)
        self._changed()

    def _on_connection(self, connected: bool) -> None:
        was_connected, self._connected = self._connected, connected
        if connected:
            # Pinned subtrees have a session of their own, which comes back in its own time.
            kind = "resumed" if was_connected else "reconnected"
            what = "changes in pinned subtrees" if was_connected else "changes meanwhile"
            self.log.add(kind, "", f"{what} may be missing from this log")
            self._details.forget()
            self.refresh()
        elif was_connected:
            self.log.add("disconnected", "")

    def _on_subtree_event(self, event: WatchEvent) -> None:
        logged = self.log.add(event.change.name.lower(), event.path)
        self._details.add(logged)
        self._details_worker.wake()
        if event.change is not EventKind.CHANGED:
            self._recheck(paths.parent(event.path))
        self._recheck(event.path)

    def _recheck(self, path: str) -> None:
        if path in self.row_stats.in_view or path in self.values.wanted:
            self.row_stats.outdated.add(path)
            self._view_worker.wake()

    def _on_listed(self, parent: str, removed: list[str], added: list[str]) -> None:
        for name in added[:WIDE]:
            self.row_stats.mark_changed(path := paths.join(parent, name))
            if path in self.children.wanted:
                self._worker_that_lists(path).wake()
        if not self._in_pinned_subtree(parent):
            for kind, names in (("deleted", removed), ("created", added)):
                for name in names[:_EVENTS_PER_LISTING]:
                    if paths.join(parent, name) not in self.pinned_subtrees:
                        self.log.add(kind, paths.join(parent, name))
                if (more := len(names) - _EVENTS_PER_LISTING) > 0:
                    self.log.add(kind, parent, units.count(more, "more child", "more children"))
        self._changed()

    def _on_row_changed(self, path: str, old: NodeInfo | None, new: NodeInfo) -> None:
        if not new.exists:
            self.children.known_to_exist.discard(path)
        if old and old.exists and new.exists and _acl_was_set(old, new):
            self.log.add("ACL changed", path)
            self.children.outdated.add(path)
            self.values.outdated.add(path)
            self._view_worker.wake()

    def _on_value_changed(self, path: str, old: NodeValue | None, new: NodeValue) -> None:
        self._changed()
        if self._in_pinned_subtree(path):
            if new.stat and not old:
                self._details.remember(path, new.data)
        elif not old or old.denied or new.denied:
            return
        elif old.stat and new.stat:
            if old.stat.czxid != new.stat.czxid:
                self.log.add("replaced", path, changes.describe(old.data, new.data))
            elif old.stat.mzxid != new.stat.mzxid:
                self.log.add("changed", path, changes.describe(old.data, new.data))
        elif not self.children.parent_is_listed(path):
            self.log.add("created" if new.stat else "deleted", path)


def _acl_was_set(old: NodeInfo, new: NodeInfo) -> bool:
    """Whether setAcl was called. Comparing ACLs would miss a change in a masked digest."""
    if old.stat and new.stat:
        return old.stat.czxid == new.stat.czxid and old.stat.aversion != new.stat.aversion
    return old.acl != new.acl
