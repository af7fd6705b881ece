"""Lists and follows the changes in a data directory, with the places where some are missing."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.changes.node_change import (
    ChangeFilter,
    ChangeKind,
    MissingPart,
    NodeChange,
)
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.moments import moment_at, parse_zxid
from zkui.trees.search import Pattern
from zkui.znodes import units
from zkui.znodes.acl import OPEN
from zkui.znodes.node import Node
from zkui.znodes.percent_encoding import readable_path
from zkui.znodes.stat import hex_id
from zkui.znodes.when import parse_when

POLL_SECONDS = 0.2
_LONGEST_REST = 2.0
_LAST_ZXID = 2**63 - 1

Entry = NodeChange | MissingPart


class Period:
    """What `--since` and `--until` stand for. Each is a zxid or a time, as people type them."""

    def __init__(self, since: str | None, until: str | None) -> None:
        self._start, self._end = (None if word is None else _bound(word) for word in (since, until))
        start, end = self._start, self._end
        if start and end and start.is_time == end.is_time and start.value > end.value:
            raise InputError(f"The period would start at {start}, after it ends at {end}.")

    def first_zxid(self, log: TransactionLog) -> int | None:
        """For a time, the first that was made then or later."""
        if not self._start or not self._start.is_time:
            return self._start.value if self._start else None
        later = np.flatnonzero(log.times >= self._start.value)
        return _zxid_after(log, int(later[0]) if len(later) else len(log))

    def last_zxid(self, log: TransactionLog) -> int | None:
        """For a time, the last before all that were made later."""
        if not self._end or not self._end.is_time:
            return self._end.value if self._end else None
        earlier = np.flatnonzero(log.times <= self._end.value)
        later = int(earlier[-1]) + 1 if len(earlier) else 0
        return int(log.zxids[later]) - 1 if later < len(log) else _LAST_ZXID

    def notes(self, log: TransactionLog) -> Iterator[str]:
        """The times that lie outside the logs. In last week's copy, `03:00` is still today's."""
        for verb, bound in ("starts", self._start), ("ends", self._end):
            if bound and bound.is_time and len(log):
                if bound.value < log.times.min():
                    yield f"The period {verb} at {bound}, before the logs' first transaction."
                elif bound.value > log.times.max():
                    yield f"The period {verb} at {bound}, after the logs' last transaction."


class _PeriodBound(NamedTuple):
    value: int
    """A zxid, or milliseconds since 1970."""
    is_time: bool

    def __str__(self) -> str:
        return units.moment(self.value) if self.is_time else hex_id(self.value)


def _bound(when: str) -> _PeriodBound:
    if (zxid := parse_zxid(when)) is not None:
        return _PeriodBound(min(zxid, _LAST_ZXID), is_time=False)
    return _PeriodBound(round(parse_when(when, time.time()) * 1000), is_time=True)


def is_match(pattern: Pattern, job: Job, change: NodeChange) -> bool:
    """Whether the pattern is in the path, or in a decoded value or an ACL that is shown."""
    job.advance(0)
    texts, values = {change.path, readable_path(change.path)}, []
    for state in filter(None, (change.old, change.new)):
        values += [state.data] if state.data else []
        if state.acl and (state.acl != OPEN or change.kind is ChangeKind.SET_ACL):
            texts.update(entry.shown for entry in state.acl)
    values[:0] = (text.encode(errors="replace") for text in texts)
    return any(pattern.in_value(Node(change.path, value)) for value in values)


def missing_parts(history: ChangeHistory, wanted: ChangeFilter) -> list[MissingPart]:
    """The gaps and damage that could hide a wanted change."""
    since, until = wanted.since, wanted.until
    return [
        part
        for part in history.coverage.missing
        if since is None or part.before is None or since < part.before + bool(part.damage)
        if until is None or part.after is None or until > part.after
    ]


def extent_note(directory: DataDirectory) -> str:
    """What the logs cover, and whether a snapshot shows that there was more."""
    log, snapshots = directory.log, directory.files.snapshots
    if not len(log):
        return "The logs hold no transaction."
    first, last = (moment_at(log, int(log.zxids[index])) for index in (0, -1))
    note = f"The logs run from {first} to {last}."
    if not snapshots:
        return f"{note} There is no snapshot, so values from before them are unknown."
    # A new leader names a snapshot after its epoch, with no transaction in it.
    if (newest := snapshots[-1].zxid) > last.zxid and newest & 0xFFFFFFFF:
        return f"{note} The newest snapshot is of {hex_id(newest)}, so later logs are missing."
    return note


def entries(
    history: ChangeHistory,
    path: str,
    wanted: ChangeFilter,
    missing: Iterable[MissingPart],
    job: Job,
) -> Iterator[Entry]:
    """The wanted changes, with each missing part in its place among them."""
    waiting = deque(missing)
    for change in history.changes(path, wanted):
        while waiting and waiting[0].before is not None and waiting[0].before <= change.zxid:
            yield waiting.popleft()
        yield change
        job.advance(1)
    yield from waiting


def follow(
    history: ChangeHistory, path: str, wanted: ChangeFilter, job: Job
) -> Iterator[Iterator[Entry] | str]:
    """The entries so far, then those of each look that finds more; and notes for the user.

    With no `since` it starts at the end. Each batch must be taken whole before the next.
    """
    directory, log = history.directory, history.log
    floor = wanted.since
    since = _zxid_after(log, len(log)) if floor is None else floor
    reported: set[tuple[int | None, str | None]] = set()
    while True:
        wanted, began = wanted._replace(since=since), time.monotonic()
        parts = [p for p in missing_parts(history, wanted) if (p.after, p.damage) not in reported]
        reported.update((part.after, part.damage) for part in parts)
        yield entries(history, path, wanted, parts, job)
        count, damage = len(log), list(log.damage)
        first_new, shown = count, _zxid_after(log, count)
        while first_new == count == len(log) and log.damage == damage:
            # It rests for as long as the work took, to leave the processor to the server.
            time.sleep(min(max(POLL_SECONDS, time.monotonic() - began), _LONGEST_REST))
            job.advance(0)
            began, first_new = time.monotonic(), directory.refresh()
        history, since = ChangeHistory(directory), max(_zxid_after(log, first_new), floor or 0)
        if _zxid_after(log, first_new) < shown:
            yield f"The server cut its log: the changes shown from {hex_id(since)} on are void."


def _zxid_after(log: TransactionLog, count: int) -> int:
    """One more than the zxid of the last of so many transactions, so that a gap after it counts."""
    return int(log.zxids[count - 1]) + 1 if count else 0
