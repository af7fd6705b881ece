"""Dialogs that hold the user's work: they stay open when a write fails, and ask before leaving."""

from collections.abc import Callable
from typing import TypeVar

from textual.binding import Binding

from zkui.errors import ZkuiError
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.confirmation import Question
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.form_parts import FormMessage
from zkui.writes.outcome import Declined

T = TypeVar("T")


class EditDialog(Dialog[T]):
    BINDINGS = [
        Binding("escape", "after_typed_keys('leave')", priority=True),
        Binding("ctrl+s", "after_typed_keys('submit')", priority=True),
    ]
    DEFAULT_CSS = "EditDialog FormMessage { max-height: 4; }"

    def __init__(self, browser: BrowserBase) -> None:
        super().__init__()
        self.browser = browser
        self.message = FormMessage()

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose work. The app checks this before it quits."""
        return False

    @property
    def text_to_keep(self) -> bytes | None:
        """The unsaved work, which goes to a file if a crash or a signal ends zkui."""
        return None

    def show_message(self, text: str, *, problem: bool = False) -> None:
        self.message.show(text, problem=problem)

    def failed(self, error: ZkuiError) -> object:
        self.show_message(str(error), problem=not isinstance(error, Declined))
        return None

    def finish(self, result: T | None = None) -> None:
        self.dismiss(result)

    async def confirm(self, question: str, then: Callable[[], object]) -> None:
        await self.browser.ask(Question(question), lambda _: then())

    async def run_if_on_top(self, action: str) -> None:
        try:
            await super().run_if_on_top(action)
        except ZkuiError as error:
            self.failed(error)

    async def action_leave(self) -> None:
        if self.unsaved:
            await self.confirm("Your changes are not saved. Discard them?", self.finish)
        else:
            self.finish()
