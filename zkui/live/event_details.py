"""Finds out what changed in the values under a pinned subtree, whose events carry only a path."""

from collections import deque

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.errors import ZkuiError
from zkui.live.asking import ask
from zkui.live.events import KEPT, Event
from zkui.znodes import changes

_READS_A_RUN = 16
_BACKLOG = 200
_REMEMBERED_VALUES = 2_000
_REMEMBERED_BYTES = 16_000_000


class EventDetails:
    """Newest first, and a few at a time: in a flood, older events go without their detail."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._heard: deque[Event] = deque(maxlen=KEPT)
        self._unread: dict[str, Event] = {}
        """Only a node's latest event, since a read says nothing of the values before it."""
        self._last_seen: dict[str, bytes | None] = {}

    def explain(self, event: Event) -> None:
        self._heard.append(event)

    @property
    def is_behind(self) -> bool:
        return bool(self._heard or self._unread)

    def remember(self, path: str, data: bytes | None) -> None:
        """A value to compare the first change with."""
        self._last_seen.setdefault(path, data)

    def forget(self) -> None:
        """After a gap in the events, the values last seen may be several changes old."""
        self._last_seen.clear()

    def update(self) -> bool:
        """Whether any event gained its detail."""
        self._take_in_events()
        latest = dict(self._unread.popitem() for _ in range(min(len(self._unread), _READS_A_RUN)))
        for path, answer in ask(self._client, requests.get, latest).items():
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
        for _ in range(len(self._heard)):
            event = self._heard.popleft()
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
