"""Dialogs that ask for agreement. The user cannot agree to text that is hidden."""

from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Input, Static

from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.line_input import LineInput
from zkui.widgets.too_small import has_room, show_too_small
from zkui.znodes.printable import printable_lines

T = TypeVar("T")


class ScrollingText(VerticalScroll, can_focus=False):
    """Text that may be longer than the screen, and must then be scrolled to its end."""

    DEFAULT_CSS = """
    ScrollingText { height: auto; max-height: 100%; scrollbar-size-vertical: 1; }
    """


class Confirmation(Dialog[T]):
    BINDINGS = [
        Binding("down,pagedown", "scroll_text(1)"),
        Binding("up,pageup", "scroll_text(-1)"),
    ]
    DEFAULT_CSS = """
    Confirmation Toast { display: none; }
    Confirmation .answers { dock: bottom; height: 1; }
    Confirmation .answers Button { margin-right: 2; min-width: 8; }
    Confirmation .answers Input { width: 1fr; }
    """

    def on_mount(self) -> None:
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self.laid_out())

    def laid_out(self) -> None:
        message = "Too small to show the question. Enlarge the terminal, or press esc."
        show_too_small(self, "" if self.fits() else message)

    def accept(self, result: T) -> None:
        """Dismiss with the result, unless part of the question is cut off or still unread."""
        if not self.fits():
            self.app.bell()
        elif any(text.scroll_y < text.max_scroll_y for text in self.query(ScrollingText)):
            self.query_one(".frame").border_subtitle = "↓ read to the end first"
        else:
            self.dismiss(result)

    def fits(self) -> bool:
        """Whether each part has a line of its own at least, and none is cut off."""
        parts = [part for part in self.query_one(".frame").children if part.display]
        room = self.query_one(".frame").content_region
        return (
            self.outer_size == self.app.size
            and has_room(self.app)
            and all(part.size.height and room.contains_region(part.region) for part in parts)
            and sum(part.region.height for part in parts) <= room.height
        )

    def action_scroll_text(self, pages: int) -> None:
        for text in self.query(ScrollingText):
            step = pages * max(text.size.height - 1, 1)
            text.scroll_relative(y=step, animate=False, immediate=True)


class YesOrNo(Confirmation[bool]):
    """Dismisses with True if the user agrees. With a `word`, the user must type it."""

    AUTO_FOCUS = "Input, #no"
    BINDINGS = [Binding("y", "agree"), Binding("n", "dismiss(None)")]

    def __init__(self, word: str = "") -> None:
        super().__init__()
        self.word = word

    @property
    def answer_keys(self) -> str:
        return "enter confirm · esc cancel" if self.word else "y yes · n no"

    def answers(self, refusal: str = "No") -> Widget:
        agree = (
            LineInput(placeholder=f"Type {self.word} to confirm")
            if self.word
            else Button("Yes", "error", compact=True, action="screen.agree")
        )
        refuse = Button(refusal, id="no", compact=True, action="screen.dismiss(None)")
        return Horizontal(agree, refuse, classes="answers")

    def action_agree(self) -> None:
        if not self.word:
            self.accept(True)

    @on(Input.Submitted)
    def _check_word(self, event: Input.Submitted) -> None:
        if event.value.strip() == self.word:
            self.accept(True)
        else:
            event.input.value = ""


class Question(YesOrNo):
    DEFAULT_CSS = """
    Question > .frame { width: 64; padding: 1 2; border: round $warning; }
    Question.-roomy Static { padding-bottom: 1; }
    """

    def __init__(self, question: str, title: str = "Are you sure?") -> None:
        super().__init__()
        self._question, self._title = question, title

    def compose(self) -> ComposeResult:
        with self.frame(self._title, self.answer_keys):
            yield ScrollingText(Static(printable_lines(self._question), markup=False))
            yield self.answers()
