"""The traffic of one period by client and by subtree, whether from a server or from its log.

Every figure is a count over the whole period, and None where the source cannot tell.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from zkui.connections.profile import Endpoint
from zkui.ensemble.client_listings import Connection
from zkui.errors import InputError
from zkui.sources.source import Source, server_of
from zkui.znodes import paths

TREND_LENGTH = 30
MOST_SUBTREES = 500

Trend = Sequence[float | None]
"""The rate in each of the latest steps of time, oldest first. None for a missed reading."""


class SessionTraffic(NamedTuple):
    session: int
    address: str | None
    requests: int
    """From a log, only the writes."""
    last_operation: str
    trend: Trend
    member: Endpoint | None = None
    connection: Connection | None = None
    """As it was last listed."""
    is_gone: bool = False

    @property
    def host(self) -> str | None:
        """The address without its port. Those from an audit log have none."""
        found = re.fullmatch(r"\[(.*)\]:[0-9]+|([^:]*):[0-9]+", self.address or "")
        return (found[1] or found[2]) if found else self.address


class HostTraffic(NamedTuple):
    host: str | None
    sessions: list[SessionTraffic]
    """The busiest first."""
    requests: int
    trend: Trend


class SubtreeTraffic(NamedTuple):
    path: str
    reads: int | None = None
    read_bytes: int | None = None
    writes: int | None = None
    written_bytes: int | None = None
    nodes: int | None = None
    """Those created, less those deleted."""
    growth: int | None = None
    """In bytes of an uncompressed snapshot."""
    trend: Trend = ()
    estimated: Sequence[str] = ()
    """The names of the figures that were scaled up from a sample."""

    @property
    def operations(self) -> int:
        return (self.reads or 0) + (self.writes or 0)


class TrafficTotals(NamedTuple):
    """Of the whole ensemble."""

    requests: int | None
    transactions: int | None
    nodes: int | None
    trend: Trend


class Traffic(NamedTuple):
    end_ms: int
    seconds: float
    """0 until there have been two readings."""
    totals: TrafficTotals
    sessions: list[SessionTraffic] | None
    """The busiest first."""
    top: SubtreeTraffic
    """The sum for the path that was asked about."""
    subtrees: list[SubtreeTraffic] | None
    """Its busiest children. A row with the top's own path is for that node alone."""
    subtree_count: int
    subtree_seconds: float
    """Less than `seconds` just after the top has changed."""
    notes: Sequence[str]
    session_notes: Sequence[str]
    subtree_notes: Sequence[str]
    """What cannot be seen, and what would show it: in general, of clients and of paths."""
    is_from_log: bool = False


def require_traffic(source: Source) -> None:
    """Raise unless the source is a server or a data directory."""
    # Not isinstance, since importing the class would make every source pay for NumPy.
    if not server_of(source) and not hasattr(source, "moment"):
        raise InputError(
            f"{source.name} holds no traffic. `top` needs a server or its data directory."
        )


def by_host(sessions: Iterable[SessionTraffic]) -> list[HostTraffic]:
    """The sums for each host, the busiest first."""
    groups: dict[str | None, list[SessionTraffic]] = {}
    for session in sessions:
        groups.setdefault(session.host, []).append(session)
    hosts = [
        HostTraffic(host, own, sum(s.requests for s in own), added_trends(s.trend for s in own))
        for host, own in groups.items()
    ]
    return sorted(hosts, key=lambda host: (-host.requests, host.host or ""))


def added_trends(trends: Iterable[Trend]) -> Trend:
    steps = ([rate for rate in step if rate is not None] for step in zip(*trends, strict=True))
    return [sum(rates) if rates else None for rates in steps]


def child_towards(top: str, path: str) -> str:
    """The child of `top` whose subtree holds the path. For the top itself, the top."""
    return top if path == top else paths.join(top, paths.first_name(paths.relative(path, top)))
