"""`e`: edit the selected node's value."""

from typing import TYPE_CHECKING

from zkui.screens.editing.value_editor import ValueEditor
from zkui.screens.flows.opening import open_with
from zkui.znodes.editing import Editable
from zkui.znodes.node import Node

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path, charset = browser.client, browser.selected, browser.panels.charset

    def read() -> tuple[Node, Editable]:
        data, stat = client.get(path)
        # The ACL is for creating the node again, should it be deleted meanwhile.
        return Node(path, data, client.get_acl(path)[0], stat=stat), Editable(data, charset)

    await open_with(browser, read, lambda found: ValueEditor(browser, *found))
