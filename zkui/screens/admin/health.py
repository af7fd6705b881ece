"""The ensemble's health, kept current, and the four-letter words that are run from there."""

import time
from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding

from zkui.connections.profile import Endpoint
from zkui.ensemble import four_letter_words as words
from zkui.ensemble.admin_queries import AdminQueries
from zkui.ensemble.health import Monitor
from zkui.ensemble.verdict import MemberHealth
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.reports.report import Report, Row
from zkui.reports.role_log import RoleLog
from zkui.reports.status import status_report
from zkui.reports.trends import Trends
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.confirmation import Question
from zkui.screens.dialogs.dialog import Dialog
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.widgets.styled_view import StyledView
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Span

_WIDE = 130
_IN_DETAILS = ("version", "zxid", "watches", "data")


class HealthScreen(ReportScreen):
    """The report of the members, with a log of their role changes below it."""

    DEFAULT_CSS = """
    HealthScreen > .frame TableView { height: 3fr; }
    HealthScreen > .frame #trends { height: 40%; max-height: 8; }
    HealthScreen > .frame #roles { height: 1fr; min-height: 2; max-height: 100%; }
    HealthScreen.-short > .frame #roles { display: none; }
    """

    def __init__(
        self,
        browser: BrowserBase,
        read: Callable[[Job], Report],
        keys: Sequence[RowKey],
        roles: RoleLog,
    ) -> None:
        # No rest after a slow reading: it waited for a dead member, and cost the others nothing.
        super().__init__(browser, "Ensemble", read, keys, rest_factor=0)
        self._roles, self._log_view = roles, StyledView()
        self._log_view.id, self._log_view.border_title = "roles", "Role changes"
        self._details.id = "trends"
        self._shown_log: Sequence[Span] = ()

    def on_mount(self) -> None:
        self.query_one(".frame").mount(self._log_view, before=self._notes)

    def _show(self, report: Report) -> None:
        super()._show(report)
        self._table.styles.max_height = len(report.rows)
        if self._roles.lines != self._shown_log:
            self._shown_log = self._roles.lines
            self._log_view.show([(printable(text), style) for text, style in self._shown_log])


async def show_health(browser: BrowserBase) -> None:
    client, app, trends, roles = browser.client, browser.app, Trends(), RoleLog(time.time())
    monitor = Monitor(client.profile, client.credentials)
    members = list(client.profile.hosts)

    def read(_: Job) -> Report:
        health = monitor.read(client)
        trends.record(health.members, time.monotonic())
        roles.record(health.members, time.time())
        members[:] = [member.endpoint for member in health.members if member.endpoint]
        without = _IN_DETAILS if app.size.width < _WIDE else ()
        return status_report(
            health, without, lambda m: [*_summary(m), *trends.lines(m)], trends.rate
        )

    async def run_word(row: Row | None) -> None:
        selected = row.key if row and isinstance(row.key, Endpoint) else None
        await ask_for_word(browser, monitor.queries, selected, list(members))

    keys = [RowKey("w", "run a four-letter word", run_word)]
    await browser.ask(HealthScreen(browser, read, keys, roles), browser.jump)


def _summary(member: MemberHealth) -> list[Span]:
    stats = member.stats
    if member.problem:
        return [(member.problem, "bad")]
    identity = [
        str(member.endpoint or "No address is known."),
        stats.version,
        stats.zxid is not None and f"zxid {stats.zxid:#x}",
        *(f"also {alias}" for alias in member.aliases),
    ]
    figures = [
        stats.latency and f"slowest {stats.latency.max:,.0f} ms",
        stats.watches is not None and units.count(stats.watches, "watch", "watches"),
        stats.data_size is not None and f"{units.size(stats.data_size)} of data",
    ]
    return [
        (" · ".join(part for part in parts if isinstance(part, str)), style)
        for parts, style in ((identity, "strong"), (figures, "plain"))
    ]


class Replies(Dialog[None]):
    BINDINGS = [Binding("q", "dismiss(None)")]
    DEFAULT_CSS = """
    Replies > .frame { width: 100%; height: 100%; }
    Replies StyledView { height: 1fr; }
    """

    def __init__(
        self, queries: AdminQueries, word: words.FourLetterWord, members: Sequence[Endpoint]
    ) -> None:
        """The word runs as soon as this is shown, so it must have been confirmed."""
        super().__init__()
        self._queries, self._word, self._members = queries, word, members
        self._view = StyledView()

    def compose(self) -> ComposeResult:
        with self.frame(str(self._word), "esc close"):
            yield self._view

    def on_mount(self) -> None:
        self._view.show([("Asking…", "muted")])
        self.set_focus(self._view)
        run_in_background(self, self._ask, self._view.show)

    def _ask(self) -> list[Span]:
        lines = []
        replies = words.run(self._queries, self._word, self._members, confirmed=True)
        for member, reply in replies.items():
            lines.append((printable(str(member)), "accent"))
            if isinstance(reply, ZkuiError):
                lines.append((printable(str(reply)), "bad"))
            else:
                lines += [(printable(line.expandtabs()), "plain") for line in words.lines_of(reply)]
        return lines


async def ask_for_word(
    browser: BrowserBase,
    queries: AdminQueries,
    selected: Endpoint | None,
    everyone: Sequence[Endpoint],
) -> None:
    def read(answers: Answers) -> tuple[Replies, str | None]:
        members = [selected] if selected and not answers.switches[0] else everyone
        word = words.parse(answers.texts[0])
        return Replies(queries, word, members), words.question(queries.profile, word, members)

    async def run(outcome: tuple[Replies, str | None]) -> None:
        replies, question = outcome
        if question:
            await browser.ask(Question(question), lambda _: browser.app.push_screen(replies))
        else:
            await browser.app.push_screen(replies)

    title = printable(f"Run a word on {selected or 'every member'}")
    switches = ["On every member"] if selected else []
    field = Field("Word", placeholder="mntr")
    await browser.ask(Form(title, [field], read, switches, " ".join(words.WORDS)), run)
