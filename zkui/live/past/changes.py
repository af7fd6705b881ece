"""Finds the moments that the browser can move to: the changes of a node, and times."""

import functools
import itertools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from zkui.errors import InputError
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.changes.node_change import ChangeFilter, NodeChange
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.logs.transactions import Op
from zkui.sources.datadir.moments import Span
from zkui.sources.datadir.path_hashes import hash_paths
from zkui.znodes import paths
from zkui.znodes.printable import printable

_LONGEST_PAUSE_IN_A_DELETE = 5_000
"""In milliseconds."""


class NoFurtherChange(InputError):
    """A step has reached an end of what the directory holds."""


class ChangeIndex:
    """Answers with the zxids of exact moments only. Every method may block."""

    def __init__(self, directory: DataDirectory) -> None:
        self.directory, self.history = directory, ChangeHistory(directory)
        self._zxids = functools.lru_cache(4)(self.history.zxids)

    @property
    def spans(self) -> list[Span]:
        """The exact moments. The first call reads the oldest snapshot."""
        return self.directory.moments()

    def at_time(self, when: str) -> int:
        """The moment at a time, a zxid, `start` or `end`."""
        if when in ("start", "end"):
            return self.at_fraction(0 if when == "start" else 1)
        return self.directory.resolve(when).zxid

    def zxids(self, path: str, *, recursive: bool) -> NDArray[np.int64]:
        """The transactions that changed a node or its subtree, oldest first."""
        return self._zxids(path, recursive)

    def step(self, path: str, zxid: int, *, forward: bool, recursive: bool) -> int:
        """The next or previous change. Before the first comes the moment just before it."""
        changes = self.zxids(path, recursive=recursive)
        exact = changes[self._are_exact(changes)]
        further = exact[exact > zxid][:1] if forward else exact[exact < zxid][-1:]
        if further.size:
            return int(further[0])
        if not forward and zxid in changes and (before := self.moment_before(zxid)) is not None:
            return before
        what = printable(path) + (" or below" if recursive and path != paths.ROOT else "")
        raise NoFurtherChange(
            f"{self.directory.name} holds no {'later' if forward else 'earlier'} change of {what}."
        )

    def at_fraction(self, fraction: float) -> int:
        """The exact moment nearest to this part of the way from the first write to the last."""
        log = self.directory.log
        if fraction <= 0 or fraction >= 1 or not len(log):
            return self.spans[0].first.zxid if fraction <= 0 else self.spans[-1].last.zxid
        start, end = self.period
        passed = np.flatnonzero(log.times <= start + fraction * (end - start))
        zxid = int(log.zxids[passed[-1]])
        nearest = (min(max(zxid, span.first.zxid), span.last.zxid) for span in self.spans)
        return min(nearest, key=lambda other: abs(other - zxid))

    def skip(self, zxid: int, fraction: float) -> int:
        """The moment this part of the whole period later, or earlier if it is negative."""
        log = self.directory.log
        start, end = self.period
        count = log.count_until(zxid)
        now = int(log.times[count - 1]) if count else start
        found = self.at_fraction((now - start) / max(end - start, 1) + fraction)
        # A quiet time or a gap may be longer than the skip.
        if fraction > 0 and found <= zxid:
            return self.step(paths.ROOT, zxid, forward=True, recursive=True)
        if fraction < 0 and found >= zxid:
            return self.step(paths.ROOT, zxid, forward=False, recursive=True)
        return found

    @property
    def period(self) -> tuple[int, int]:
        """The times of the first and the last transaction, in milliseconds."""
        times = self.directory.log.times
        return (int(times.min()), int(times.max())) if times.size else (0, 0)

    def moment_before(self, zxid: int) -> int | None:
        """The moment just before a transaction, if that is an exact one."""
        log = self.directory.log
        count = log.count_until(zxid - 1)
        for span in self.spans:
            if span.first.zxid < zxid <= span.last.zxid:
                return max(int(log.zxids[count - 1]) if count else 0, span.first.zxid)
        return None

    def latest(self, path: str, zxid: int) -> NodeChange | None:
        """The last change of a node up to a moment."""
        only = ChangeFilter(until=zxid, recursive=False)
        return next(self.history.changes(path, only, newest_first=True), None)

    def made_at(self, zxid: int, path: str, most: int) -> list[NodeChange]:
        """The first changes of one transaction, those in a subtree before the others."""
        log = self.directory.log
        index = log.count_until(zxid) - 1
        if index < 0 or log.zxids[index] != zxid:
            return []
        transaction = log.transaction(index)
        written = dict.fromkeys(step.path for step in transaction.steps)
        # An old server does not log which ephemerals went with a session.
        is_implied = transaction.op is Op.CLOSE_SESSION and not written
        only = ChangeFilter(since=zxid, until=zxid, recursive=is_implied)
        tops = sorted(written, key=lambda other: not paths.is_within(other, path))
        found = (self.history.changes(top, only) for top in ([paths.ROOT] if is_implied else tops))
        return list(itertools.islice(itertools.chain.from_iterable(found), most))

    def unchanged(self, candidates: Iterable[str], zxid: int, other: int) -> list[str]:
        """The nodes that certainly have the same data, ACL and stat at two moments."""
        if zxid == other:
            return list(candidates)
        log, (early, late) = self.directory.log, sorted((zxid, other))
        start, stop = log.count_until(early), log.count_until(late)
        is_logged = any(s.first.zxid <= early and late <= s.last.zxid for s in self.spans)
        # An old server does not log which ephemerals went with a session.
        if not is_logged or (log.ops[start:stop] == Op.CLOSE_SESSION).any():
            return []
        rows = slice(log.rows_before(start), log.rows_before(stop))
        # No server logs a quota's usage.
        logged = [path for path in candidates if not paths.is_within(path, paths.SYSTEM)]
        hashes = hash_paths(logged)
        written = np.isin(hashes, log.steps.path_hashes[rows])
        written |= np.isin(hashes, log.steps.parent_hashes[rows])
        return list(itertools.compress(logged, ~written))

    def lifetime_of(self, session: int) -> tuple[int | None, int | None]:
        """When a session began and ended, each if it is in the logs."""
        log, (indexes, sessions) = self.directory.log, self._session_events
        times = {log.ops[i]: int(log.times[i]) for i in indexes[sessions == session][::-1]}
        return times.get(Op.CREATE_SESSION), times.get(Op.CLOSE_SESSION)

    @functools.cached_property
    def _session_events(self) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        log = self.directory.log
        indexes = np.flatnonzero((log.ops == Op.CREATE_SESSION) | (log.ops == Op.CLOSE_SESSION))
        return indexes, log.sessions[indexes]

    def has_had_children(self, path: str, zxid: int) -> bool:
        log = self.directory.log
        rows = log.steps_of_children(path)
        return bool(rows.size and rows[0] < log.rows_before(log.count_until(zxid)))

    def before_deletion(self, path: str, zxid: int) -> int:
        """The last moment at which a deleted subtree was whole.

        A recursive delete takes the leaves first, each in a transaction of its own. So this goes
        back over the deletes that the same session made below the node just before.
        """
        first = self.latest(path, zxid)
        if first is None or first.new is not None:
            raise InputError(f"{printable(path)} does not exist at this moment.")
        only = ChangeFilter(until=first.zxid, recursive=True)
        for change in self.history.changes(path, only, newest_first=True):
            is_soon = first.time - change.time <= _LONGEST_PAUSE_IN_A_DELETE
            if change.new is not None or change.session != first.session or not is_soon:
                break
            first = change
        if (before := self.moment_before(first.zxid)) is None:
            raise InputError(
                f"{self.directory.name} holds no exact moment from just before "
                f"{printable(path)} was deleted."
            )
        return before

    def _are_exact(self, zxids: NDArray[np.int64]) -> NDArray[np.bool_]:
        inside = np.zeros(zxids.size, dtype=np.bool_)
        for span in self.spans:
            inside |= (span.first.zxid <= zxids) & (zxids <= span.last.zxid)
        return inside
