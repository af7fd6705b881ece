"""A report that is read again and again, for as long as it is on the screen."""

import asyncio
import contextlib
import inspect
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.reports.report import Report, Row
from zkui.screens.background import off_thread
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.lines import FixedLines
from zkui.widgets.styled_view import StyledView
from zkui.widgets.table_view import TableView
from zkui.znodes.printable import printable, printable_lines

if TYPE_CHECKING:
    from zkui.screens.browser import Browser

_COLOURS = {"good": "$text-success", "bad": "$text-error", "notice": "$text-warning"}


class RowKey(NamedTuple):
    key: str
    label: str
    act: Callable[[Row | None], object]
    """Gets the selected row, and may be async."""
    writes: bool = False


class ReportScreen(Dialog[str]):
    """Dismisses with the path of a row, to jump there."""

    BINDINGS: ClassVar[list[BindingType]] = [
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
        browser: "Browser",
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
        profile = browser.client.profile
        super().__init__(classes="-protected" * profile.protected)
        self._title = printable(f"{title} · {profile.name}")
        self._read, self._seconds, self._rest_factor = read, seconds, rest_factor
        self._keys = [key for key in keys if not (key.writes and profile.read_only)]
        self._job, self._wanted = Job(), asyncio.Event()
        self._headline, self._notes = Static("Reading…", id="headline"), Static(id="notes")
        self._heading, self._table, self._details = FixedLines("heading"), TableView(), StyledView()
        self._heading.can_focus = False
        self._shown_details: object = None
        for position, key in enumerate(self._keys):
            self._bindings.bind(key.key, f"act({position})", priority=True)

    def compose(self) -> ComposeResult:
        keys = [f"{key.key} {key.label}" for key in self._keys]
        with self.frame(self._title, " · ".join([*keys, "r refresh", "esc close"])):
            yield from (self._headline, self._heading, self._table, self._details, self._notes)

    def on_mount(self) -> None:
        self._details.display = self._notes.display = False
        self.set_focus(self._table)
        self._keep_reading()

    def on_unmount(self) -> None:
        self._job.cancel()

    def on_screen_resume(self) -> None:
        # A dialog above it may have changed what it shows.
        if self._seconds is not None and self._table.line_count:
            self.action_read_now()

    def action_read_now(self) -> None:
        self._wanted.set()

    async def action_act(self, position: int) -> None:
        if inspect.isawaitable(outcome := self._keys[position].act(self._table.selected)):
            await outcome

    @work
    async def _keep_reading(self) -> None:
        while True:
            self._wanted.clear()
            began = time.monotonic()
            try:
                self._show(await off_thread(lambda: self._read(self._job)))
            except ZkuiError as error:
                self._headline.update(Content.styled(printable_lines(str(error)), _COLOURS["bad"]))
                self._table.mark_stale(True)
            cost = (time.monotonic() - began) * self._rest_factor
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(
                    self._wanted.wait(), self._seconds and max(self._seconds, cost)
                )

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
