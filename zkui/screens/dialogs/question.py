"""A question to answer with yes or no."""

from textual.app import ComposeResult
from textual.widgets import Static

from zkui.screens.dialogs.confirmation import ScrollingText, YesOrNo
from zkui.znodes.printable import printable_lines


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
