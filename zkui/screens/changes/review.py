"""A plan as a diff to move through, with or without the question whether to apply it."""

import dataclasses
import itertools

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Static

from zkui.screens.background import run_in_background
from zkui.screens.dialogs.confirmation import ScrollingText, YesOrNo
from zkui.widgets.change_list import STYLES, ChangeList
from zkui.widgets.styled_view import StyledView
from zkui.writes import preview
from zkui.writes.plan import Change, Plan
from zkui.znodes.masking import MASK
from zkui.znodes.printable import printable, printable_lines
from zkui.znodes.text_spans import Span

_MOST_DIFF_LINES = 5_000
_ROWS_FOR_A_DIFF = 3


def diff_of(change: Change, plan: Plan) -> list[Span]:
    lines = itertools.islice(preview.lines(change, plan), _MOST_DIFF_LINES + 1)
    spans = [(text, STYLES[style]) for style, text in lines]
    if len(spans) > _MOST_DIFF_LINES:
        spans[-1] = ("… and more", "muted")
    return spans


class Review(YesOrNo):
    """Shows a plan. Dismisses with True only if it asked a question and the user agreed."""

    BINDINGS = [
        Binding("q", "dismiss(None)"),
        Binding("ctrl+r", "switch_masking", priority=True),
        Binding("down", "step(1)", priority=True),
        Binding("up", "step(-1)", priority=True),
    ]
    DEFAULT_CSS = """
    Review > .frame { width: 100%; max-width: 130; height: 100%; max-height: 44; }
    Review.-alarming > .frame { border: round $error; }
    Review #summary { text-style: bold; }
    Review #notes { color: $text-warning; max-height: 30vh; }
    Review ChangeList { height: 1fr; }
    Review > .frame StyledView, Review > .frame StyledView:focus {
        height: 1fr; border-top: solid $foreground 25%;
    }
    """

    def __init__(self, plan: Plan, summary: str, question: str = "", word: str = "") -> None:
        super().__init__(word)
        self.set_class(bool(word), "-alarming")
        self._plan, self._summary, self._question = plan, summary, question
        self._changes, self._diff = ChangeList(), StyledView()
        self._arrangement: tuple[int, bool, bool] | None = None

    def compose(self) -> ComposeResult:
        agree = "enter confirm · " if self.word else "y yes · " if self._question else ""
        keys = f"↑↓ changes · tab diff · {agree}esc {'cancel' if self._question else 'close'}"
        with self.frame(printable(self._plan.description), keys):
            yield Static(self._summary, id="summary", markup=False)
            if self._plan.notes:
                notes = "\n".join(map(printable, self._plan.notes))
                yield ScrollingText(Static(notes, markup=False), id="notes")
            yield self._changes
            yield self._diff
            if self._question:
                yield Static(printable_lines(self._question), id="question", markup=False)
                yield self.answers("Cancel")

    def on_mount(self) -> None:
        self._changes.show(self._plan)
        self._changes.styles.max_height = max(len(self._plan.changes), 1)
        self.set_focus(self.query_one(Input) if self.word else self._changes)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "agree":
            return bool(self._question)
        return action != "step" or not self._diff.has_focus

    def action_step(self, lines: int) -> None:
        self._changes.action_step(lines)
        self.action_scroll_text(lines)

    def action_switch_masking(self) -> None:
        masking = self._plan.masking._replace(enabled=not self._plan.masking.enabled)
        self._plan = dataclasses.replace(self._plan, masking=masking)
        self._show_diff()

    def laid_out(self) -> None:
        # Making room leads to another layout, and only that one tells whether the question fits.
        if not (self._question and self._make_room()):
            super().laid_out()

    def _make_room(self) -> bool:
        """Drop the diff, then the summary, then shrink the warnings, until the question has room.

        One row of the changes always stays. Returns whether anything had to change.
        """
        room = self.query_one(".frame").content_size

        def rows(selector: str) -> int:
            parts = self.query(selector)
            return sum(part.get_content_height(room, self.size, room.width) for part in parts)

        # The answers take a row, and so do the changes.
        spare = room.height - rows("#question") - 2
        most_notes = max(min(spare, self.size.height * 3 // 10), 1)
        spare -= min(rows("#notes Static"), most_notes) + rows("#summary")
        arrangement = most_notes, spare >= 0, spare >= _ROWS_FOR_A_DIFF
        if arrangement == self._arrangement:
            return False
        self._arrangement = arrangement
        _, self.query_one("#summary").display, self._diff.display = arrangement
        for notes in self.query("#notes"):
            notes.styles.max_height = most_notes
        self.refresh(layout=True)
        return True

    def fits(self) -> bool:
        return not self._question or super().fits()

    @on(ChangeList.Moved)
    def _show_diff(self) -> None:
        if change := self._changes.selected:
            plan = self._plan
            run_in_background(self, lambda: diff_of(change, plan), self._show_lines, group="diff")

    def _show_lines(self, lines: list[Span]) -> None:
        if self._plan.masking.enabled and any(MASK in text for text, _ in lines):
            lines.append(("ctrl+r shows the secrets", "muted"))
        self._diff.show(lines)
