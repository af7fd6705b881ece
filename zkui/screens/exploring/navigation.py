"""Moves around the tree and its panels: opening, closing, sorting and filtering."""

from zkui.live.listing import WIDE, Order
from zkui.screens.browser_base import BrowserBase
from zkui.znodes import paths


def sort(browser: BrowserBase) -> None:
    """Put the children in view in the next order."""
    path = browser.branch_in_view
    arrangement = browser.live.children.arrangement(path)
    orders = list(Order)
    order = orders[(orders.index(arrangement.order) + 1) % len(orders)]
    if order.needs_stats and len(browser.tree_view.rows.listings.get(path, ())) > WIDE:
        browser.show_notice(f"Other orders read every child. Filter down to {WIDE:,} to use them.")
        order = Order.NAME
    browser.live.arrange(path, arrangement._replace(order=order))


def open_node(browser: BrowserBase) -> None:
    if browser.selected not in browser.live.expanded:
        browser.live.expand(browser.selected)
    elif browser.tree_view.rows.listings.get(browser.selected):
        browser.tree_view.action_step(1)


def close_node(browser: BrowserBase) -> None:
    path = browser.selected
    if path != paths.ROOT and path == browser.branch_in_view:
        browser.live.collapse(path)
    else:
        browser.tree_view.select(paths.parent(path))


def toggle_node(browser: BrowserBase) -> None:
    live, path = browser.live, browser.selected
    (live.collapse if path in live.expanded else live.expand)(path)


def step_through_jumps(browser: BrowserBase, *, forward: bool) -> None:
    if path := browser.jumps.step(browser.destination or browser.selected, forward=forward):
        browser.jump(path, remember=False)


def clear_filter(browser: BrowserBase) -> None:
    """Clear the filter if the focus is on it or on the tree, and return to the tree."""
    if browser.filter_bar.has_focus:
        browser.filter_bar.narrow(browser.filter_bar.branch, "")
    elif browser.tree_view.has_focus:
        browser.filter_bar.narrow(browser.branch_in_view, "")
    browser.set_focus(browser.tree_view)
