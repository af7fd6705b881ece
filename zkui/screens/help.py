"""The help dialog: the keys, and the marks in the tree."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding

from zkui.screens import keys
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.lines import FixedLines
from zkui.widgets.timeline import TIMELINE_LEGEND
from zkui.widgets.tree_view import ABSENT_LEGEND, LEGEND
from zkui.znodes.text_spans import Line, Span


class Help(Dialog[None]):
    BINDINGS = [Binding("q,question_mark", "dismiss(None)")]
    DEFAULT_CSS = "Help FixedLines { height: 1fr; }"

    def __init__(self, offered: list[keys.Key], marks: Sequence[tuple[Span, str]]) -> None:
        super().__init__()
        self._offered, self._marks = offered, marks

    def compose(self) -> ComposeResult:
        with self.frame("Help", "↑↓ scroll · esc close"):
            yield FixedLines()

    def on_mount(self) -> None:
        sections: dict[str, list[tuple[Span, str]]] = {}
        for key in self._offered:
            sections.setdefault(key.section, []).append(((key.shown, "accent"), key.help))
        sections["Everywhere"] = [((shown, "accent"), text) for shown, text in keys.BUILT_IN]
        sections["Marks"] = list(self._marks)
        lines: list[Line] = []
        for title, entries in sections.items():
            lines.append([(title, "strong")])
            lines += ([(f"  {sign:10}", style), (text, "plain")] for (sign, style), text in entries)
        self.query_one(FixedLines).show_lines(lines)


async def show_help(browser: BrowserBase) -> None:
    marks = (*LEGEND, *ABSENT_LEGEND, *TIMELINE_LEGEND) if browser.past else LEGEND
    await browser.app.push_screen(Help(keys.offered(browser), marks))
