"""The ensemble's health as a report."""

from collections.abc import Callable, Sequence

from zkui.ensemble.health import Health
from zkui.ensemble.server_stats import SERVING, ServerRole
from zkui.ensemble.verdict import Level, MemberHealth
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import units
from zkui.znodes.styled import Span

_STYLES = {Level.HEALTHY: "good", Level.DEGRADED: "notice", Level.NOT_SERVING: "bad"}
_FIGURES = ("lag", "ms", "queued", "conns", "znodes", "watches", "data")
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
    without: Sequence[str] = (),
    details: Callable[[MemberHealth], Sequence[Span]] = lambda _: (),
) -> Report:
    """`without` names columns for which there is no room."""
    verdict = health.verdict
    kept = [n for n, column in enumerate(_COLUMNS) if column.heading not in without]
    rows = []
    for member in health.members:
        cells = _cells(member)
        rows.append(
            Row(member.endpoint or member.id, [cells[n] for n in kept], None, details(member))
        )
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


def _cells(member: MemberHealth) -> list[str | Span]:
    vitals, role = member.vitals, member.role
    style_name = "good" if role in SERVING else "bad" if role is ServerRole.DOWN else "notice"
    counts = (vitals.outstanding, vitals.connections, vitals.znodes, vitals.watches)
    return [
        _spelt(member.id, ""),
        _spelt(member.endpoint and str(member.endpoint), ""),
        (role.value, "accent" if role is ServerRole.LEADER else style_name),
        _spelt(vitals.version, ""),
        _spelt(vitals.zxid, "#x"),
        _spelt(member.lag, ","),
        _spelt(vitals.latency and vitals.latency.avg, ".1f"),
        *(_spelt(number, ",") for number in counts),
        "-" if vitals.data_size is None else units.size(vitals.data_size),
    ]


def _spelt(value: object, style: str) -> str:
    return "-" if value is None else format(value, style)


def _json(member: MemberHealth) -> dict[str, object]:
    vitals = member.vitals
    return {
        "id": member.id,
        "address": member.endpoint and str(member.endpoint),
        "aliases": list(map(str, member.aliases)),
        "in_profile": member.in_profile,
        "votes": member.votes,
        "role": vitals.role.value,
        "version": vitals.version,
        "zxid": None if vitals.zxid is None else hex(vitals.zxid),
        "lag": member.lag,
        "latency_ms": vitals.latency and vitals.latency._asdict(),
        "outstanding": vitals.outstanding,
        "connections": vitals.connections,
        "znodes": vitals.znodes,
        "watches": vitals.watches,
        "data_size": vitals.data_size,
        "problem": member.problem,
    }
