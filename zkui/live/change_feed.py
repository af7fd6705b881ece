"""The changes to a node or a subtree as a stream, each with the value before and after."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from zkui.connections.capabilities import Capability
from zkui.connections.errors import ConnectionLost, NoNode, ServerError
from zkui.connections.replies import Value
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.live.watch_session import TimedEvent, WatchSession
from zkui.trees.walk import Detail, walk
from zkui.znodes import units
from zkui.znodes.stat import Stat

MOST_NODES_READ = 100_000
MOST_BYTES_READ = 100_000_000

_LONGEST_BACKLOG = 100_000
_READS_AT_ONCE = 48


class FeedEventKind(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    DELETED = "deleted"
    CHILDREN = "children"
    GAP = "gap"
    """From here on, changes may have been missed."""


class FeedEvent(NamedTuple):
    """One change, as `watch` prints it."""

    time: float
    kind: FeedEventKind
    path: str
    old: Value | None = None
    new: Value | None = None
    """Either is None where there is none, or it could not be read in time."""
    missed: int = 0
    """How many more changes came too quickly to be seen one by one."""
    added: Sequence[str] = ()
    removed: Sequence[str] = ()


class ChangeFeed:
    """Watches a node or a subtree. The constructor sets the watch, then reads the first values."""

    def __init__(self, session: WatchSession, top: str, *, recursive: bool) -> None:
        self._session, self._client = session, session.client
        self._top, self._recursive = top, recursive
        self._one_shot = not self._client.supports(Capability.PERSISTENT_WATCHES)
        self.notes: list[str] = []
        if recursive or not self._one_shot:
            self._client.add_watch(top, recursive=recursive)
        else:
            # Asking an old server what it supports costs a reconnection, which is no gap.
            self._client.sync(top)
            session.listen(session.backlog)
            self.notes.append("On this server, changes in quick succession may be missed.")
        self._knows_all = True
        self._known = self._read_all()
        self._children = self._read_children()
        self._now = time.time()
        if top not in self._known:
            self.notes.append("It does not exist yet.")
        if not self._knows_all:
            count = units.count(len(self._known), "node")
            self.notes.append(f"It is large: only the first {count} were read for their values.")

    def reports(self) -> Iterator[FeedEvent]:
        """Yield the changes until the timeout. After a gap, yield what differs from before it."""
        session, stale = self._session, False
        while not session.is_over:
            received = session.listen(_READS_AT_ONCE)
            broken = any(isinstance(event, State) for _, event in received)
            if session.backlog > _LONGEST_BACKLOG:
                broken = bool(session.listen(session.backlog))
            try:
                if not (broken or stale) and session.is_connected:
                    yield from self._follow(received)
                    continue
                if stale and session.is_connected:
                    self._now = time.time()
                    self._client.sync(self._top)
                    yield from self._catch_up()
                    stale = False
                    continue
            except ConnectionLost:
                pass
            if not stale:
                stale = True
                yield FeedEvent(time.time(), FeedEventKind.GAP, self._top)

    def _follow(self, received: list[TimedEvent]) -> Iterator[FeedEvent]:
        events = [(when, event) for when, event in received if isinstance(event, WatchEvent)]
        wanted = list(
            {e.path for _, e in events if e.change in (EventKind.CREATED, EventKind.CHANGED)}
        )
        answers = self._client.values(wanted)
        values = {p: a for p, a in zip(wanted, answers, strict=True) if isinstance(a, tuple)}
        for when, event in events:
            self._now, change, path = when, event.change, event.path
            if change is EventKind.CHANGED:
                yield from self._changed(path, values.get(path))
            elif change is EventKind.CREATED and path not in self._known:
                yield self._created(path, values.get(path))
            elif change is EventKind.DELETED and (path in self._known or not self._knows_all):
                yield self._deleted(path)
        if events and self._one_shot:
            yield from self._catch_up()
        elif any(event.change is EventKind.CHILDREN for _, event in events):
            yield from self._compare_children()

    def _created(self, path: str, new: Value | None) -> FeedEvent:
        self._known[path] = new
        return FeedEvent(
            self._now, FeedEventKind.CREATED, path, None, new, new[1].version if new else 0
        )

    def _deleted(self, path: str) -> FeedEvent:
        self._children = [], None
        return FeedEvent(self._now, FeedEventKind.DELETED, path, self._known.pop(path, None))

    def _changed(self, path: str, new: Value | None) -> Iterator[FeedEvent]:
        old = self._known.get(path)
        if old and new and old[1].czxid != new[1].czxid:
            new = None
        if not (old and new) or old[1].mzxid != new[1].mzxid:
            missed = new[1].version - old[1].version - 1 if old and new else 0
            self._known[path] = new
            yield FeedEvent(self._now, FeedEventKind.CHANGED, path, old, new, missed)

    def _compare_children(self) -> Iterator[FeedEvent]:
        (before, was), (after, now) = self._children, self._read_children()
        self._children = after, now
        count = now.cversion - (was.cversion if was else 0) if now else 0
        added, removed = sorted({*after} - {*before}), sorted({*before} - {*after})
        if not now or count <= 0:
            return
        # Keeper leaves pzxid alone when a child is deleted.
        if not removed and now.pzxid == (was.pzxid if was else now.czxid):
            return
        seen = len(added) + len(removed)
        if self._client.is_keeper:
            # Keeper's cversion counts sets too. If none is seen, a child was made and deleted.
            count = seen or 2
        missed = max(count - seen, 0)
        yield FeedEvent(
            self._now, FeedEventKind.CHILDREN, self._top, None, None, missed, added, removed
        )

    def _catch_up(self) -> Iterator[FeedEvent]:
        """Read everything again, which renews one-shot watches, and yield what has changed."""
        if not self._knows_all:
            self._known.clear()
            return
        present = self._read_all()
        for path, old in reversed(list(self._known.items())):
            new = present.get(path)
            replaced = old and new and old[1].czxid != new[1].czxid
            if replaced or (path not in present and self._knows_all):
                yield self._deleted(path)
        for path, new in present.items():
            if path not in self._known:
                yield self._created(path, new)
            elif new:
                yield from self._changed(path, new)
        yield from self._compare_children()

    def _read_all(self) -> dict[str, Value | None]:
        top, client = self._top, self._client
        found: dict[str, Value | None] = {}
        size = 0
        try:
            if self._one_shot:
                client.exists(top, watch=True)
            found[top] = client.get(top)
            for node in (
                walk(client, top, Detail.DATA, self._session.job) if self._recursive else ()
            ):
                found[node.path] = (node.data, node.stat) if node.stat else None
                size += len(node.data or b"")
                if len(found) >= MOST_NODES_READ or size >= MOST_BYTES_READ:
                    self._knows_all = False
                    break
        except NoNode:
            found.clear()
        self._session.job.begin("Watching")
        return found

    def _read_children(self) -> tuple[list[str], Stat | None]:
        if not self._recursive:
            with contextlib.suppress(ServerError):
                return self._client.children_and_stat(self._top, watch=self._one_shot)
        return [], None
