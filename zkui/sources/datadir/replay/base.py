"""A snapshot as the start of a replay."""

from functools import cached_property

from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.replay.lost_ephemerals import lost_ephemerals
from zkui.sources.datadir.replay.snapshot_fuzz import last_included, marked_end
from zkui.sources.datadir.snapshots.node_index import Column
from zkui.sources.datadir.snapshots.snapshot import Snapshot


class Base:
    """A snapshot, and the moments that it gives together with the log."""

    def __init__(
        self,
        snapshot: Snapshot,
        log: TransactionLog,
        zxid: int,
        last: int,
        next_snapshot: int | None = None,
        *,
        is_exact: bool = False,
    ) -> None:
        self.snapshot, self.log = snapshot, log
        self.zxid = zxid
        """Where the replay starts."""
        self.last = last
        """The last zxid that the log reaches from there without a gap."""
        self._next_snapshot, self._is_exact = next_snapshot, is_exact
        count = log.count_until(zxid)
        # 3.4 may name a snapshot after a multi that is only half applied, so it is applied again.
        self.start = count - 1 if count and log.zxids.item(count - 1) == zxid else count
        """The index of the first transaction to apply."""

    @cached_property
    def first(self) -> int:
        """The first exact zxid. There is none if it is past `last`."""
        if self._is_exact:
            return self.zxid
        return last_included(self.snapshot, self.log, self._next_snapshot)

    @cached_property
    def lost_ephemerals(self) -> tuple[Column, Column] | None:
        """The parents' hashes and the closes, for ephemerals that the snapshot may have missed."""
        stop = self.log.count_until(self.first)
        if marked_end(self.snapshot) is not None or stop <= self.start:
            return None
        return lost_ephemerals(self.log, self.start, stop)

    def gives(self, zxid: int) -> bool:
        return self.zxid <= zxid <= self.last and self.first <= zxid
