"""Finds the writes at the end of an epoch that may never have been committed.

A member logs a proposal before it is committed. If a new leader drops it, and then sends this
member a snapshot, the proposal stays in the log. Only that snapshot can tell.
"""

import numpy as np

from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.transactions import Op, Transaction
from zkui.sources.datadir.snapshots.snapshot import Snapshot

_LONGEST_WITHOUT_QUORUM = 60_000
"""In milliseconds. A leader proposes without a quorum for `syncLimit`, which is usually 10 s."""


def last_committed(log: TransactionLog, index: int, sent: Snapshot | None) -> int:
    """The last zxid before the transaction at `index` up to which all writes surely took effect.

    `sent` is the first snapshot after them, from a later epoch, or None if it cannot be read.
    """
    last = log.zxids.item(index - 1)
    proven = last >> 32 << 32
    for zxids in sent.columns("czxid", "mzxid", "pzxid") if sent else ():
        proven = max(proven, int(zxids[zxids >> 32 == last >> 32].max(initial=0)))
    first = min(log.count_until(proven), index)
    is_late = log.times[first:index] >= log.times[index - 1] - _LONGEST_WITHOUT_QUORUM
    for late in (np.flatnonzero(is_late) + first).tolist():
        transaction = log.transaction(late)
        if _is_unproven(transaction, sent):
            return transaction.zxid - 1
    return int(last)


def _is_unproven(transaction: Transaction, sent: Snapshot | None) -> bool:
    """For a transaction that is later than every zxid in the stats. Two kinds leave none there."""
    if transaction.op is Op.CLOSE_SESSION and not transaction.lists_ephemerals:
        return sent is None or transaction.session in sent.sessions
    if transaction.op is Op.SET_ACL and sent:
        (step,) = transaction.steps
        found = sent.find(step.path)
        return found is None or sent.node(found).aversion < step.version
    return bool(transaction.steps)
