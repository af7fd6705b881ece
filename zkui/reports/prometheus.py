"""The ensemble's health in Prometheus's text exposition format."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from zkui.ensemble.health import Health
from zkui.ensemble.server_stats import SERVING, ServerRole
from zkui.ensemble.verdict import MemberHealth
from zkui.znodes.printable import printable

_Sample = tuple[Mapping[str, str], float | None]


def _seconds(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else round(milliseconds / 1000, 9)


_OF_A_MEMBER: Sequence[tuple[str, str, Callable[[MemberHealth], float | None]]] = (
    ("serving", "1 if the member serves clients.", lambda m: int(m.role in SERVING)),
    ("leader", "1 if the member leads.", lambda m: int(m.role is ServerRole.LEADER)),
    (
        "epoch",
        "The epoch of its last transaction. Each election adds one.",
        lambda m: m.stats.epoch,
    ),
    ("lag_transactions", "Transactions behind the leader.", lambda m: m.lag),
    (
        "average_latency_seconds",
        "Average latency since it began to serve.",
        lambda m: _seconds(m.stats.latency.avg if m.stats.latency else None),
    ),
    (
        "max_latency_seconds",
        "Highest latency since it began to serve.",
        lambda m: _seconds(m.stats.latency.max if m.stats.latency else None),
    ),
    ("requests_total", "Packets received since it began to serve.", lambda m: m.stats.received),
    ("outstanding_requests", "Queued requests.", lambda m: m.stats.outstanding),
    ("connections", "Open client connections.", lambda m: m.stats.connections),
    ("znodes", "Nodes in the tree.", lambda m: m.stats.znodes),
    ("watches", "Watches held.", lambda m: m.stats.watches),
    ("data_bytes", "Approximate size of the data.", lambda m: m.stats.data_size),
    ("uptime_seconds", "Time since it began to serve.", lambda m: _seconds(m.stats.uptime_ms)),
)


def exposition(ensemble: str, health: Health) -> Iterator[str]:
    """The lines of the metrics. A figure that is not known has no sample."""
    verdict, labels = health.verdict, {"ensemble": ensemble}
    for name, meaning, value in (
        ("status", "0 if healthy, 1 if degraded, 2 if not serving.", int(verdict.level)),
        ("quorum", "1 if a quorum is confirmed.", int(verdict.quorum)),
        ("voters", "Members that vote.", verdict.voters),
        ("survivable_failures", "How many more voters can fail, at least.", verdict.survives),
    ):
        yield from _family(name, meaning, [(labels, value)])

    # A member's id, role and version come and go with its health, so they label no other series.
    members = [(labels | {"member": str(m.endpoint)}, m) for m in health.members if m.endpoint]
    facts = [(own | _facts(member), 1) for own, member in members]
    yield from _family("member_info", "The member's id, role and version.", facts)
    for name, meaning, figure in _OF_A_MEMBER:
        yield from _family(f"member_{name}", meaning, [(own, figure(m)) for own, m in members])


def _facts(member: MemberHealth) -> dict[str, str]:
    facts = {"id": member.id, "role": member.role, "version": member.stats.version}
    return {name: str(value) for name, value in facts.items() if value is not None}


def _family(name: str, meaning: str, samples: Sequence[_Sample]) -> Iterator[str]:
    if known := [(labels, value) for labels, value in samples if value is not None]:
        yield f"# HELP zkui_{name} {meaning}"
        yield f"# TYPE zkui_{name} {'counter' if name.endswith('_total') else 'gauge'}"
    for labels, value in known:
        pairs = ",".join(f'{label}="{_escaped(text)}"' for label, text in labels.items())
        yield f"zkui_{name}{{{pairs}}} {value}"


def _escaped(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace('"', '\\"')
