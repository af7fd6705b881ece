"""Spreads a data directory's writes, gaps and changes over the columns of the timeline."""

import functools

import numpy as np
from numpy.typing import NDArray

from zkui.live.past.changes import ChangeIndex
from zkui.live.past.chart import Chart


class Charting:
    """Makes charts of one width. It keeps what a step in time leaves unchanged. It blocks."""

    def __init__(self, index: ChangeIndex, width: int) -> None:
        self.index, self.width = index, width
        self._log = index.directory.log
        self._selection = functools.lru_cache(1)(self._changes_of)

    def bars(self, zxid: int) -> Chart | None:
        """A chart of only the writes and the moment. None if there is no log."""
        return Chart(*self._period, self._writes, self._column_of(zxid)) if len(self._log) else None

    def chart(self, path: str, zxid: int) -> Chart | None:
        if (bars := self.bars(zxid)) is None:
            return None
        zxids, marks = self._selection(path)
        so_far = int(np.searchsorted(zxids, zxid, side="right"))
        return bars._replace(
            gaps=self._gaps, marks=marks, changes_so_far=so_far, changes=zxids.size
        )

    @functools.cached_property
    def _period(self) -> tuple[int, int]:
        return self.index.period

    @functools.cached_property
    def _columns(self) -> NDArray[np.int16]:
        """The column of each transaction."""
        start, end = self._period
        return ((self._log.times - start) * self.width // (end - start + 1)).astype(np.int16)

    @functools.cached_property
    def _writes(self) -> list[int]:
        counts: list[int] = np.bincount(self._columns, minlength=self.width).tolist()
        return counts

    @functools.cached_property
    def _gaps(self) -> set[int]:
        spans, zxids = self.index.spans, self._log.zxids
        ends = [int(zxids[0]), *(span.last.zxid for span in spans)]
        starts = [*(span.first.zxid for span in spans), int(zxids[-1])]
        return {
            column
            for end, start in zip(ends, starts, strict=True)
            if end < start
            for column in range(self._column_of(end), self._column_of(start) + 1)
        }

    def _column_of(self, zxid: int) -> int:
        count = self._log.count_until(zxid)
        return int(self._columns[count - 1]) if count else 0

    def _changes_of(self, path: str) -> tuple[NDArray[np.int64], set[int]]:
        zxids = self.index.zxids(path, recursive=True)
        columns = self._columns[np.searchsorted(self._log.zxids, zxids)]
        return zxids, set(np.flatnonzero(np.bincount(columns)).tolist())
