"""Finds the deleted nodes that the browser should stop keeping open or pinned."""

import time
from collections.abc import Set

from zkui.connections.errors import NoNode
from zkui.live.tree_reader import TreeReader

_SECONDS_BETWEEN_CHECKS = 5.0


class DeletedPaths:
    """Limits how many deleted paths are remembered. The latest are kept, as they often return."""

    def __init__(self, reader: TreeReader, kept: int) -> None:
        self._reader, self._kept = reader, kept
        self._missing: list[str] = []
        self._checked: Set[str] = frozenset()
        self._next_check = 0.0

    def to_forget(self, remembered: Set[str]) -> list[str]:
        """Return the deleted paths beyond the limit. Blocks, but only if `remembered` has grown."""
        grown = len(remembered) > self._kept and not remembered <= self._checked
        if not grown or time.monotonic() < self._next_check:
            return []
        answers = self._reader.stats(filter(self._reader.children_may_change_unseen, remembered))
        missing = {path for path, answer in answers.items() if isinstance(answer, NoNode)}
        known = [path for path in self._missing if path in missing]
        oldest_first = [*known, *sorted(missing.difference(known), reverse=True)]
        self._missing, self._checked = oldest_first[-self._kept :], remembered
        self._next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        return oldest_first[: -self._kept]
