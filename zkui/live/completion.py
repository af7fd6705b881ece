"""Completes paths from the server. It blocks, so call it away from the thread that reads keys."""

import os
import threading
import time
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.errors import ZkuiError
from zkui.znodes import names as name_lists

_MOST = 200
_SHORTEST_LIFE = 2.0
_LIFE_PER_SECOND_OF_COST = 100


class Matches(NamedTuple):
    names: list[str]
    """The first few."""
    total: int
    shared: str
    """The longest beginning that all of them have."""


class NameCompleter:
    """Keeps the last listing for a time that grows with what it cost the server."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._parent = ""
        self._names: list[str] = []
        self._expires = 0.0

    def forget(self) -> None:
        self._expires = 0.0

    def complete(self, parent: str, prefix: str) -> Matches:
        with self._lock:
            began = time.monotonic()
            if parent != self._parent or began > self._expires:
                try:
                    self._names = name_lists.sort(self._client.children(parent))
                except ZkuiError:
                    self._names = []
                life = (time.monotonic() - began) * _LIFE_PER_SECOND_OF_COST
                self._parent, self._expires = parent, began + max(life, _SHORTEST_LIFE)
            names = self._names
        found = name_lists.starting_with(prefix, names)
        if not found:
            return Matches([], 0, prefix)
        shared = os.path.commonprefix([names[found[0]], names[found[-1]]])  # noqa: RUF071 - names
        return Matches([names[index] for index in found[:_MOST]], len(found), shared)
