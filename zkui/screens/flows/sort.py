"""`s`: put the children in view in the next order."""

from typing import TYPE_CHECKING

from zkui.live.listing import WIDE, Order

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    path = browser.branch_in_view
    arrangement = browser.live.branches.arrangement(path)
    orders = list(Order)
    order = orders[(orders.index(arrangement.order) + 1) % len(orders)]
    if order.needs_stats and len(browser.tree_view.rows.listings.get(path, ())) > WIDE:
        browser.say(f"Other orders read every child. Filter down to {WIDE:,} to use them.")
        order = Order.NAME
    browser.live.arrange(path, arrangement._replace(order=order))
