"""Adds and removes bookmarks, and lists them to jump to one."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from zkui.errors import ZkuiError
from zkui.live.bookmarks import bookmarks_of, remove_bookmark, toggle_bookmark
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.choices import Choices


class Bookmarks(Dialog[str]):
    BINDINGS = [Binding("x,delete", "remove")]
    DEFAULT_CSS = "Bookmarks Choices { height: 1fr; max-height: 12; }"

    def __init__(self, browser: BrowserBase, marked: Sequence[str]) -> None:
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
        def removed(_: object) -> None:
            self._marked = [other for other in self._marked if other != path]
            self._show()

        if path := self._choices.picked:
            name = self._browser.place_name
            await self._browser.attempt(lambda: remove_bookmark(name, path), removed).wait()


async def bookmark(browser: BrowserBase) -> None:
    name, path = browser.place_name, browser.selected

    def report(added: bool) -> None:
        browser.show_notice("Bookmarked. B lists the bookmarks." if added else "Bookmark removed.")

    await browser.attempt(lambda: toggle_bookmark(name, path), report).wait()


async def show_bookmarks(browser: BrowserBase) -> None:
    try:
        marked = bookmarks_of(browser.place_name)
    except ZkuiError as error:
        browser.show_error(error)
        return
    if marked:
        await browser.ask(Bookmarks(browser, marked), browser.jump)
    else:
        browser.show_notice("There are no bookmarks yet. b adds one.")
