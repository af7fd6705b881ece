"""The report of quotas, with how much of each is used."""

from zkui.connections.client import Client
from zkui.job import Job
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.trees import quotas
from zkui.znodes import units
from zkui.znodes.quota import UNLIMITED, Limit, Quota
from zkui.znodes.text_spans import Span

_NEARLY_FULL = 0.8
_COLUMNS = (
    Column("path"),
    *(
        Column(heading, right_aligned=True)
        for heading in ("nodes", "soft", "hard", "bytes", "soft", "hard", "used")
    ),
)
_NOTE = "Past a soft limit the server only logs. Hard ones need 3.7 and enforceQuota."


def report(client: Client, job: Job) -> Report:
    found, damaged = quotas.read_all(client, job)
    rows = [_row(quota) for quota in found]
    rows += [Row(path, [path, *"------", ("damaged", "bad")], path) for path in damaged]
    over = sum(bool(quota.exceeded()) for quota in found)
    total = units.count(len(rows), "quota") if rows else "No quotas are set."
    headline = (f"{total} · {over:,} exceeded", "bad") if over else (total, "plain")
    data = [quota._asdict() | {"exceeded": quota.exceeded()} for quota in found]
    return Report(_COLUMNS, rows, {"quotas": data, "damaged": damaged}, [headline], [_NOTE])


def _row(quota: Quota) -> Row:
    cells: list[str | Span] = [quota.path]
    shares = []
    for soft, hard in (Limit.COUNT, Limit.HARD_COUNT), (Limit.BYTES, Limit.HARD_BYTES):
        used, limits = quota.usage[soft], [quota.limits.get(k, UNLIMITED) for k in (soft, hard)]
        cells += [str(used), *((str(n) if n >= 0 else "-", "muted") for n in limits)]
        shares += [used / max(limit, 1) for limit in limits if limit >= 0]
    share = max(shares, default=0)
    style = "bad" if quota.exceeded() else "notice" if share >= _NEARLY_FULL else "good"
    return Row(quota.path, [*cells, (f"{share:.0%}", style) if shares else "-"], quota.path)
