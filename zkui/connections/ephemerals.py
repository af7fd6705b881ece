"""Keeps a session from owning more ephemeral nodes than a server can log the end of.

From 3.6, closing a session is one transaction that lists the path of each.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from zkui.connections.errors import TooLarge
from zkui.connections.request_limit import TRANSACTION_OVERHEAD
from zkui.connections.requests import SEQUENCE_DIGITS, Request
from zkui.connections.session import Session
from zkui.znodes.printable import printable

_EMPTY_CLOSE = TRANSACTION_OVERHEAD + 4


class Ephemerals:
    """Counts a session's ephemerals. `owned` lists them, or gives None if there is no limit."""

    def __init__(self, owned: Callable[[], list[str] | None]) -> None:
        self._owned = owned
        self._close_size = _EMPTY_CLOSE
        """An upper bound. Failed creates and deleted nodes count until the server is asked."""

    def admit(self, session: Session, batch: Sequence[Request[Any]]) -> None:
        """Count the ephemeral nodes that the requests create, or refuse them."""
        created = [
            part.path or ""
            for request in batch
            for part in request.parts or (request,)
            if part.is_ephemeral_create
        ]
        added = _size(session.prefix + path for path in created) + SEQUENCE_DIGITS * len(created)
        if created and not session.limit.can_read_back(self._close_size + added):
            owned = self._owned()
            self._close_size = _EMPTY_CLOSE + _size(owned or ())
            if owned is not None and not session.limit.can_read_back(self._close_size + added):
                raise TooLarge(
                    f"Cannot create {printable(created[0])}: this session would own "
                    f"{len(owned) + len(created):,} ephemeral nodes. The server logs all their "
                    "paths in one transaction when the session ends. That would be more than its "
                    "jute.maxbuffer lets it read back, so it could never start again."
                )
        self._close_size += added


def _size(whole_paths: Iterable[str]) -> int:
    return sum(4 + len(path.encode()) for path in whole_paths)
