"""`n`: create a node under the selected one."""

from typing import TYPE_CHECKING

from zkui.screens.editing.new_node import NewNodeForm

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    await browser.app.push_screen(NewNodeForm(browser, browser.selected))
