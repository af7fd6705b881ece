"""The tree in view. The screen says what it shows, and workers keep just that current.

Apart from those marked as blocking, the methods return at once. Workers publish by replacing
whole values, so the screen reads without locks.
"""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterable

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth
from zkui.connections.requests import WatchKind
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.live.deleted_paths import DeletedPaths
from zkui.live.event_details import EventDetails
from zkui.live.events import EventLog
from zkui.live.listing import WIDE, Arrangement
from zkui.live.row_stats import NodeInfo, RowStats
from zkui.live.rows import Rows
from zkui.live.watched_children import WatchedChildren
from zkui.live.watched_values import NodeValue, WatchedValues
from zkui.live.worker import Worker
from zkui.znodes import changes, paths, units, url_names

DELETED_PINS_KEPT = 20
DELETED_BRANCHES_KEPT = 100

_EVENTS_A_LISTING = 100
_WIDE_REST_FACTOR = 20


class LiveTree:
    def __init__(
        self, client: Client, changed: Callable[[], None], crashed: Callable[[Exception], None]
    ) -> None:
        self.client = client
        self._changed = changed
        self.log = EventLog()
        self.branches = WatchedChildren(client, self._listed)
        self.facts = RowStats(client, self._learnt)
        self.readings = WatchedValues(client, self._read)
        self.selected = paths.ROOT
        self.expanded: frozenset[str] = frozenset()
        self.pinned_nodes: frozenset[str] = frozenset()
        self.pinned_subtrees: frozenset[str] = frozenset()
        self._choosing = threading.RLock()
        """Held to change what is open or pinned, which a worker does too."""
        self._deleted_pins = DeletedPaths(client, DELETED_PINS_KEPT)
        self._deleted_branches = DeletedPaths(client, DELETED_BRANCHES_KEPT)
        self._narrator = EventDetails(client)
        self._rows = Rows({})
        self._connected = client.state is State.CONNECTED
        self._lister = Worker(functools.partial(self.branches.update, wide=False), crashed)
        self._wide_lister = Worker(
            functools.partial(self.branches.update, wide=True), crashed, _WIDE_REST_FACTOR
        )
        self._reader = Worker(self._read_what_is_in_view, crashed)
        self._storyteller = Worker(self._narrate, crashed, 2)
        self._workers = (self._lister, self._wide_lister, self._reader, self._storyteller)

    def start(self) -> None:
        self.client.listeners.append(self._hear)
        self.expand(paths.ROOT)
        for worker in self._workers:
            worker.start()

    def stop(self) -> None:
        self.client.listeners.remove(self._hear)
        for worker in self._workers:
            worker.stop()

    def rows(self) -> Rows:
        known = self.branches.listings.copy()
        listings = {path: known[path] for path in self.expanded & known.keys()}
        if listings != self._rows.listings:
            self._rows = Rows(listings)
        return self._rows

    def look_at(self, selected: str, in_view: Iterable[str]) -> None:
        shown = frozenset((selected, *in_view))
        # Only the parent's counter tells a high sequence number from a time.
        shown |= {paths.parent(path) for path in shown if paths.ends_in_time(paths.name(path))}
        if (selected, shown) != (self.selected, self.facts.in_view):
            # Rows also come into view because the server changed, which is no reason to hurry.
            moved = selected != self.selected
            with self._choosing:
                self.selected, self.facts.in_view = selected, shown
                self.readings.wanted = self.pinned_nodes | {selected}
            (self._reader.hurry if moved else self._reader.wake)()

    def expand(self, *opened: str) -> None:
        for path in opened:
            facts = self.facts.known.get(path)
            if facts and facts.stat and facts.stat.num_children > WIDE:
                self.branches.wide.add(path)
        with self._choosing:
            self.expanded = self.expanded.union(opened)
            self._want_branches()

    def collapse(self, top: str) -> None:
        with self._choosing:
            self.expanded = frozenset(p for p in self.expanded if not paths.is_within(p, top))
            self._want_branches()

    def arrange(self, path: str, arrangement: Arrangement) -> None:
        self.branches.arrangements[path] = arrangement
        self._lister_of(path).hurry()

    def reveal(self, path: str) -> None:
        """Open the way to a node, through unreadable nodes too. Blocks; raises if it is missing."""
        with contextlib.suppress(NoAuth):
            if self.client.call(requests.stat(path)).num_children > WIDE:
                self.branches.wide.add(path)
        for step in (path, *paths.ancestors(path)):
            self.branches.known_to_exist.add(step)
            arrangement = self.branches.arrangement(paths.parent(step))
            hidden = not url_names.containing(arrangement.filter, [paths.name(step)])
            if hidden and step != paths.ROOT:
                self.arrange(paths.parent(step), arrangement._replace(filter=""))

    def pin_node(self, path: str, pinned: bool) -> None:
        """Follow a node's data and its list of children, wherever the cursor goes."""
        with self._choosing:
            self.pinned_nodes = self.pinned_nodes | {path} if pinned else self.pinned_nodes - {path}
            self.readings.wanted = self.pinned_nodes | {self.selected}
            self._want_branches()

    def pin_subtree(self, path: str, pinned: bool) -> None:
        """Follow everything below a node with one watch. Blocks."""
        if pinned:
            self._narrator.forget()
            for known, reading in self.readings.known.items():
                if reading.stat:
                    self._narrator.remember(known, reading.data)
            self.client.watch(path, recursive=True)
        else:
            self.client.unwatch(path)
        with self._choosing:
            others = self.pinned_subtrees - {path}
            self.pinned_subtrees = others | {path} if pinned else others
        self._changed()

    def refresh(self) -> None:
        self.branches.outdated.update(self.branches.wanted)
        self.readings.outdated.update(self.readings.wanted)
        self.facts.outdated.update(self.facts.in_view)
        for worker in self._workers:
            worker.hurry()

    def _want_branches(self) -> None:
        before, self.branches.wanted = self.branches.wanted, self.expanded | self.pinned_nodes
        for path in before ^ self.branches.wanted:
            self._lister_of(path).hurry()
        self._reader.hurry()
        self._changed()

    def _lister_of(self, path: str) -> Worker:
        return self._wide_lister if path in self.branches.wide else self._lister

    def _read_what_is_in_view(self) -> None:
        self.readings.update()
        self.facts.update()
        watches = self.client.session.watches
        unwanted = [
            *((p, WatchKind.DATA) for p in (watches.data | watches.missing) - self.readings.wanted),
            *((p, WatchKind.CHILDREN) for p in watches.children - self.branches.wanted),
        ]
        if unwanted and self.client.supports(Capability.REMOVE_WATCHES):
            for path, kind in unwanted:
                self.client.unwatch(path, kind)
        # Also once a poll, for ages and fading marks.
        self._changed()

    def _narrate(self) -> None:
        if self._narrator.update():
            self._changed()
        if self._narrator.is_behind:
            self._storyteller.wake()
        self._let_go_of_deleted_nodes()

    def _let_go_of_deleted_nodes(self) -> None:
        """They have no row, so the user can neither close nor unpin them."""
        for path in self._deleted_pins.long_gone(self.pinned_nodes | self.pinned_subtrees):
            if path in self.pinned_subtrees:
                self.pin_subtree(path, False)
            self.pin_node(path, False)
            self.log.add("unpinned", path, f"only {DELETED_PINS_KEPT} deleted nodes stay pinned")
        for path in self._deleted_branches.long_gone(self.expanded | self.branches.remembered):
            self.collapse(path)
            self.branches.forget(path)

    def _in_pinned_subtree(self, path: str) -> bool:
        """If so, the subtree's watch reports it, and no one else should."""
        return any(paths.is_within(path, top) for top in self.pinned_subtrees)

    def _hear(self, event: WatchEvent | State) -> None:
        if isinstance(event, State):
            self._hear_of_connection(event is State.CONNECTED)
        elif event.persistent:
            self._hear_from_subtree(event)
        else:
            if event.change is not EventKind.CHILDREN:
                self.readings.outdated.add(event.path)
            if event.change is not EventKind.CHANGED:
                self.branches.outdated.add(event.path)
                self._lister_of(event.path).wake()
            self._recheck(event.path)
        self._changed()

    def _hear_of_connection(self, connected: bool) -> None:
        was_connected, self._connected = self._connected, connected
        if connected:
            # Pinned subtrees have a session of their own, which comes back in its own time.
            kind = "resumed" if was_connected else "reconnected"
            what = "changes in pinned subtrees" if was_connected else "changes meanwhile"
            self.log.add(kind, "", f"{what} may be missing from this log")
            self._narrator.forget()
            self.refresh()
        elif was_connected:
            self.log.add("disconnected", "")

    def _hear_from_subtree(self, event: WatchEvent) -> None:
        logged = self.log.add(event.change.name.lower(), event.path)
        self._narrator.explain(logged)
        self._storyteller.wake()
        if event.change is not EventKind.CHANGED:
            self._recheck(paths.parent(event.path))
        self._recheck(event.path)

    def _recheck(self, path: str) -> None:
        if path in self.facts.in_view or path in self.readings.wanted:
            self.facts.outdated.add(path)
            self._reader.wake()

    def _listed(self, parent: str, gone: list[str], came: list[str]) -> None:
        for name in came[:WIDE]:
            self.facts.mark_changed(path := paths.join(parent, name))
            if path in self.branches.wanted:
                self._lister_of(path).wake()
        if not self._in_pinned_subtree(parent):
            for kind, names in (("deleted", gone), ("created", came)):
                for name in names[:_EVENTS_A_LISTING]:
                    if paths.join(parent, name) not in self.pinned_subtrees:
                        self.log.add(kind, paths.join(parent, name))
                if (more := len(names) - _EVENTS_A_LISTING) > 0:
                    self.log.add(kind, parent, units.count(more, "more child", "more children"))
        self._changed()

    def _learnt(self, path: str, old: NodeInfo | None, new: NodeInfo) -> None:
        if not new.exists:
            self.branches.known_to_exist.discard(path)
        if old and old.exists and new.exists and _acl_was_set(old, new):
            self.log.add("ACL changed", path)
            self.branches.outdated.add(path)
            self.readings.outdated.add(path)
            self._reader.wake()

    def _read(self, path: str, old: NodeValue | None, new: NodeValue) -> None:
        self._changed()
        if self._in_pinned_subtree(path):
            if new.stat and not old:
                self._narrator.remember(path, new.data)
        elif not old or old.denied or new.denied:
            return
        elif old.stat and new.stat:
            if old.stat.czxid != new.stat.czxid:
                self.log.add("replaced", path, changes.describe(old.data, new.data))
            elif old.stat.mzxid != new.stat.mzxid:
                self.log.add("changed", path, changes.describe(old.data, new.data))
        elif not self.branches.reports_on(path):
            self.log.add("created" if new.stat else "deleted", path)


def _acl_was_set(old: NodeInfo, new: NodeInfo) -> bool:
    """A node made anew has a new ACL too, and a masked digest can change unseen."""
    if old.stat and new.stat:
        return old.stat.czxid == new.stat.czxid and old.stat.aversion != new.stat.aversion
    return old.acl != new.acl
