"""The watches that a shell has set, and the printing of their events."""

import contextlib
import heapq
import threading
from collections.abc import Callable, Collection
from enum import Enum
from typing import TypeVar

from zkui import background
from zkui.connections.client import Client
from zkui.connections.errors import NoNode, NoWatcher
from zkui.connections.requests import Opcode, Request, WatchKind
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.errors import ZkuiError
from zkui.reports.results import Text
from zkui.shell.console import Console
from zkui.znodes import paths
from zkui.znodes.stat import NO_ZXID

T = TypeVar("T")

MOST_WAITING = 100_000


class Watch(Enum):
    DATA = "data"
    CHILDREN = "children"
    PERSISTENT = "persistent"
    RECURSIVE = "recursive"


_ONE_SHOTS = {Watch.DATA: WatchKind.DATA, Watch.CHILDREN: WatchKind.CHILDREN}
_PERSISTENT = (Watch.PERSISTENT, Watch.RECURSIVE)
_REMOVED = {Watch.DATA: "DataWatchRemoved", Watch.CHILDREN: "ChildWatchRemoved"}
_EVENTS = {
    EventKind.CREATED: ("NodeCreated", [Watch.DATA]),
    EventKind.CHANGED: ("NodeDataChanged", [Watch.DATA]),
    EventKind.CHILDREN: ("NodeChildrenChanged", [Watch.CHILDREN]),
    EventKind.DELETED: ("NodeDeleted", [Watch.DATA, Watch.CHILDREN]),
}


class WatchPrinter:
    """Prints watch events from a thread. They wait while a command holds `output_lock`."""

    def __init__(
        self,
        client: Client,
        console: Console,
        output_lock: "threading.RLock",
        report: Callable[[str, str], None] | None = None,
    ) -> None:
        """`report` takes an event's type and path, in the place of zkCli's lines."""
        self._client, self._console = client, console
        self._output_lock, self._report = output_lock, report
        self.enabled = True
        self._paths: dict[Watch, set[str]] = {watch: set() for watch in Watch}
        self._waiting: list[WatchEvent] = []
        self._dropped = 0
        self._closed = False
        self._changed = threading.Condition()
        """Guards all of the above, and is never held over a call or a print."""
        client.listeners.append(self._on_event)
        background.start("watches", self._print_loop)

    def close(self) -> None:
        """Stop. Nothing is printed once this returns."""
        with self._output_lock, self._changed:
            self._client.listeners.remove(self._on_event)
            self._closed = True
            self._changed.notify()

    def read(self, request: Request[T]) -> T:
        """Make a read that sets a one-shot watch."""
        path, held = request.path or "", self._client.watches
        on_data = request.watch is WatchKind.DATA
        mine = self._paths[Watch.DATA if on_data else Watch.CHILDREN]
        with self._changed:
            had_it = path in mine
            mine.add(path)  # The event may come right after the reply.
        try:
            answer = self._client.call(request)
        except ZkuiError as error:
            if not had_it and not (request.op is Opcode.EXISTS and isinstance(error, NoNode)):
                mine.discard(path)
            raise
        with self._changed:
            # An earlier watch may have fired meanwhile, and removed this path from the set.
            if held.on_data(path) if on_data else path in held.children:
                mine.add(path)
        return answer

    def add(self, path: str, *, recursive: bool) -> None:
        mine = self._paths[Watch.RECURSIVE if recursive else Watch.PERSISTENT]
        had_it = path in mine
        mine.add(path)
        try:
            self._client.watch(path, recursive=recursive)
        except ZkuiError:
            if not had_it:
                mine.discard(path)
            raise

    def remove(self, path: str, watches: Collection[Watch], *, local: bool) -> None:
        """Remove watches. With `local`, they are forgotten even if the server cannot be told."""
        held = self._watches_on(path, watches)
        if not held:
            raise self._client.error(NoWatcher.code, path)
        if not local or self._client.state is State.CONNECTED:
            self._remove_from_server(path, held)
        for watch in held:
            self._paths[watch].discard(path)
        for name in dict.fromkeys(_REMOVED.get(watch, "PersistentWatchRemoved") for watch in held):
            self._print(name, path, NO_ZXID)

    def drain(self) -> None:
        """Print every event that the commands so far have caused."""
        if any(self._paths[watch] for watch in _PERSISTENT):
            self._client.await_persistent_events()
        self._print_waiting()

    def _watches_on(self, path: str, watches: Collection[Watch]) -> list[Watch]:
        return [watch for watch in watches if path in self._paths[watch]]

    def _remove_from_server(self, path: str, watches: list[Watch]) -> None:
        for watch in watches:
            if watch in _ONE_SHOTS:
                self._client.unwatch(path, _ONE_SHOTS[watch])
        if any(watch in _PERSISTENT for watch in watches):
            # That takes both modes, so one that should stay is set again.
            self._client.unwatch(path)
            for kept in set(self._watches_on(path, _PERSISTENT)).difference(watches):
                self._client.watch(path, recursive=kept is Watch.RECURSIVE)

    def _is_covered(self, event: WatchEvent) -> bool:
        """Whether a persistent watch of this shell's reports it."""
        return event.path in self._paths[Watch.PERSISTENT] or (
            event.change is not EventKind.CHILDREN
            and not self._paths[Watch.RECURSIVE].isdisjoint(
                (event.path, *paths.ancestors(event.path))
            )
        )

    def _on_event(self, event: WatchEvent | State) -> None:
        if not isinstance(event, WatchEvent):
            return
        with self._changed:
            spent = (
                [] if event.persistent else self._watches_on(event.path, _EVENTS[event.change][1])
            )
            for watch in spent:
                self._paths[watch].discard(event.path)
            # As in zkCli, a change that several watches report is printed once.
            covered = self._is_covered(event)
            if not self.enabled or not (covered if event.persistent else spent and not covered):
                return
            if len(self._waiting) < MOST_WAITING:
                self._waiting.append(event)
            else:
                self._dropped += 1
            self._changed.notify()

    def _print_loop(self) -> None:
        # If the output is closed, the next command reports it.
        with contextlib.suppress(OSError):
            while not self._closed:
                with self._changed:
                    self._changed.wait_for(lambda: self._waiting or self._closed)
                with self._output_lock:
                    if not self._closed:
                        self._print_waiting()

    def _print_waiting(self) -> None:
        with self._changed:
            events, dropped, self._waiting, self._dropped = self._waiting, self._dropped, [], 0
        if not events:
            return
        # The two kinds come on two sessions, which race.
        sessions = ([e for e in events if e.persistent is kind] for kind in (True, False))
        for event in heapq.merge(*sessions, key=lambda e: (e.zxid, e.change is EventKind.CHILDREN)):
            self._print(_EVENTS[event.change][0], event.path, event.zxid)
        if dropped:
            self._console.notice(f"{dropped:,} more watch events came too fast to be printed.")
        self._console.flush()

    def _print(self, name: str, path: str, zxid: int) -> None:
        if self.enabled and self._report:
            self._report(name, path)
        elif self.enabled:
            line = f"WatchedEvent state:SyncConnected type:{name} path:{path} zxid: {zxid}"
            self._console.show(Text(["", "WATCHER::", "", line]))
