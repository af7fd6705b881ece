"""What a source that changes offers besides its reads: watches and a connection's state."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.connections.replies import Value
from zkui.connections.requests import WatchKind
from zkui.connections.session import Listener, State
from zkui.connections.watches import Watches
from zkui.sources.source import Source
from zkui.znodes.stat import Stat


class WatchableSource(Source, Protocol):
    """A source that tells its listeners of changes. `Client` documents each member."""

    listeners: list[Listener]

    @property
    def state(self) -> State: ...

    @property
    def watches(self) -> Watches: ...

    @property
    def watch_count(self) -> int: ...

    def watched_values(self, wanted: Sequence[str]) -> Iterator[Value | ServerError]: ...

    def watched_child_names(self, wanted: Sequence[str]) -> Iterator[list[str] | ServerError]: ...

    def exists(self, path: str, *, watch: bool = False) -> Stat | None: ...

    def watch(self, path: str, *, recursive: bool) -> None: ...

    def unwatch(self, path: str, kind: WatchKind | None = None) -> None: ...


def as_watchable(source: Source) -> WatchableSource | None:
    """Return the source if it can be watched, or None for one that never changes, like a file."""
    return source if isinstance(source, Client) else None
