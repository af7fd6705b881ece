"""A report that is read again and again, for as long as it is on the screen."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.reports.report import Report, Row
from zkui.screens.background import call, run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.lines import FixedLines
from zkui.widgets.styled_view import StyledView
from zkui.widgets.table_view import TableView
from zkui.widgets.textual_internals import bind_priority_key
from zkui.znodes.printable import printable, printable_lines

_COLOURS = {"good": "$text-success", "bad": "$text-error", "notice": "$text-warning"}


class RowKey(NamedTuple):
    """A key that one report adds, such as `d` to remove the selected quota."""

    key: str
    label: str
    act: Callable[[Row | None], object]
    """Gets the selected row, and may be async."""
    writes: bool = False


class ReportScreen(Dialog[str]):
    """Shows a report as a table. Dismisses with the path of a row, to jump there."""

    BINDINGS = [
        Binding("q", "dismiss(None)"),
        Binding("r", "read_now"),
    ]
    DEFAULT_CSS = """
    ReportScreen { background: $background; }
    ReportScreen > .frame { width: 100%; height: 100%; }
    ReportScreen.-protected > .frame { border: round $error; }
    ReportScreen #headline { max-height: 5; }
    ReportScreen #heading { height: 1; margin-top: 1; }
    ReportScreen TableView { height: 1fr; }
    ReportScreen > .frame StyledView, ReportScreen > .frame StyledView:focus {
        height: 35%; max-height: 14; border-top: solid $foreground 25%;
    }
    ReportScreen #notes { max-height: 3; color: $text-muted; }
    """

    def __init__(
        self,
        browser: BrowserBase,
        title: str,
        read: Callable[[Job], Report],
        keys: Sequence[RowKey] = (),
        *,
        seconds: float | None = 1,
        rest_factor: float = 4,
    ) -> None:
        """`read` runs on a thread: every `seconds`, or with None only on request.

        After a slow reading it rests `rest_factor` times as long, to spare the server.
        """
        super().__init__(classes="-protected" if browser.is_protected else "")
        self._title = printable(f"{title} · {browser.source.name}")
        self._read, self._seconds, self._rest_factor = read, seconds, rest_factor
        self._keys = [key for key in keys if browser.can_write or not key.writes]
        self._job, self._began = Job(), 0.0
        self._is_reading = self._read_again = False
        self._next_reading: Timer | None = None
        self._headline, self._notes = Static("Reading…", id="headline"), Static(id="notes")
        self._heading, self._table, self._details = FixedLines("heading"), TableView(), StyledView()
        self._heading.can_focus = False
        self._shown_details: object = None
        for position, key in enumerate(self._keys):
            bind_priority_key(self, key.key, f"act({position})")

    def compose(self) -> ComposeResult:
        keys = [f"{key.key} {key.label}" for key in self._keys]
        with self.frame(self._title, " · ".join([*keys, "r refresh", "esc close"])):
            yield from (self._headline, self._heading, self._table, self._details, self._notes)

    def on_mount(self) -> None:
        self._details.display = self._notes.display = False
        self.set_focus(self._table)
        self.action_read_now()

    def on_unmount(self) -> None:
        self._job.cancel()

    def on_screen_resume(self) -> None:
        # A dialog above it may have changed what it shows.
        if self._seconds is not None and self._table.line_count:
            self.action_read_now()

    def action_read_now(self) -> None:
        """Start a reading, or if one is running, have another follow it."""
        if self._next_reading:
            self._next_reading.stop()
        self._read_again = self._is_reading
        if not self._is_reading:
            self._is_reading, self._began = True, time.monotonic()
            run_in_background(self, lambda: self._read(self._job), self._ended, self._ended)

    async def action_act(self, position: int) -> None:
        await call(self._keys[position].act, self._table.selected)

    def _ended(self, outcome: Report | ZkuiError) -> None:
        self._is_reading = False
        if isinstance(outcome, ZkuiError):
            self._headline.update(Content.styled(printable_lines(str(outcome)), _COLOURS["bad"]))
            self._table.mark_stale(True)
        else:
            self._show(outcome)
        if self._read_again:
            self.action_read_now()
        elif self._seconds is not None:
            rest = max(self._seconds, (time.monotonic() - self._began) * self._rest_factor)
            self._next_reading = self.set_timer(rest, self.action_read_now)

    def _show(self, report: Report) -> None:
        lines = (
            Content.styled(printable(t), f"bold {_COLOURS.get(style, '')}")
            for t, style in report.headline
        )
        _update(self._headline, Content("\n").join(lines))
        _update(self._notes, Content("\n".join(map(printable, report.notes))))
        self._table.mark_stale(False)
        self._table.show(report.columns, report.rows)

    @on(TableView.Moved)
    def _follow_cursor(self) -> None:
        self._heading.show_lines([self._table.heading()] if self._table.line_count else [])
        row = self._table.selected
        details = [(printable(text), style) for text, style in row.details] if row else []
        if details != self._shown_details:
            self._shown_details = details
            self._details.display |= bool(details)
            self._details.show(details)

    @on(TableView.Chosen)
    def _jump(self) -> None:
        if (row := self._table.selected) and row.path:
            self.dismiss(row.path)


def _update(widget: Static, content: Content) -> None:
    if widget.content != content:
        widget.display = bool(content)
        widget.update(content)
