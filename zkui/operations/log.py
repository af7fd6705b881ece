"""Lists and follows the changes in a data directory, with the places where some are missing."""

import time
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from zkui.job import Job
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.history import ChangeHistory
from zkui.sources.datadir.log import TransactionLog
from zkui.sources.datadir.moments import moment_at, parse_zxid
from zkui.sources.datadir.node_change import ChangeFilter, MissingPart, NodeChange
from zkui.trees.search import Pattern
from zkui.znodes.node import Node
from zkui.znodes.stat import hex_id
from zkui.znodes.when import parse_when

POLL_SECONDS = 0.2
_LONGEST_REST = 2.0
_LAST_ZXID = 2**63 - 1

Entry = NodeChange | MissingPart


def first_zxid(log: TransactionLog, when: str) -> int:
    """The zxid that `--since WHEN` stands for: the first made at that time or later."""
    if (zxid := parse_zxid(when)) is not None:
        return min(zxid, _LAST_ZXID)
    later = np.flatnonzero(log.times >= round(parse_when(when, time.time()) * 1000))
    return _zxid_after(log, int(later[0]) if len(later) else len(log))


def last_zxid(log: TransactionLog, when: str) -> int:
    """The zxid that `--until WHEN` stands for: the last before all that were made later."""
    if (zxid := parse_zxid(when)) is not None:
        return min(zxid, _LAST_ZXID)
    earlier = np.flatnonzero(log.times <= round(parse_when(when, time.time()) * 1000))
    later = int(earlier[-1]) + 1 if len(earlier) else 0
    return int(log.zxids[later]) - 1 if later < len(log) else _LAST_ZXID


def is_match(pattern: Pattern, job: Job, change: NodeChange) -> bool:
    """Whether the pattern is in the path, or in the old or new value, decoded."""
    job.advance(0)
    values = [change.path.encode(errors="replace")]
    values += [state.data for state in (change.old, change.new) if state and state.data]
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
        first_new = count
        while first_new == count == len(log) and log.damage == damage:
            # It rests for as long as the work took, to leave the processor to the server.
            time.sleep(min(max(POLL_SECONDS, time.monotonic() - began), _LONGEST_REST))
            job.advance(0)
            began, first_new = time.monotonic(), directory.refresh()
        history, since = ChangeHistory(directory), max(_zxid_after(log, first_new), floor or 0)
        if first_new < count:
            yield f"The server cut its log: the changes shown from {hex_id(since)} on are void."


def _zxid_after(log: TransactionLog, count: int) -> int:
    """One more than the zxid of the last of so many transactions, so that a gap after it counts."""
    return int(log.zxids[count - 1]) + 1 if count else 0
