"""The ephemerals that went with their sessions, where the log does not list them, as before 3.6."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from zkui.sources.datadir.changes.change_table import SESSION_END, ChangeTable, Numbers
from zkui.sources.datadir.changes.log_coverage import LogCoverage
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.log_window import BODY_HEAD
from zkui.sources.datadir.logs.transactions import DIGEST_SIZE, Op
from zkui.sources.datadir.path_hashes import hash_paths


class ImpliedDeletes(NamedTuple):
    transactions: Numbers
    """The index of the close that took each."""
    paths: list[str]
    path_hashes: Numbers

    def table(self, is_wanted: Callable[[str], bool] | None = None) -> ChangeTable:
        count = len(self.paths)
        kinds = np.full(count, SESSION_END, np.int8)
        table = ChangeTable(~np.arange(count), self.transactions, kinds, self.path_hashes)
        if is_wanted is None:
            return table
        return table.take(np.fromiter(map(is_wanted, self.paths), bool, count))


def find_implied_deletes(log: TransactionLog, coverage: LogCoverage) -> ImpliedDeletes:
    closes = np.flatnonzero(log.ops == Op.CLOSE_SESSION)
    # One of another size has a list, even if that is empty.
    closes = closes[np.isin(log.sizes[closes], (BODY_HEAD, BODY_HEAD + DIGEST_SIZE))]
    closes = closes[~np.isin(closes, log.steps.transactions)]
    owned = sorted(_created_in_log(log, coverage, closes) + _from_snapshots(log, coverage, closes))
    found = list(_still_there(log, owned))
    paths = [path for _, path in found]
    transactions = np.array([close for close, _ in found], log.steps.transactions.dtype)
    return ImpliedDeletes(transactions, paths, hash_paths(paths))


class _OwnedNode(NamedTuple):
    close: int
    path: str
    known_at: int
    """A number of the log's rows after which it existed, and belonged to the session."""


def _created_in_log(
    log: TransactionLog, coverage: LogCoverage, closes: Numbers
) -> list[_OwnedNode]:
    rows = np.flatnonzero(log.steps.is_ephemeral)
    creates = log.steps.transactions[rows]
    if not len(closes) or not len(rows):
        return []
    # A session can be closed twice. The first close takes its ephemerals.
    sessions, first = np.unique(log.sessions[closes], return_index=True)
    places = sessions.searchsorted(log.sessions[creates]).clip(max=len(sessions) - 1)
    ends, breaks = closes[first[places]], coverage.breaks
    is_taken = (
        (sessions[places] == log.sessions[creates])
        & (creates < ends)
        & (breaks.searchsorted(creates, "right") == breaks.searchsorted(ends, "right"))
    )
    rows, ends = rows[is_taken], ends[is_taken]
    return list(map(_OwnedNode, ends.tolist(), log.paths(rows), (rows + 1).tolist()))


def _from_snapshots(
    log: TransactionLog, coverage: LogCoverage, closes: Numbers
) -> list[_OwnedNode]:
    """The ephemerals whose creation is not in the unbroken log before their session's close."""
    opens = np.flatnonzero(log.ops == Op.CREATE_SESSION)
    opened_at = dict(zip(log.sessions[opens].tolist(), opens.tolist(), strict=True))
    found: list[_OwnedNode] = []
    seen: set[int] = set()
    for close, session in zip(closes.tolist(), log.sessions[closes].tolist(), strict=True):
        start = coverage.stretch_start(close)
        if session in seen or opened_at.get(session, -1) >= start:
            continue
        seen.add(session)
        if log.transaction(close).lists_ephemerals:
            continue
        if tree := coverage.first_tree_before(int(log.zxids[close])):
            known_at = log.rows_before(log.count_until(tree.moment.zxid))
            found += [_OwnedNode(close, path, known_at) for path in tree.ephemerals_of(session)]
    return found


def _still_there(log: TransactionLog, owned: list[_OwnedNode]) -> Iterator[tuple[int, str]]:
    """The close and the path of those that nobody deleted before the close."""
    if not owned:
        return
    hashes, steps = hash_paths([each.path for each in owned]), log.steps
    rows = np.flatnonzero((steps.ops == Op.DELETE) & np.isin(steps.path_hashes, hashes))
    rows = rows[np.argsort(steps.path_hashes[rows], kind="stable")]
    lows, highs = (steps.path_hashes[rows].searchsorted(hashes, side) for side in ("left", "right"))
    last = None
    for (close, path, known_at), low, high in zip(
        owned, lows.tolist(), highs.tolist(), strict=True
    ):
        following = low + rows[low:high].searchsorted(known_at) if low < high else high
        is_deleted = following < high and steps.transactions[rows[following]] < close
        # One that was created just before the first exact moment is found in both ways.
        if not is_deleted and (close, path) != last:
            last = close, path
            yield last
