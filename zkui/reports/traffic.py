"""The tables of `top`: the busiest sessions, hosts and subtrees."""

import itertools
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TypeVar

from zkui.ensemble.traffic import (
    HostTraffic,
    SessionTraffic,
    SubtreeTraffic,
    Traffic,
    Trend,
    by_host,
)
from zkui.reports.report import Report, Row
from zkui.reports.results import Column, Result
from zkui.reports.trends import sparkline
from zkui.znodes import units
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line, Span

T = TypeVar("T")

NARROW_TREND = 10

_OPERATIONS = {
    "ADDW": "addWatch",
    "CHKW": "checkWatches",
    "CLOS": "close",
    "CREA": "create",
    "DELE": "delete",
    "EXIS": "exists",
    "GETA": "getAcl",
    "GETACN": "count",
    "GETC": "getChildren",
    "GETD": "get",
    "GETE": "getEphemerals",
    "HOMI": "whoami",
    "MLTR": "multiRead",
    "MULT": "multi",
    "NA": "-",
    "PING": "ping",
    "RECO": "reconfig",
    "REMW": "removeWatches",
    "SESS": "connect",
    "SETA": "setAcl",
    "SETD": "set",
    "SETW": "setWatches",
    "STW2": "setWatches",
    "SYNC": "sync",
}
# Each figure of a subtree, with its heading.
_FIGURES = {
    "reads": "reads/s",
    "read_bytes": "read/s",
    "writes": "writes/s",
    "written_bytes": "written/s",
    "nodes": "nodes/s",
    "growth": "growth/s",
}
_SIZES = ("read_bytes", "written_bytes", "growth")
_SIGNED = ("nodes", "growth")
_TREND = Column("trend", "number")


class TrafficView(StrEnum):
    SESSIONS = "sessions"
    SUBTREES = "subtrees"
    HOSTS = "hosts"


class TrafficTables:
    """Lays out one period's traffic. A row's key is its session's id, its host or its path."""

    def __init__(self, traffic: Traffic, most: int, trend_length: int, *, wide: bool) -> None:
        """Each table has the busiest `most` rows. `wide` adds the columns that matter least."""
        self._traffic, self._most, self._length, self._wide = traffic, most, trend_length, wide
        self._rate_column = _number("writes/s" if traffic.is_from_log else "req/s")
        self.hosts = None if traffic.sessions is None else by_host(traffic.sessions)

    def summary(self) -> Span:
        traffic, totals = self._traffic, self._traffic.totals
        if not traffic.seconds:
            return "Measuring…", "plain"
        figures = (
            (totals.requests, "requests/s", False),
            (totals.transactions, "transactions/s", False),
            (totals.nodes, "nodes/s", True),
        )
        parts = [
            f"{_rate(count, traffic.seconds, signed=signed)} {unit}"
            for count, unit, signed in figures
            if count is not None
        ]
        period = f"over {traffic.seconds:,.0f} s"
        if traffic.is_from_log:
            period += f" to {units.moment(traffic.end_ms)}"
        line = self._sparkline(totals.trend) if any(totals.trend) else ""
        return f"{' · '.join([*parts, period])}  {line}".rstrip(), "plain"

    def notes(self, view: TrafficView) -> list[str]:
        traffic = self._traffic
        own = traffic.subtree_notes if view is TrafficView.SUBTREES else traffic.session_notes
        return [*traffic.notes, *own]

    def session_table(self, host: HostTraffic | None = None) -> Report:
        """Of all sessions, or of one host's."""
        traffic = self._traffic
        sessions = host.sessions if host else traffic.sessions
        if sessions is None:
            return _empty("Sessions cannot be seen")
        columns = [Column("session", "accent"), Column("address"), self._rate_column]
        if not traffic.is_from_log:
            columns += [_number("ms"), *([_number("queued")] if self._wide else [])]
        columns.append(Column("last"))
        if self._wide and not traffic.is_from_log:
            columns.append(Column("member", "muted"))
        columns.append(_TREND)
        rows = [
            self._row(each.session, columns, self._session(each)) for each in self._few(sessions)
        ]
        title = self._title(len(sessions), "session")
        if host:
            title += f" from {host.host or 'unknown hosts'}"
        return Report(columns, rows, None, [(title + self._under_top(), "plain")])

    def host_table(self) -> Report:
        if self.hosts is None:
            return _empty("Hosts cannot be seen")
        columns = [Column("host", "accent"), _number("sessions"), self._rate_column]
        columns += [] if self._traffic.is_from_log else [_number("ms"), _number("queued")]
        columns += [Column("last"), _TREND]
        rows = [self._row(host.host, columns, self._host(host)) for host in self._few(self.hosts)]
        title = self._title(len(self.hosts), "host") + self._under_top()
        return Report(columns, rows, None, [(title, "plain")])

    def subtree_table(self) -> Report:
        traffic, top = self._traffic, self._traffic.top
        parts = [
            f"{self._figure(top, name)} {_FIGURES[name]}"
            for name in ("reads", "writes", "nodes")
            if getattr(top, name) is not None and traffic.subtree_seconds
        ]
        if traffic.subtrees is None:
            parts.append("its subtrees cannot be seen")
        elif traffic.subtree_seconds:
            parts.append(self._title(traffic.subtree_count, "active subtree"))
        subtrees = self._few(traffic.subtrees or [])
        names = [n for n in _FIGURES if any(getattr(row, n) is not None for row in subtrees)]
        if not self._wide and "read_bytes" in names:
            names.remove("read_bytes")
        columns = [Column("subtree", "key"), *(_number(_FIGURES[n]) for n in names), _TREND]
        rows = [
            Row(
                row.path,
                [
                    f"{row.path} (itself)" if row.path == top.path else row.path,
                    *(self._figure(row, name) for name in names),
                    self._sparkline(row.trend),
                ],
                row.path,
            )
            for row in subtrees
        ]
        title = f"{top.path}: {' · '.join(parts) or 'measuring…'}"
        return Report(columns, rows, None, [(title, "plain")])

    def _few(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[: self._most]

    def _title(self, count: int, noun: str) -> str:
        counted = units.count(count, noun)
        return f"{self._most:,} busiest of {counted}" if count > self._most else counted

    def _under_top(self) -> str:
        traffic = self._traffic
        return f" wrote in {traffic.top.path}" if traffic.is_from_log else ""

    @staticmethod
    def _row(key: int | str | None, columns: list[Column], cells: dict[str, str | Span]) -> Row:
        return Row(key, [cells[column.heading] for column in columns])

    def _session(self, session: SessionTraffic) -> dict[str, str | Span]:
        return {
            "session": hex_id(session.session) if session.session else "server",
            "address": session.address or "-",
            "member": str(session.member),
            **self._load([session], session.requests, session.trend),
        }

    def _host(self, host: HostTraffic) -> dict[str, str | Span]:
        return {
            "host": host.host or "unknown",
            "sessions": f"{len(host.sessions):,}",
            **self._load(host.sessions, host.requests, host.trend),
        }

    def _load(
        self, sessions: list[SessionTraffic], requests: int, trend: Trend
    ) -> dict[str, str | Span]:
        """The cells that sessions and hosts share. A host's last request is its busiest one's."""
        busiest, seconds = sessions[0], self._traffic.seconds
        queued = sum(s.connection.queued or 0 for s in sessions if s.connection and not s.is_gone)
        last = _OPERATIONS.get(busiest.last_operation, busiest.last_operation)
        return {
            self._rate_column.heading: _rate(requests, seconds) if seconds else "-",
            "ms": f"{busiest.connection.last_latency_ms:,}" if busiest.connection else "-",
            "queued": (f"{queued:,}", "notice" if queued else "plain"),
            "last": ("gone", "muted") if busiest.is_gone else last,
            "trend": self._sparkline(trend),
        }

    def _figure(self, row: SubtreeTraffic, name: str) -> str:
        count, seconds = getattr(row, name), self._traffic.subtree_seconds
        mark = "~" if name in row.estimated else ""
        if name not in _SIZES:
            return mark + _rate(count, seconds, signed=name in _SIGNED)
        rate = round(count / seconds)
        return mark + (units.signed_size(rate) if name in _SIGNED else units.size(rate))

    def _sparkline(self, trend: Trend) -> str:
        if self._traffic.is_from_log:
            # It must span the whole period, so its steps are merged and not cut.
            size = -(-len(trend) // self._length)
            trend = [sum(filter(None, trend[n : n + size])) for n in range(0, len(trend), size)]
        return sparkline(trend[-self._length :])


class TrafficReport(Result):
    """All three tables, as the command prints them."""

    def __init__(self, traffic: Traffic, most: int) -> None:
        self._traffic, self._most = traffic, most
        self._tables = TrafficTables(traffic, most, NARROW_TREND, wide=True)

    def _reports(self) -> list[Report]:
        tables, traffic = self._tables, self._traffic
        reports = [Report((), (), None, [tables.summary()])]
        if traffic.sessions is not None:
            reports.append(tables.session_table())
        if any(host.host for host in tables.hosts or ()):
            reports.append(tables.host_table())
        reports.append(tables.subtree_table())
        reports[-1].notes = self._notes()
        return reports

    def _notes(self) -> list[str]:
        traffic = self._traffic
        return [*traffic.notes, *traffic.session_notes, *traffic.subtree_notes]

    def plain(self) -> Iterator[str]:
        return itertools.chain.from_iterable(report.plain() for report in self._reports())

    def styled(self) -> Iterator[Line]:
        for position, report in enumerate(self._reports()):
            if position:
                yield [("", "plain")]
            yield from report.styled()

    def json(self) -> dict[str, object]:
        traffic, most, hosts = self._traffic, self._most, self._tables.hosts
        sessions, subtrees = traffic.sessions, traffic.subtrees
        return {
            "source": "log" if traffic.is_from_log else "server",
            "end": traffic.end_ms,
            "seconds": round(traffic.seconds, 3),
            **traffic.totals._asdict(),
            "trend": _rounded(traffic.totals.trend),
            "sessions": None if sessions is None else list(map(_session_json, sessions[:most])),
            "hosts": None if hosts is None else list(map(_host_json, hosts[:most])),
            "total": {**_subtree_json(traffic.top), "seconds": round(traffic.subtree_seconds, 3)},
            "subtrees": None if subtrees is None else list(map(_subtree_json, subtrees[:most])),
            "notes": self._notes(),
        }


def _session_json(session: SessionTraffic) -> dict[str, object]:
    found = session.connection
    return {
        "session": hex_id(session.session),
        "address": session.address,
        "member": session.member and str(session.member),
        "requests": session.requests,
        "last_operation": _OPERATIONS.get(session.last_operation, session.last_operation),
        **{
            name: getattr(found, name) if found else None
            for name in ("last_latency_ms", "average_latency_ms", "max_latency_ms", "queued")
        },
        "gone": session.is_gone,
        "trend": _rounded(session.trend),
    }


def _host_json(host: HostTraffic) -> dict[str, object]:
    return {**host._asdict(), "sessions": len(host.sessions), "trend": _rounded(host.trend)}


def _subtree_json(row: SubtreeTraffic) -> dict[str, object]:
    return {**row._asdict(), "trend": _rounded(row.trend)}


def _rounded(trend: Trend) -> Trend:
    return [None if rate is None else round(rate, 2) for rate in trend]


def _number(heading: str) -> Column:
    return Column(heading, right_aligned=True)


def _empty(title: str) -> Report:
    return Report((), (), None, [(title, "notice")])


def _rate(count: int, seconds: float, *, signed: bool = False) -> str:
    """So many a second. Only none at all is 0."""
    rate, sign = abs(count) / seconds, "-" if count < 0 else "+" if signed else ""
    if not count:
        return "0"
    return sign + (
        f"{rate:,.0f}" if rate >= 10 else f"{rate:.1f}" if rate >= 0.1 else f"{rate:.1g}"
    )
