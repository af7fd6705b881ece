"""Finds how far a log can be replayed from a snapshot without missing a transaction."""

from bisect import bisect_left

from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.snapshots.snapshot_ending import SnapshotDigest
from zkui.znodes.stat import split_zxid

_FIRST_ZXIDS = (1, 2**32 + 1)
"""Of a standalone server, and of an ensemble."""


class LogRuns:
    """The unbroken stretches of a log."""

    def __init__(self, log: TransactionLog, snapshots: list[int]) -> None:
        self._log, self._snapshots = log, snapshots
        self._damaged = {damage.index for damage in log.damage}
        # Zxids cannot show that the end of an epoch is missing. A snapshot from between the two
        # may be one that the leader sent in its place, so the replay starts again from there.
        doubtful = (
            change.index
            for change in log.epoch_changes
            if not change.is_confirmed and self._may_skip(change.after, change.index)
        )
        self._breaks = sorted({*(gap.index for gap in log.gaps), *doubtful, len(log)})

    def breaks_before(self, index: int) -> bool:
        return index in self._breaks

    def is_damaged_at_end(self) -> bool:
        """Whether the last thing that the directory knows of is a record that cannot be read."""
        log = self._log
        last = log.zxids.item(-1) if len(log) else 0
        return len(log) in self._damaged and not any(zxid > last for zxid in self._snapshots)

    def is_from_new_server(self) -> bool:
        """Whether the log starts at the first transaction on an empty tree."""
        log = self._log
        return len(log) > 0 and log.zxids.item(0) in _FIRST_ZXIDS

    def reach(self, zxid: int, digest: SnapshotDigest | None = None) -> int:
        """The last zxid that a replay gets to from the state at `zxid`."""
        log = self._log
        start = log.count_until(zxid)
        if start == len(log) or not self._goes_on(zxid, start, digest):
            return zxid
        return int(log.zxids.item(self._breaks[bisect_left(self._breaks, start + 1)] - 1))

    def _goes_on(self, zxid: int, index: int, digest: SnapshotDigest | None) -> bool:
        """Whether the transaction at `index` is the next after the zxid."""
        log = self._log
        following = log.zxids.item(index)
        if following == zxid + 1:
            return True
        if index and log.zxids.item(index - 1) == zxid:
            return not self.breaks_before(index)
        if split_zxid(following)[1] != 1 or self._may_skip(zxid, index):
            return False
        first = log.transaction(index)
        if digest is None or digest.zxid > zxid or first.digest is None or first.steps:
            return True
        return first.digest == digest.value

    def _may_skip(self, zxid: int, index: int) -> bool:
        following = self._log.zxids.item(index)
        return index in self._damaged or any(zxid < each < following for each in self._snapshots)
