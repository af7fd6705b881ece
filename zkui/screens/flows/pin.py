"""`w` and `W`: pin or unpin a watch on the selected node, or on its subtree."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def node(browser: "Browser") -> None:
    live, path = browser.live, browser.selected
    if path in live.pinned_subtrees:
        toggle_subtree(browser, path)
    else:
        live.pin_node(path, path not in live.pinned_nodes)


async def subtree(browser: "Browser") -> None:
    toggle_subtree(browser, browser.selected)


def toggle_subtree(browser: "Browser", path: str) -> None:
    live = browser.live
    browser.run_worker(
        browser.attempt(lambda: live.pin_subtree(path, path not in live.pinned_subtrees))
    )
