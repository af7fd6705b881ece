"""`y`, `Y` and `i`: copy the selected node's path or value, or show its path whole."""

import base64
from typing import TYPE_CHECKING

from zkui.screens.exploring.whole_path import WholePath
from zkui.znodes.values import as_text

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def path(browser: "Browser") -> None:
    _copy(browser, browser.selected, "the path")


async def whole_path(browser: "Browser") -> None:
    shown = browser.selected
    await browser.ask(WholePath(shown), lambda _: _copy(browser, shown, "the path"))


async def value(browser: "Browser") -> None:
    reading = browser.panels.reading
    if not reading or not reading.data:
        browser.say("There is no value to copy.")
    elif (text := as_text(reading.data)) is not None:
        _copy(browser, text, "the value")
    else:
        _copy(browser, base64.b64encode(reading.data).decode(), "the value, as base64")


def _copy(browser: "Browser", text: str, what: str) -> None:
    browser.app.copy_to_clipboard(text)
    browser.say(f"Copied {what}.")
