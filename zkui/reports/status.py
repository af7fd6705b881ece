"""The ensemble's health as a report."""

from collections.abc import Callable, Sequence

from zkui.ensemble.health import Health
from zkui.ensemble.server_stats import SERVING, ServerRole
from zkui.ensemble.verdict import Level, MemberHealth
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import units
from zkui.znodes.text_spans import Span

_STYLES = {Level.HEALTHY: "good", Level.DEGRADED: "notice", Level.NOT_SERVING: "bad"}
_FIGURES = ("lag", "ms", "queued", "conns", "znodes", "watches", "data", "req/s", "up")
_LIVE_ONLY = ("req/s", "up")
_COLUMNS = (
    Column("id", "muted", right_aligned=True),
    Column("member"),
    Column("role"),
    Column("version", "muted"),
    Column("zxid", "muted"),
    *(Column(heading, "number", right_aligned=True) for heading in _FIGURES),
)


def status_report(
    health: Health,
    without: Sequence[str] = _LIVE_ONLY,
    details: Callable[[MemberHealth], Sequence[Span]] = lambda _: (),
    rate: Callable[[MemberHealth], float | None] = lambda _: None,
) -> Report:
    """A row for each member. `without` names the columns to leave out."""
    verdict = health.verdict
    kept = [n for n, column in enumerate(_COLUMNS) if column.heading not in without]
    rows = []
    for position, member in enumerate(health.members):
        key, cells = member.endpoint or position, _cells(member, rate(member))
        rows.append(Row(key, [cells[n] for n in kept], None, details(member)))
    data = {
        "status": verdict.level.name.lower(),
        "verdict": " ".join(verdict.sentences),
        "quorum": verdict.quorum,
        "voters": verdict.voters,
        "survives": verdict.survives,
        "members": [_json(member) for member in health.members],
        "notes": health.notes,
    }
    headline = [(sentence, _STYLES[verdict.level]) for sentence in verdict.sentences]
    return Report([_COLUMNS[n] for n in kept], rows, data, headline, health.notes)


def _cells(member: MemberHealth, rate: float | None) -> list[str | Span]:
    stats, role = member.stats, member.role
    style_name = "good" if role in SERVING else "bad" if role is ServerRole.DOWN else "notice"
    counts = (stats.outstanding, stats.connections, stats.znodes, stats.watches)
    return [
        _formatted(member.id),
        _formatted(member.endpoint and str(member.endpoint)),
        (role.value, "accent" if role is ServerRole.LEADER else style_name),
        _formatted(stats.version),
        _formatted(stats.zxid, "#x"),
        _formatted(member.lag, ","),
        _formatted(stats.latency and stats.latency.avg, ".1f"),
        *(_formatted(number, ",") for number in counts),
        "-" if stats.data_size is None else units.size(stats.data_size),
        _formatted(rate, ",.0f"),
        "-" if stats.uptime_ms is None else units.span(stats.uptime_ms / 1000),
    ]


def _formatted(value: object, spec: str = "") -> str:
    return "-" if value is None else format(value, spec)


def _json(member: MemberHealth) -> dict[str, object]:
    stats = member.stats
    return {
        "id": member.id,
        "address": member.endpoint and str(member.endpoint),
        "aliases": list(map(str, member.aliases)),
        "in_profile": member.in_profile,
        "votes": member.votes,
        "role": stats.role.value,
        "version": stats.version,
        "zxid": None if stats.zxid is None else hex(stats.zxid),
        "lag": member.lag,
        "latency_ms": stats.latency and stats.latency._asdict(),
        "outstanding": stats.outstanding,
        "connections": stats.connections,
        "znodes": stats.znodes,
        "watches": stats.watches,
        "data_size": stats.data_size,
        "uptime_ms": stats.uptime_ms,
        "problem": member.problem,
    }
