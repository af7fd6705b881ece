"""`b` and `B`: add or remove the selected node's bookmark, or go to one."""

from typing import TYPE_CHECKING

from zkui.errors import ZkuiError
from zkui.live.bookmarks import bookmarks_of, toggle_bookmark
from zkui.screens.exploring.bookmarks import Bookmarks

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def toggle(browser: "Browser") -> None:
    name, path = browser.client.profile.name, browser.selected

    def write() -> None:
        added = toggle_bookmark(name, path)
        browser.say("Bookmarked. B lists the bookmarks." if added else "Bookmark removed.")

    await browser.attempt(write)


async def choose(browser: "Browser") -> None:
    try:
        marked = bookmarks_of(browser.client.profile.name)
    except ZkuiError as error:
        browser.say(str(error), failed=True)
        return
    if marked:
        await browser.ask(Bookmarks(browser, marked), browser.jump)
    else:
        browser.say("There are no bookmarks yet. b adds one.")
