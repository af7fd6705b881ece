"""Picks out, among the paths that the browser remembers, those that are long gone."""

import time
from collections.abc import Set

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.live.asking import ask

_SECONDS_BETWEEN_LOOKS = 5.0


class DeletedPaths:
    """A deleted node often comes back, so the latest are kept. But many names never return."""

    def __init__(self, client: Client, kept: int) -> None:
        self._client, self._kept = client, kept
        self._missing: list[str] = []
        self._looked_at: Set[str] = frozenset()
        self._next_look = 0.0

    def long_gone(self, remembered: Set[str]) -> list[str]:
        """Blocks. It asks the server only when there is more to remember than before."""
        grown = len(remembered) > self._kept and not remembered <= self._looked_at
        if not grown or time.monotonic() < self._next_look:
            return []
        watches = self._client.session.watches
        in_doubt = [path for path in remembered if path not in watches.children]
        answers = ask(self._client, requests.stat, in_doubt)
        missing = {path for path, answer in answers.items() if isinstance(answer, NoNode)}
        known = [path for path in self._missing if path in missing]
        oldest_first = [*known, *sorted(missing.difference(known), reverse=True)]
        self._missing, self._looked_at = oldest_first[-self._kept :], remembered
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return oldest_first[: -self._kept]
