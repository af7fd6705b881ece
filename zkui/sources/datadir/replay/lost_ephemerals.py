"""Finds ephemerals that went while a snapshot was written, where no log lists them, as before 3.6.

The snapshot may lack such a node and yet have its parent as it was before, with an old pzxid.
"""

import numpy as np

from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.transactions import CREATES, DELETES, Op
from zkui.sources.datadir.snapshots.node_index import Column


def lost_ephemerals(log: TransactionLog, start: int, stop: int) -> tuple[Column, Column]:
    """The hash of each one's parent, and the index of the close that took it.

    They were created before transaction `start`, and their sessions closed before `stop`.
    """
    steps = log.steps
    closes = np.flatnonzero(log.ops[start:stop] == Op.CLOSE_SESSION)[::-1] + start
    # A session can be closed twice. The first close takes its ephemerals.
    close_of = dict(zip(log.sessions[closes].tolist(), closes.tolist(), strict=True))
    # A gap may hide a delete.
    gap_ends = (log.count_until(gap.after) for gap in log.gaps)
    oldest = max((end for end in gap_ends if end <= start), default=0)
    low, high = log.rows_before(oldest), log.rows_before(start)
    earlier = np.flatnonzero(log.ops[oldest:start] == Op.CLOSE_SESSION) + oldest
    sessions = np.setdiff1d(log.sessions[closes], log.sessions[earlier])
    made = np.flatnonzero(steps.is_ephemeral[low:high]) + low
    made = made[np.isin(log.sessions[steps.transactions[made]], sessions)]

    window = slice(low, log.rows_before(stop) if len(made) else low)
    rows = np.flatnonzero(np.isin(steps.path_hashes[window], steps.path_hashes[made])) + low
    rows = rows[np.isin(steps.ops[rows], [*CREATES, *DELETES])]
    held: dict[int, int] = {}
    taken: dict[int, int] = {}  # The close, by the row of the create.
    wanted = set(made.tolist())
    for row, path in zip(rows.tolist(), steps.path_hashes[rows].tolist(), strict=True):
        index = steps.transactions.item(row)
        if (create := held.pop(path, None)) is not None and index < taken[create]:
            del taken[create]
        if row in wanted:
            held[path], taken[row] = row, close_of[log.sessions.item(index)]
    return steps.parent_hashes[np.array(list(taken), int)], np.array(list(taken.values()), int)
