"""The keys, and the marks in the tree."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from zkui.connections.profile import Profile
from zkui.screens import keys
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.lines import FixedLines
from zkui.widgets.tree_view import LEGEND
from zkui.znodes.styled import Line


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "dismiss(None)")]
    DEFAULT_CSS = "Help FixedLines { height: 1fr; }"

    def __init__(self, profile: Profile) -> None:
        super().__init__()
        self._profile = profile

    def compose(self) -> ComposeResult:
        with self.frame("Help", "↑↓ scroll · esc close"):
            yield FixedLines()

    def on_mount(self) -> None:
        sections = {
            title: [((key.shown, "accent"), key.help) for key in keys.offered(group, self._profile)]
            for title, group in keys.GROUPS.items()
        }
        sections["Everywhere"] = [((shown, "accent"), text) for shown, text in keys.BUILT_IN]
        sections["Marks"] = list(LEGEND)
        lines: list[Line] = []
        for title, entries in sections.items():
            lines.append([(title, "strong")])
            lines += ([(f"  {sign:10}", style), (text, "plain")] for (sign, style), text in entries)
        self.query_one(FixedLines).show_lines(lines)
