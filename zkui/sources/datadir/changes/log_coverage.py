"""Where a directory's logs are unbroken, and from where on a snapshot tells the old values."""

from functools import cached_property

import numpy as np

from zkui.sources.datadir.changes.change_table import Numbers
from zkui.sources.datadir.changes.node_change import MissingPart
from zkui.sources.datadir.directory import DataDirectory, PastTree
from zkui.sources.datadir.moments import Span


class LogCoverage:
    """It reads snapshots only when it must, since many questions need none."""

    def __init__(self, directory: DataDirectory) -> None:
        self._directory, self._log = directory, directory.log
        self._first_trees: dict[int, PastTree | None] = {}

    @cached_property
    def missing(self) -> list[MissingPart]:
        """The gaps and the damage, in order."""
        log = self._log
        found = [self._part(each.index, str(each)) for each in log.damage]
        gaps = {gap.index for gap in log.gaps}
        # Zxids cannot show that the end of an epoch is missing, but a snapshot can.
        gaps |= {
            change.index
            for change in log.epoch_changes
            if not change.is_confirmed and self._span_with(change.after, change.before) is None
            if any(span.last.zxid == change.after for span in self._spans)
        }
        found += map(self._part, gaps - {part.position for part in found})
        return sorted(found, key=lambda part: part.position)

    @cached_property
    def breaks(self) -> Numbers:
        """The indexes of the transactions across which no old value may be carried."""
        doubtful = {
            change.index
            for change in self._log.epoch_changes
            if not change.is_confirmed and self._span_with(change.after, change.before) is None
        }
        return np.array(sorted(doubtful | {part.position for part in self.missing}), np.int64)

    def stretch_start(self, index: int) -> int:
        """The first transaction of the unbroken stretch that holds this one."""
        position = self.breaks.searchsorted(index, "right")
        return int(self.breaks[position - 1]) if position else 0

    def first_tree_before(self, zxid: int) -> PastTree | None:
        """The earliest exact tree from which the log runs unbroken to a later zxid, if any."""
        span = self._span_with(zxid - 1, zxid)
        if span is None:
            return None
        start = self.stretch_start(self._log.count_until(zxid) - 1)
        first = max(span.first.zxid, self._log.zxids.item(start) - 1)
        if first not in self._first_trees:
            is_exact = self._directory.has_moment(first)
            self._first_trees[first] = self._directory.tree(first) if is_exact else None
        return self._first_trees[first]

    @cached_property
    def _spans(self) -> list[Span]:
        return self._directory.moments()

    def _span_with(self, low: int, high: int) -> Span | None:
        return next((s for s in self._spans if s.first.zxid <= low and high <= s.last.zxid), None)

    def _part(self, index: int, damage: str | None = None) -> MissingPart:
        zxids = self._log.zxids
        after = int(zxids[index - 1]) if index else None
        return MissingPart(index, after, int(zxids[index]) if index < len(zxids) else None, damage)
