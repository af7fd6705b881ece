"""Zooms a panel to the whole screen, and keeps keys from acting on what that hides."""

from zkui.screens.browser_base import BrowserBase
from zkui.screens.keys import KeyAction
from zkui.widgets.lines import LinesView

_ON_THE_TREE = (
    *(KeyAction.OPEN, KeyAction.CLOSE, KeyAction.TOGGLE, KeyAction.SORT, KeyAction.CLEAR_FILTER),
    *(KeyAction.WATCH, KeyAction.WATCH_SUBTREE, KeyAction.SHOW_DELETED),
)
_ON_THE_DATA = (KeyAction.DATA_FORMAT, KeyAction.COPY_VALUE)
# These still run, or the text that is typed after `/` would be taken for keys.
_MOVING_THE_FOCUS = (KeyAction.FILTER, KeyAction.EVENTS)


def toggle(browser: BrowserBase) -> None:
    if browser.maximized:
        browser.return_to_tree()
    elif isinstance(browser.focused, LinesView):
        panel = browser.panels.data if browser.focused is browser.tree_view else browser.focused
        browser.set_focus(panel)
        browser.maximize(panel, container=False)


def make_way_for(browser: BrowserBase, action: KeyAction) -> bool:
    """End the zoom if it hides what the action works on. Returns whether the action may run."""
    if browser.maximized is None:
        return True
    is_hidden = action in _ON_THE_TREE or (
        action in _ON_THE_DATA and browser.maximized is not browser.panels.data
    )
    if is_hidden or action in _MOVING_THE_FOCUS:
        browser.return_to_tree()
    return not is_hidden
