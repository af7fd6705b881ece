"""Searches the names and values under a node, and lists the matches as they arrive."""

from weakref import WeakKeyDictionary

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from zkui.errors import ZkuiError
from zkui.job import Cancelled, Job
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.sources.source import Source
from zkui.trees.search import Findings, Pattern
from zkui.trees.walk import Detail, walk
from zkui.widgets.hit_list import HitList
from zkui.widgets.line_input import LineInput
from zkui.widgets.lines import FixedLines, shorten
from zkui.widgets.value_view import ValueView
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_REDRAW_SECONDS = 0.1


class Search:
    """One search and its matches. It goes on running after a jump has closed the dialog."""

    def __init__(self, browser: BrowserBase, top: str, text: str, is_regex: bool) -> None:
        charsets = browser.panels.named_charsets
        pattern = Pattern(text, is_regex=is_regex, any_case=True, charsets=charsets)
        self.top, self.text, self.is_regex = top, text, is_regex
        self.job, self.findings = Job(watched=True), Findings()
        self.error: ZkuiError | None = None
        self.running = True
        self.cursor = 0
        run_in_background(
            browser,
            lambda: self.findings.gather(walk(browser.source, top, Detail.DATA, self.job), pattern),
            lambda _: self._ended(None),
            self._ended,
        )

    def _ended(self, error: ZkuiError | None) -> None:
        self.error, self.running = error, False


class Find(Dialog[str]):
    """Asks what to search for, and dismisses with the path of a match."""

    BINDINGS = [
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

    def __init__(self, browser: BrowserBase, last: Search | None) -> None:
        super().__init__()
        self._browser, self._top, self.search = browser, browser.selected, last
        self._is_regex = bool(last and last.is_regex)
        self._input = LineInput(last.text if last else "", "Part of a name or a value")
        self._syntax = Static(id="syntax")
        self._hits, self._status, self._problem = HitList(), FixedLines(), ValueView()
        self._status.can_focus = self._problem.can_focus = False
        self._frame = self.frame(f"Find under {shorten(printable(self._top), 60, 40)}", "")
        self._pattern_error = ""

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
        """Whether a match is selected, and the list is still that of the text in the input."""
        search, asked = self.search, (self._input.value, self._is_regex)
        return bool(search and (search.text, search.is_regex) == asked and self._hits.selected)

    def _redraw(self) -> None:
        search, problem = self.search, self._pattern_error
        running = bool(search and search.running)
        if search:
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
            (f" · {found.unreadable:,} unreadable" if found.unreadable else "", "bad"),
            (f" · first {len(found.hits):,} listed" if cut else "", "notice"),
            (f" · under {printable(search.top)}" if search.top != self._top else "", "muted"),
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
            search = Search(self._browser, self._top, self._input.value, self._is_regex)
        except ZkuiError as error:
            self._pattern_error = str(error)
        else:
            if self.search:
                self.search.job.cancel()
            self.search, self._pattern_error = search, ""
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
        self._is_regex, self._pattern_error = not self._is_regex, ""
        self._redraw()

    def action_step(self, lines: int) -> None:
        self._hits.action_step(lines)

    def action_page(self, pages: int) -> None:
        self._hits.action_page(pages)


_last: WeakKeyDictionary[BrowserBase, tuple[Source, Search]] = WeakKeyDictionary()


async def find(browser: BrowserBase) -> None:
    """Open the search dialog, with the last search's results."""
    source, search = _last.get(browser, (None, None))
    # What was found at another moment may not be there now.
    dialog = Find(browser, search if source is browser.source else None)

    def closed(path: str | None) -> None:
        if dialog.search:
            _last[browser] = browser.source, dialog.search
        if path:
            browser.jump(path)

    await browser.app.push_screen(dialog, closed)
