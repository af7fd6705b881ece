"""Asks for a password."""

from textual.app import ComposeResult
from textual.widgets import Input, Static

from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.line_input import LineInput
from zkui.znodes.printable import printable


class PasswordPrompt(Dialog[str]):
    DEFAULT_CSS = """
    PasswordPrompt > .frame { width: 60; padding: 1 2; }
    PasswordPrompt Static { margin-bottom: 1; }
    """

    def __init__(self, prompt: str) -> None:
        super().__init__()
        self._prompt = prompt

    def compose(self) -> ComposeResult:
        with self.frame("", "enter connect · esc cancel"):
            yield Static(printable(self._prompt), markup=False)
            yield LineInput(password=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value:
            self.dismiss(event.value)
