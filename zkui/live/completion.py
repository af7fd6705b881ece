"""Completes the names of nodes. This blocks, so keep it off the thread that reads keys."""

import os
import threading
import time
from typing import NamedTuple

from zkui.errors import ZkuiError
from zkui.sources.source import Source
from zkui.znodes import names as name_lists
from zkui.znodes import paths

_MOST_NAMES = 200
_LEAST_CACHE_SECONDS = 2.0
_CACHE_SECONDS_PER_SECOND_READING = 100


class Matches(NamedTuple):
    """The children whose names begin with a prefix."""

    names: list[str]
    """The first few."""
    total: int
    shared: str
    """The longest beginning that all of them have."""


class NameCompleter:
    """Completes a child's name. The last listing is cached, and for longer if it was slow."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._lock = threading.Lock()
        self._parent = ""
        self._names: list[str] = []
        self._expires = 0.0

    def complete(self, parent: str, prefix: str) -> Matches:
        with self._lock:
            began = time.monotonic()
            if parent != self._parent or began > self._expires:
                try:
                    self._names = name_lists.sort(self._source.children(paths.check(parent)))
                except ZkuiError:
                    self._names = []
                cached = (time.monotonic() - began) * _CACHE_SECONDS_PER_SECOND_READING
                self._parent, self._expires = parent, began + max(cached, _LEAST_CACHE_SECONDS)
            names = self._names
        found = name_lists.starting_with(prefix, names)
        if not found:
            return Matches([], 0, prefix)
        shared = os.path.commonprefix([names[found[0]], names[found[-1]]])  # noqa: RUF071 - names
        return Matches([names[index] for index in found[:_MOST_NAMES]], len(found), shared)
