"""Measures a live ensemble's traffic, from its members' counters and a watch."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost
from zkui.connections.profile import Endpoint
from zkui.connections.session import State
from zkui.ensemble.admin_queries import NotAllowed
from zkui.ensemble.client_listings import Connection
from zkui.ensemble.sessions import Problems, problem_notes
from zkui.ensemble.traffic import (
    MOST_SUBTREES,
    TREND_LENGTH,
    SessionTraffic,
    SubtreeTraffic,
    Traffic,
    TrafficTotals,
    Trend,
)
from zkui.ensemble.traffic_counters import CounterGains, MemberCounters
from zkui.ensemble.traffic_watch import WatchedWrites, WriteCounter
from zkui.errors import ZkuiError
from zkui.znodes import paths

SECONDS = 1.0
"""Between readings, unless they are large."""
_LINES_A_SECOND = 1000
_COUNTED = ("reads", "read_bytes", "writes", "written_bytes")
_USE_THE_LOG = "`zkui top DATADIR` shows every write."


class _Interval(NamedTuple):
    """The time between two readings."""

    seconds: float
    gains: CounterGains
    top: str
    watched: WatchedWrites | None
    missing: Problems
    """The members that did not answer at its start or its end."""


class TrafficMeter:
    """Takes a reading when asked. Close it, to end its watch."""

    def __init__(self, client: Client, kept: int | None = None) -> None:
        """`kept` is how many readings it remembers. Nothing is sent until the first."""
        self._client = client
        self._intervals: deque[_Interval] = deque(maxlen=kept)
        self._lock = threading.Lock()
        self._counters: MemberCounters | None = None
        self._watch: WriteCounter | None = None
        self._watch_problem: ZkuiError | None = None
        self._own_sessions: set[int] = set()
        self._seen: dict[int, tuple[Endpoint, Connection]] = {}
        self._read_at: float | None = None
        self._is_closed = False

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._watch:
                self._watch.client.close()

    @property
    def pause(self) -> float:
        """The seconds to leave before the next reading. Long listings are asked for less often."""
        return max(SECONDS, self._counters.lines / _LINES_A_SECOND if self._counters else 0)

    def read(self, top: str, latest: int | None = None) -> Traffic:
        """Take a reading. Returns the counts of so many of the latest intervals, or of all."""
        with self._lock:
            counters = self._counters = self._counters or MemberCounters(self._client)
            watched, sent = self._read_watch(top)
            now = time.monotonic()
            self._own_sessions.update(self._client.session_ids)
            missing, gains = counters.missing, counters.read(self._own_sessions, sent)
            missing |= counters.missing
            if self._read_at is not None:
                self._intervals.append(_Interval(now - self._read_at, gains, top, watched, missing))
            self._read_at = now
            return self._traffic(counters, top, latest)

    def _read_watch(self, top: str) -> tuple[WatchedWrites | None, int]:
        """The writes that the watch saw, and the number of requests that it has cost."""
        watched, self._watch_problem = None, None
        try:
            # A request would wait for the connection, and hold up the members' counters.
            if (self._watch.client if self._watch else self._client).state is not State.CONNECTED:
                raise ConnectionLost("The watch has no connection.")
            if not (self._watch or self._is_closed):
                self._client.require(Capability.RECURSIVE_WATCHES)
                self._watch = WriteCounter(self._client)
            watched = self._watch.read(top) if self._watch else None
        except ZkuiError as error:
            self._watch_problem = error
        if not self._watch:
            return None, 0
        self._own_sessions.update(self._watch.client.session_ids)
        sent, self._watch.requests_sent = self._watch.requests_sent, 0
        return watched, sent

    def _traffic(self, counters: MemberCounters, top: str, latest: int | None) -> Traffic:
        intervals = list(self._intervals)
        period, shown = intervals[-latest if latest else 0 :], intervals[-TREND_LENGTH:]
        totals = TrafficTotals(
            _sum(each.gains.requests for each in period),
            _sum(each.gains.transactions for each in period),
            _sum(each.gains.nodes for each in period),
            _trend(shown, lambda each: each.gains.requests),
        )
        whole = paths.under(self._client.chroot, top)
        by_path = _SubtreeSums(top, whole, period, shown, counters.counts_paths, self._has_watch)
        return Traffic(
            round(time.time() * 1000),
            sum(each.seconds for each in period),
            totals,
            self._sessions(counters, period, shown),
            by_path.total,
            by_path.rows if by_path.has_rows else None,
            by_path.count,
            by_path.seconds,
            list(self._notes(counters, period)),
            list(self._session_notes(counters)),
            list(self._subtree_notes(counters, whole, by_path.is_sampled)),
        )

    @property
    def _has_watch(self) -> bool:
        return self._watch_problem is None

    def _sessions(
        self, counters: MemberCounters, period: list[_Interval], shown: list[_Interval]
    ) -> list[SessionTraffic] | None:
        requests = Counter[int]()
        for interval in period:
            requests.update(interval.gains.sessions)
        listed = [(m, c) for m, many in counters.connections.items() for c in many.values()]
        # A session that has just moved is on two members, and the newer connection counts.
        listed.sort(key=lambda pair: pair[1].established_ms)
        present = {connection.session_id: (member, connection) for member, connection in listed}
        self._seen = {id_: seen for id_, seen in self._seen.items() if id_ in requests} | present
        if not counters.connections and not self._seen:
            return None
        counts = [(each.gains.sessions, each.seconds) for each in shown]
        sessions = [
            SessionTraffic(
                id_,
                connection.address,
                requests[id_],
                connection.last_operation,
                [None if of is None else of.get(id_, 0) / seconds for of, seconds in counts],
                member,
                connection,
                id_ not in present and member in counters.connections,
            )
            for id_, (member, connection) in self._seen.items()
            if id_ not in self._own_sessions
        ]
        return sorted(sessions, key=lambda each: (-each.requests, each.session % 2**64))

    def _notes(self, counters: MemberCounters, period: list[_Interval]) -> Iterator[str]:
        missing = {m: why for each in period for m, why in each.missing.items()} | counters.missing
        yield from problem_notes(self._client, missing)

    def _session_notes(self, counters: MemberCounters) -> Iterator[str]:
        yield from _refusals(counters, "cons", "Sessions")
        if self._client.profile.tls and counters.connections:
            yield "`cons` lists only the clients of the TLS port."

    def _subtree_notes(
        self, counters: MemberCounters, whole: str, is_sampled: bool
    ) -> Iterator[str]:
        is_counted = whole == paths.ROOT and counters.counts_paths
        if self._watch_problem:
            lost = "Growth is not shown" if is_counted else "Writes by path are not shown"
            yield f"{lost}. {self._watch_problem} {_USE_THE_LOG}"
        elif is_sampled:
            yield "~ is an estimate: the watch is off for part of the time, to spare the server."
        if self._client.is_keeper:
            yield "Keeper does not count reads by path."
        elif refusals := list(_refusals(counters, "mntr", "Reads")):
            yield from refusals
        elif counters.counts_paths and not is_counted:
            yield "Servers count reads only for each top-level node."
        elif not is_counted and not counters.missing:
            yield "Reads by path need ZooKeeper 3.6 or later, with its metrics on."
        if self._has_watch:
            what = "Growth leaves" if is_counted else "Writes leave"
            yield f"{what} out nodes whose ACL hides them. A super user sees all."


def _refusals(counters: MemberCounters, word: str, what: str) -> Iterator[str]:
    refusing = {m: why for m, why in counters.problems[word].items() if isinstance(why, NotAllowed)}
    if refusing:
        is_partial = len(refusing) < len(counters.members)
        where = f" on {', '.join(map(str, refusing))}" if is_partial else ""
        setting = next(iter(refusing.values())).setting
        yield f"{what}{where} are not shown. Add {word} to {setting}."


class _SubtreeSums:
    """Adds up the intervals for one node's children.

    The servers' own counts are exact and ignore ACLs, so they are used where there are any.
    """

    def __init__(
        self,
        top: str,
        whole: str,
        period: list[_Interval],
        shown: list[_Interval],
        has_counts: bool,
        has_watch: bool,
    ) -> None:
        self._top, self._has_watch = top, has_watch
        self._is_counted = has_counts and whole == paths.ROOT
        self.has_rows = self._is_counted or has_watch
        period = [each for each in period if self._covers(each)]
        self.seconds = sum(each.seconds for each in period)
        watched = [each.watched for each in period if each.watched and each.top == top]
        self.is_sampled = any(each.is_estimate for each in watched)
        self._counts = Counter[tuple[str, str]]()
        self._writes: dict[str, float] = {}
        self._nodes: dict[str, float] = {}
        for interval in period:
            self._counts.update(interval.gains.paths)
        for each in watched:
            for sums, more in (self._writes, each.writes), (self._nodes, each.nodes):
                for child, count in more.items():
                    sums[child] = sums.get(child, 0) + count
        # Growth is a rate over `seconds` like the rest, though the watch may have seen less.
        seen = sum(each.seconds for each in period if each.watched and each.top == top)
        self._growth_scale = self.seconds / seen if seen else None
        children = {*self._writes, *(path for path, _ in self._counts if self._is_counted)}
        rows = sorted(map(self._row, children), key=lambda row: (-row.operations, row.path))
        self.count = len(rows)
        self.rows = [
            row._replace(trend=self._trend(shown, row.path)) for row in rows[:MOST_SUBTREES]
        ]
        self.total = self._total(rows)
        if has_counts and paths.depth(whole) == 1:
            counted = {figure: self._counts[whole, figure] for figure in _COUNTED}
            estimated = [name for name in self.total.estimated if name not in counted]
            self.total = self.total._replace(**counted, estimated=estimated)  # type: ignore[arg-type]

    def _covers(self, interval: _Interval) -> bool:
        if self._is_counted or not self._has_watch:
            return interval.gains.paths is not None
        return interval.watched is not None and interval.top == self._top

    def _row(self, path: str) -> SubtreeTraffic:
        scale = self._growth_scale
        nodes = None if scale is None else round(self._nodes.get(path, 0) * scale)
        if not self._is_counted:
            estimated = ("writes", "nodes") if self.is_sampled else ()
            writes = round(self._writes[path])
            return SubtreeTraffic(path, writes=writes, nodes=nodes, estimated=estimated)
        reads, read_bytes, writes, written = (self._counts[path, name] for name in _COUNTED)
        is_estimate = nodes and (self.is_sampled or scale != 1)
        row = SubtreeTraffic(path, reads, read_bytes, writes, written, nodes)
        return row._replace(estimated=("nodes",) if is_estimate else ())

    def _total(self, rows: list[SubtreeTraffic]) -> SubtreeTraffic:
        known = [*_COUNTED] if self._is_counted else ["writes"] if self._has_watch else []
        known += [] if self._growth_scale is None else ["nodes"]
        sums = {name: sum(getattr(row, name) for row in rows) for name in known}
        estimated = sorted({name for row in rows for name in row.estimated})
        return SubtreeTraffic(self._top, **sums, estimated=estimated)  # type: ignore[arg-type]

    def _trend(self, shown: list[_Interval], path: str) -> Trend:
        def count(interval: _Interval) -> float | None:
            counts, watched = interval.gains.paths, interval.watched
            if self._is_counted:
                return None if counts is None else counts[path, "reads"] + counts[path, "writes"]
            return watched.writes.get(path, 0) if watched and self._covers(interval) else None

        return _trend(shown, count)


def _trend(intervals: Sequence[_Interval], count: Callable[[_Interval], float | None]) -> Trend:
    counts = ((count(each), each.seconds) for each in intervals)
    return [None if number is None else number / seconds for number, seconds in counts]


def _sum(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
