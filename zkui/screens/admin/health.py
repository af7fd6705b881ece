"""The ensemble's health, kept current."""

import time

from zkui.connections.profile import Endpoint
from zkui.ensemble.health import Monitor
from zkui.ensemble.verdict import MemberHealth
from zkui.job import Job
from zkui.reports.report import Report, Row
from zkui.reports.status import status_report
from zkui.reports.trends import Trends
from zkui.screens.admin.four_letter import ask_for_word
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.browser_base import BrowserBase
from zkui.znodes.text_spans import Span

_WIDE = 120
_IN_DETAILS = ("version", "zxid")


async def show_health(browser: BrowserBase) -> None:
    client, app, trends = browser.client, browser.app, Trends()
    monitor = Monitor(client.profile, client.credentials)
    members = list(client.profile.hosts)

    def read(_: Job) -> Report:
        health = monitor.read(client)
        trends.record(health.members, time.monotonic())
        members[:] = [member.endpoint for member in health.members if member.endpoint]
        without = _IN_DETAILS if app.size.width < _WIDE else ()
        return status_report(health, without, lambda m: [_summary(m), *trends.lines(m)])

    async def run_word(row: Row | None) -> None:
        selected = row.key if row and isinstance(row.key, Endpoint) else None
        await ask_for_word(browser, monitor.queries, selected, list(members))

    keys = [RowKey("w", "run a four-letter word", run_word)]
    # No rest after a slow reading: it waited for a dead member, and cost the others nothing.
    await browser.ask(ReportScreen(browser, "Ensemble", read, keys, rest_factor=0), browser.jump)


def _summary(member: MemberHealth) -> Span:
    stats = member.stats
    if member.problem:
        return member.problem, "bad"
    parts = [
        str(member.endpoint or f"member {member.id}"),
        stats.version,
        stats.zxid is not None and f"zxid {stats.zxid:#x}",
        stats.latency and f"slowest {stats.latency.max:,.0f} ms",
        *(f"also {alias}" for alias in member.aliases),
    ]
    return " · ".join(part for part in parts if isinstance(part, str)), "strong"
