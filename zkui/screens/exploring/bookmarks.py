"""The bookmarks, to go to one or remove it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from zkui.live.bookmarks import remove_bookmark
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.choices import Choices

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


class Bookmarks(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("x,delete", "remove")]
    DEFAULT_CSS = "Bookmarks Choices { height: 1fr; max-height: 12; }"

    def __init__(self, browser: "Browser", marked: Sequence[str]) -> None:
        super().__init__()
        self._browser, self._marked, self._choices = browser, list(marked), Choices()
        self._choices.can_focus = True

    def compose(self) -> ComposeResult:
        with self.frame("Bookmarks", "enter go · x remove · esc close"):
            yield self._choices

    def on_mount(self) -> None:
        self._show()
        self.set_focus(self._choices)

    def _show(self) -> None:
        self._choices.show(self._marked)
        self._choices.move_to(0)

    @on(Choices.Chosen)
    def _go(self) -> None:
        self.dismiss(self._choices.picked)

    async def action_remove(self) -> None:
        path, name = self._choices.picked, self._browser.client.profile.name
        if path and await self._browser.attempt(lambda: remove_bookmark(name, path)):
            self._marked.remove(path)
            self._show()
