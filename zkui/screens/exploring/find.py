"""Asks what to look for, and lists the matches as they come."""

import threading
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from zkui.connections.client import Client
from zkui.errors import ZkuiError
from zkui.job import Cancelled, Job
from zkui.screens.dialogs.dialog import Dialog
from zkui.trees.search import Findings, Pattern
from zkui.trees.walk import Detail, walk
from zkui.widgets.hit_list import HitList
from zkui.widgets.lines import FixedLines, shorten
from zkui.widgets.ordered_input import OrderedInput
from zkui.widgets.value_view import ValueView
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.styled import Line

_REDRAW_SECONDS = 0.1


class Search:
    """It runs on a thread of its own, and so goes on after a jump to an early match."""

    def __init__(
        self, client: Client, top: str, text: str, is_regex: bool, charsets: set[str]
    ) -> None:
        pattern = Pattern(text, is_regex=is_regex, any_case=True, charsets=charsets)
        self.top, self.text, self.is_regex = top, text, is_regex
        self.job, self.findings = Job(watched=True), Findings()
        self.error: Exception | None = None
        self.running = True
        self.cursor = 0
        threading.Thread(target=self._run, args=(client, pattern), daemon=True).start()

    def _run(self, client: Client, pattern: Pattern) -> None:
        try:
            self.findings.gather(walk(client, self.top, Detail.DATA, self.job), pattern)
        except Exception as error:  # noqa: BLE001 - shown, or raised again, by the screen
            self.error = error
        self.running = False


class Find(Dialog[str]):
    """Dismisses with the path of a match."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter"),
        Binding("escape,ctrl+c", "stop_or_close"),
        Binding("ctrl+r", "switch_syntax"),
        Binding("ctrl+g", "search"),
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
    ]
    DEFAULT_CSS = """
    Find > .frame { width: 100%; max-width: 160; height: 100%; }
    Find Horizontal { height: 1; }
    Find Input { width: 1fr; }
    Find #syntax { width: 7; text-align: right; color: $text-accent; }
    Find > .frame HitList {
        height: 1fr; border-top: solid $foreground 25%; border-bottom: solid $foreground 25%;
    }
    Find FixedLines { height: 1; }
    Find ValueView { height: 2; display: none; }
    """

    def __init__(self, client: Client, top: str, last: Search | None, charsets: set[str]) -> None:
        super().__init__()
        self._client, self._top, self.search = client, top, last
        self._charsets = charsets
        self._is_regex = bool(last and last.is_regex)
        self._input = OrderedInput(last.text if last else "", "Part of a name or a value")
        self._syntax = Static(id="syntax")
        self._hits, self._status, self._problem = HitList(), FixedLines(), ValueView()
        self._status.can_focus = self._problem.can_focus = False
        self._frame = self.frame(f"Find under {shorten(printable(top), 60, 40)}", "")
        self._refusal = ""

    def compose(self) -> ComposeResult:
        with self._frame:
            yield Horizontal(self._input, self._syntax)
            yield from (self._hits, self._problem, self._status)

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self._input.select_all()
        self._hits.cursor = self.search.cursor if self.search else 0
        self._redraw()
        self.set_interval(_REDRAW_SECONDS, self._redraw)

    @property
    def _can_jump(self) -> bool:
        """Not while the text asks for something other than what is listed."""
        search, asked = self.search, (self._input.value, self._is_regex)
        return bool(search and (search.text, search.is_regex) == asked and self._hits.selected)

    def _redraw(self) -> None:
        search, problem = self.search, self._refusal
        running = bool(search and search.running)
        if search:
            if search.error and not isinstance(search.error, ZkuiError):
                raise search.error
            if search.error and not isinstance(search.error, Cancelled):
                problem = problem or str(search.error)
            self._status.show_lines([self._progress(search)])
            self._hits.show(search.findings.hits)
        else:
            self._status.show_lines([[("Names and values are searched in any case.", "muted")]])
        self._problem.display = bool(problem)
        self._problem.show_note(printable(problem), "bad")
        keys = " · ".join(
            [
                *(["enter jump", "^g search again"] if self._can_jump else ["enter search"]),
                "^r text" if self._is_regex else "^r regex",
                "esc stop" if running else "esc close",
            ]
        )
        if keys != self._frame.border_subtitle:
            self._frame.border_subtitle = keys
            self._syntax.update("regex" if self._is_regex else "text")

    def _progress(self, search: Search) -> Line:
        found, total = search.findings, search.job.total
        nodes = units.count(found.searched, "node")
        if (search.running or search.error) and total and total > found.searched:
            nodes = f"{found.searched:,} of {total:,} nodes"
        state = "Searching: " if search.running else "Stopped: " if search.error else ""
        cut = not search.running and found.matches > len(found.hits)
        return [
            (state, "accent" if search.running else "notice"),
            (units.count(found.matches, "match", "matches"), "strong"),
            (f" in {nodes}", "plain"),
            (f" · {found.unreadable:,} unreadable" * bool(found.unreadable), "bad"),
            (f" · first {len(found.hits):,} listed" * cut, "notice"),
            (f" · under {printable(search.top)}" * (search.top != self._top), "muted"),
        ]

    def action_enter(self) -> None:
        if self._can_jump:
            self._jump()
        else:
            self.action_search()

    def action_search(self) -> None:
        if not self._input.value:
            return
        try:
            search = Search(
                self._client, self._top, self._input.value, self._is_regex, self._charsets
            )
        except ZkuiError as error:
            self._refusal = str(error)
        else:
            if self.search:
                self.search.job.cancel()
            self.search, self._refusal = search, ""
            self._hits.move_to(0)
        self._redraw()

    @on(HitList.Chosen)
    def _jump(self) -> None:
        if hit := self._hits.selected:
            self._leave(hit.path)

    def _leave(self, path: str | None) -> None:
        if self.search:
            self.search.cursor = self._hits.cursor
        self.dismiss(path)

    def action_stop_or_close(self) -> None:
        if self.search and self.search.running and not self.search.job.is_cancelled:
            self.search.job.cancel()
        else:
            self._leave(None)

    def action_switch_syntax(self) -> None:
        self._is_regex, self._refusal = not self._is_regex, ""
        self._redraw()

    def action_step(self, lines: int) -> None:
        self._hits.action_step(lines)

    def action_page(self, pages: int) -> None:
        self._hits.action_page(pages)
