"""Finds out what changed in the values under a pinned subtree, whose events carry only a path."""

from collections import deque

from zkui.errors import ZkuiError
from zkui.live.events import KEPT, Event
from zkui.live.tree_reader import TreeReader
from zkui.znodes import changes

_READS_PER_UPDATE = 16
_BACKLOG = 200
_REMEMBERED_VALUES = 2_000
_REMEMBERED_BYTES = 16_000_000


class EventDetails:
    """Fills in each event's `detail`, newest first. In a flood, older events get none."""

    def __init__(self, reader: TreeReader) -> None:
        self._reader = reader
        self._incoming: deque[Event] = deque(maxlen=KEPT)
        self._unread: dict[str, Event] = {}
        """Only a node's latest event, since a read says nothing of the values before it."""
        self._last_seen: dict[str, bytes | None] = {}

    def add(self, event: Event) -> None:
        self._incoming.append(event)

    @property
    def is_behind(self) -> bool:
        return bool(self._incoming or self._unread)

    def remember(self, path: str, data: bytes | None) -> None:
        """Keep a value to compare the first change with."""
        self._last_seen.setdefault(path, data)

    def forget(self) -> None:
        """Drop the values last seen, which may be several changes old after a gap in events."""
        self._last_seen.clear()

    def update(self) -> bool:
        """Read a few values, and return whether any event may have gained its detail."""
        self._take_in_events()
        count = min(len(self._unread), _READS_PER_UPDATE)
        latest = dict(self._unread.popitem() for _ in range(count))
        for path, answer in self._reader.values(latest).items():
            event = latest[path]
            comparable = event.kind == "changed" and event.path in self._last_seen
            old = self._last_seen.pop(event.path, None)
            if isinstance(answer, ZkuiError):
                continue
            self._last_seen[event.path] = new = answer[0]
            if comparable and old != new:
                event.detail = changes.describe(old, new)
            elif new:
                event.detail = changes.preview(new)
        self._forget_oldest()
        return bool(latest)

    def _take_in_events(self) -> None:
        for _ in range(len(self._incoming)):
            event = self._incoming.popleft()
            self._unread.pop(event.path, None)
            if event.kind == "deleted":
                self._last_seen.pop(event.path, None)
            else:
                self._unread[event.path] = event
        for path in list(self._unread)[:-_BACKLOG]:
            del self._unread[path]
            self._last_seen.pop(path, None)

    def _forget_oldest(self) -> None:
        values = list(self._last_seen.items())
        size = sum(len(data or b"") for _, data in values)
        for path, data in values:
            if size <= _REMEMBERED_BYTES and len(self._last_seen) <= _REMEMBERED_VALUES:
                return
            size -= len(data or b"")
            self._last_seen.pop(path, None)
