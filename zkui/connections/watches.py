"""Tracks the watches that the server holds for a session, to show and restore them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from zkui.connections import replies, requests
from zkui.connections.errors import NoNode
from zkui.connections.request_limit import LEAST, split_to_fit
from zkui.connections.requests import Opcode, Request, WatchKind
from zkui.znodes import paths
from zkui.znodes.stat import NO_ZXID

_ROOM_FOR_PATHS = LEAST - 28
"""Nothing can be asked of a server while reconnecting, so these requests must fit any."""


class EventKind(IntEnum):
    """What a watch reports, numbered as on the wire."""

    CREATED = 1
    DELETED = 2
    CHANGED = 3
    CHILDREN = 4


@dataclass(frozen=True, order=True, slots=True)
class WatchEvent:
    change: EventKind
    path: str
    persistent: bool = False
    zxid: int = field(default=NO_ZXID, compare=False)
    """The zxid of the write that caused it. Servers send it from 3.9 on."""


class Watches:
    """One session's watches, updated on the connection thread in the server's order."""

    def __init__(self) -> None:
        self.data: set[str] = set()
        self.missing: set[str] = set()
        """Data watches on nodes that do not exist yet."""
        self.children: set[str] = set()
        self.persistent: dict[str, list[bool]] = {}
        """Whether each watch on a path is recursive, in the order in which they were set.

        From 3.9 a server keeps both modes, and before that the later. The order restores either.
        """

    def __len__(self) -> int:
        return len(self.data) + len(self.missing) + len(self.children) + len(self.persistent)

    def __contains__(self, path: str) -> bool:
        return self.on_data(path) or path in self.children or path in self.persistent

    def on_data(self, path: str) -> bool:
        return path in self.data or path in self.missing

    def answered(self, request: Request[object], code: int) -> None:
        path = request.path or ""
        if request.op is Opcode.REMOVE_WATCHES:
            kind = int.from_bytes(request.tail)
            self._forget(path, data=kind != WatchKind.CHILDREN, children=kind != WatchKind.DATA)
            if kind not in tuple(WatchKind):
                self.persistent.pop(path, None)
        elif request.op is Opcode.EXISTS and request.watch and code == NoNode.code:
            self.missing.add(path)
        elif code == 0 and request.op is Opcode.ADD_WATCH:
            recursive = request.is_recursive_watch
            earlier = [mode for mode in self.persistent.get(path, ()) if mode != recursive]
            self.persistent[path] = [*earlier, recursive]
        elif code == 0 and request.watch:
            (self.data if request.watch is WatchKind.DATA else self.children).add(path)

    def fired(self, change: EventKind, path: str) -> None:
        self._forget(
            path,
            data=change is not EventKind.CHILDREN,
            children=change in (EventKind.CHILDREN, EventKind.DELETED),
        )

    def restoring(self, zxid: int, chroot: str) -> Iterator[Request[None]]:
        """The requests that set every watch again on a new connection."""
        for kind, watched in enumerate((self.data, self.missing, self.children)):
            whole = [paths.under(chroot, path) for path in watched]
            sizes = [4 + len(path.encode()) for path in whole]
            for share in split_to_fit(sizes, _ROOM_FOR_PATHS, len(sizes)):
                groups = (whole[share] if position == kind else () for position in range(3))
                yield requests.restore_watches(zxid, *groups)
        for path, modes in self.persistent.items():
            yield from (requests.add_watch(path, recursive=recursive) for recursive in modes)

    def rereading(self) -> list[Request[object]]:
        """The reads that set the one-shot watches again, on a server with no setWatches."""
        return [
            *(requests.stat(path, watch=True) for path in self.data | self.missing),
            *(requests.children(path, watch=True) for path in self.children),
        ]

    def missed(self, read: Request[object], reply: bytes, zxid: int) -> EventKind | None:
        """The event since `zxid`, if any, that the reply to a read from `rereading` reveals."""
        code, on_children = replies.error_code(reply), read.watch is WatchKind.CHILDREN
        if not on_children and read.path in self.missing:
            return EventKind.CREATED if code == 0 else None
        if read.path not in (self.children if on_children else self.data):
            return None
        if code:
            return EventKind.DELETED if code == NoNode.code else None
        stat = replies.stat(reply)
        if on_children:
            return EventKind.CHILDREN if stat.pzxid > zxid else None
        return EventKind.CHANGED if stat.mzxid > zxid else None

    def _forget(self, path: str, *, data: bool, children: bool) -> None:
        if data:
            self.data.discard(path)
            self.missing.discard(path)
        if children:
            self.children.discard(path)
