"""Pins and unpins a watch on the selected node, or on its subtree."""

from zkui.screens.browser_base import BrowserBase


def pin_node(browser: BrowserBase) -> None:
    live, path = browser.live, browser.selected
    if path in live.pinned_subtrees:
        toggle_subtree(browser, path)
    else:
        live.pin_node(path, path not in live.pinned_nodes)


def pin_subtree(browser: BrowserBase) -> None:
    toggle_subtree(browser, browser.selected)


def toggle_subtree(browser: BrowserBase, path: str) -> None:
    live = browser.live
    browser.attempt(lambda: live.pin_subtree(path, path not in live.pinned_subtrees))
