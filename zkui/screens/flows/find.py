"""`f`: search the names and values under the selected node."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from zkui.screens.exploring.find import Find, Search

if TYPE_CHECKING:
    from zkui.screens.browser import Browser

_last: "WeakKeyDictionary[Browser, Search]" = WeakKeyDictionary()


async def start(browser: "Browser") -> None:
    dialog = Find(
        browser.client, browser.selected, _last.get(browser), browser.panels.named_charsets
    )

    def closed(path: str | None) -> None:
        if dialog.search:
            _last[browser] = dialog.search
        if path:
            browser.jump(path)

    await browser.app.push_screen(dialog, closed)
