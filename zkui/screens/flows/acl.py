"""`a`: edit the selected node's ACL."""

from typing import TYPE_CHECKING

from zkui.screens.editing.acl_editor import AclEditor
from zkui.screens.flows.opening import open_with

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    path = browser.selected
    await open_with(
        browser, lambda: browser.client.get_acl(path), lambda got: AclEditor(browser, path, *got)
    )
