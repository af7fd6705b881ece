"""Copies the selected node's path or value, and shows a long path in full."""

import base64

from textual.app import ComposeResult
from textual.binding import Binding

from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.value_view import ValueView
from zkui.znodes.percent_encoding import readable_path
from zkui.znodes.printable import printable
from zkui.znodes.values import Presented, as_text


class WholePath(Dialog[bool]):
    """Shows a path in full. Dismisses with True to have it copied."""

    BINDINGS = [
        Binding("y", "dismiss(True)"),
        Binding("i,q,enter", "dismiss(None)"),
    ]
    DEFAULT_CSS = "WholePath ValueView { height: 1fr; max-height: 12; }"

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def compose(self) -> ComposeResult:
        with self.frame("Path", "y copy · esc close"):
            yield ValueView()

    def on_mount(self) -> None:
        lines = [readable_path(self._path)]
        if lines != [self._path]:
            lines += ["", "As stored, and as copied:", self._path]
        self.query_one(ValueView).show(Presented("", list(map(printable, lines))))


async def copy_path(browser: BrowserBase) -> None:
    _copy(browser, browser.selected, "the path")


async def show_path(browser: BrowserBase) -> None:
    shown = browser.selected
    await browser.ask(WholePath(shown), lambda _: _copy(browser, shown, "the path"))


async def copy_value(browser: BrowserBase) -> None:
    reading = browser.panels.reading
    if not reading or not reading.data:
        browser.show_notice("There is no value to copy.")
    elif (text := as_text(reading.data)) is not None:
        _copy(browser, text, "the value")
    else:
        _copy(browser, base64.b64encode(reading.data).decode(), "the value, as base64")


def _copy(browser: BrowserBase, text: str, what: str) -> None:
    browser.app.copy_to_clipboard(text)
    browser.show_notice(f"Copied {what}.")
