"""Finds the last transaction of which a snapshot may hold a part.

A snapshot is written while transactions go on. It gives an exact tree only from that transaction
on, with the log's writes laid over it.
"""

from contextlib import suppress

import numpy as np

from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.transactions import CREATES, DELETES, Op
from zkui.sources.datadir.snapshots.snapshot import Snapshot
from zkui.znodes.stat import split_zxid

_LONGEST_PAUSE = 60_000
_SLOWEST_NODES_PER_MILLISECOND = 5
_FILE_TIME_ERROR = 1000


def last_included(snapshot: Snapshot, log: TransactionLog, next_snapshot: int | None) -> int:
    """The zxid at which the fuzz ends. `next_snapshot` is the zxid of the one written after it."""
    marked = marked_end(snapshot)
    known = max(snapshot.zxid, snapshot.index.highest_zxid, marked or 0)
    start = log.count_until(known)
    # One transaction can be under way while the server notes a zxid.
    bound = next_snapshot if marked is None else marked
    stop = len(log) if bound is None else min(log.count_until(bound) + 1, len(log))
    if start >= stop:
        return known
    count = _count_until_untraced_write(snapshot, log, start, stop)
    # The snapshot of a new epoch is written before any client is served.
    if marked is None and split_zxid(snapshot.zxid)[1]:
        count = max(count, _count_until_unlisted_close(snapshot, log, start, stop))
    return log.zxids.item(count - 1) if count else known


def marked_end(snapshot: Snapshot) -> int | None:
    """The last zxid applied when the last node had been written, if the snapshot says."""
    if snapshot.last_zxid is not None:
        return snapshot.last_zxid
    return snapshot.digest.zxid if snapshot.digest else None


def _count_until_untraced_write(
    snapshot: Snapshot, log: TransactionLog, start: int, stop: int
) -> int:
    """The number of transactions up to the last delete or setACL that the snapshot shows, or 0.

    These leave no zxid behind: a deleted node's parent may have been copied before the delete.
    """
    steps = log.steps
    first = log.rows_before(log.count_until(snapshot.zxid))
    ops = steps.ops[first : log.rows_before(stop)]
    rows = np.flatnonzero(np.isin(ops, [*CREATES, *DELETES, Op.SET_ACL])) + first
    count, first_suspect = 0, log.rows_before(start)
    created = set()
    for row, op, path in zip(rows.tolist(), steps.ops[rows].tolist(), log.paths(rows), strict=True):
        if op in CREATES:
            created.add(path)
        elif row >= first_suspect and path not in created:
            index = snapshot.find(path)
            if op in DELETES:
                is_shown = index is None
            else:
                version = log.step(row).version
                is_shown = index is not None and snapshot.node(index).aversion >= version
            if is_shown:
                count = steps.transactions.item(row) + 1
    return count


def _count_until_unlisted_close(
    snapshot: Snapshot, log: TransactionLog, start: int, stop: int
) -> int:
    """The same for closes of sessions whose ephemerals may be missing from the snapshot.

    Before 3.6 a close does not list them, so nothing shows that one is missing. Any close counts
    that came while the snapshot could still have been written.
    """
    latest = log.times.item(max(start - 1, 0)) + _LONGEST_PAUSE
    latest += len(snapshot) // _SLOWEST_NODES_PER_MILLISECOND
    with suppress(OSError):
        written = snapshot.file.path.stat().st_mtime_ns // 10**6 + _FILE_TIME_ERROR
        # A time before the snapshot's own transactions is from a wrong clock.
        if written >= log.times.item(max(start - 1, 0)):
            latest = min(latest, written)
    is_suspect = (log.ops[start:stop] == Op.CLOSE_SESSION) & (log.times[start:stop] <= latest)
    for index in reversed((np.flatnonzero(is_suspect) + start).tolist()):
        is_older = log.sessions.item(index) in snapshot.sessions
        if is_older and not log.transaction(index).lists_ephemerals:
            return int(index) + 1
    return 0
