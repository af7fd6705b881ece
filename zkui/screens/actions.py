"""Finds the function behind each action of `keys.py`."""

from collections.abc import Callable
from typing import assert_never

from zkui.screens import themes
from zkui.screens.browser_base import BrowserBase
from zkui.screens.exploring import navigation, pins, zoom
from zkui.screens.keys import KeyAction

Handler = Callable[[BrowserBase], object]
"""An action's function, which may be async. It runs before the next key is routed, so it must
have pushed its first dialog when it returns, or text typed ahead would reach the browser as keys.
"""


def load(action: KeyAction) -> Handler:
    """An action's function. Dialogs are imported on first use, to keep the start quick."""
    handler: Handler
    match action:
        case KeyAction.EARLIER:
            return lambda browser: browser.travel.step(forward=False, recursive=True)
        case KeyAction.LATER:
            return lambda browser: browser.travel.step(forward=True, recursive=True)
        case KeyAction.EARLIER_OF_NODE:
            return lambda browser: browser.travel.step(forward=False, recursive=False)
        case KeyAction.LATER_OF_NODE:
            return lambda browser: browser.travel.step(forward=True, recursive=False)
        case KeyAction.SKIP_BACK:
            return lambda browser: browser.travel.skip(forward=False)
        case KeyAction.SKIP_ON:
            return lambda browser: browser.travel.skip(forward=True)
        case KeyAction.GO_TO_TIME:
            from zkui.screens.past.go_to_time import go_to_time as handler
        case KeyAction.SELECT_CHANGED:
            return lambda browser: browser.attempt(browser.travel.changed_node, browser.jump)
        case KeyAction.NODE_HISTORY:
            from zkui.screens.past.node_history import show_node_history as handler
        case KeyAction.SHOW_DELETED:
            return lambda browser: browser.travel.toggle_deleted()
        case KeyAction.RESTORE:
            from zkui.screens.past.restore import restore as handler
        case KeyAction.TIME_TRAVEL:
            from zkui.screens.past.opening import open_or_return as handler
        case KeyAction.OPEN:
            return navigation.open_node
        case KeyAction.CLOSE:
            return navigation.close_node
        case KeyAction.TOGGLE:
            return navigation.toggle_node
        case KeyAction.GO_TO:
            from zkui.screens.exploring.go_to import go_to as handler
        case KeyAction.FILTER:
            return lambda browser: browser.filter_bar.open_on(browser.branch_in_view)
        case KeyAction.CLEAR_FILTER:
            return navigation.clear_filter
        case KeyAction.SORT:
            return navigation.sort
        case KeyAction.BACK:
            return lambda browser: navigation.step_through_jumps(browser, forward=False)
        case KeyAction.FORWARD:
            return lambda browser: navigation.step_through_jumps(browser, forward=True)
        case KeyAction.BOOKMARK:
            from zkui.screens.exploring.bookmarks import bookmark as handler
        case KeyAction.BOOKMARKS:
            from zkui.screens.exploring.bookmarks import show_bookmarks as handler
        case KeyAction.SWITCH_PROFILE:
            return lambda browser: browser.post_message(browser.SwitchProfile())
        case KeyAction.DATA_FORMAT:
            return lambda browser: browser.panels.next_form()
        case KeyAction.CHARSET:
            from zkui.screens.exploring.charset import choose_charset as handler
        case KeyAction.ZOOM:
            return zoom.toggle
        case KeyAction.SHOW_PATH:
            from zkui.screens.exploring.clipboard import show_path as handler
        case KeyAction.COPY_PATH:
            from zkui.screens.exploring.clipboard import copy_path as handler
        case KeyAction.COPY_VALUE:
            from zkui.screens.exploring.clipboard import copy_value as handler
        case KeyAction.FIND:
            from zkui.screens.exploring.find import find as handler
        case KeyAction.SIZES:
            from zkui.screens.exploring.sizes import show_sizes as handler
        case KeyAction.WATCH:
            return pins.pin_node
        case KeyAction.WATCH_SUBTREE:
            return pins.pin_subtree
        case KeyAction.EVENTS:
            return lambda browser: browser.set_focus(browser.event_view)
        case KeyAction.REFRESH:
            return lambda browser: (browser.past or browser.live).refresh()
        case KeyAction.EDIT:
            from zkui.screens.editing.value_editor import edit_value as handler
        case KeyAction.NEW:
            from zkui.screens.editing.new_node import new_node as handler
        case KeyAction.EDIT_ACL:
            from zkui.screens.editing.acl_editor import edit_acl as handler
        case KeyAction.DELETE:
            from zkui.screens.editing.delete import delete as handler
        case KeyAction.COPY:
            from zkui.screens.transfers import copy as handler
        case KeyAction.MOVE:
            from zkui.screens.transfers import move as handler
        case KeyAction.UNDO:
            from zkui.screens.changes.history import undo as handler
        case KeyAction.HISTORY:
            from zkui.screens.changes.history import show_history as handler
        case KeyAction.EXPORT:
            from zkui.screens.transfers import export as handler
        case KeyAction.IMPORT:
            from zkui.screens.transfers import import_source as handler
        case KeyAction.DIFF:
            from zkui.screens.transfers import diff as handler
        case KeyAction.TOP:
            from zkui.screens.admin.top import show_top as handler
        case KeyAction.HEALTH:
            from zkui.screens.admin.health import show_health as handler
        case KeyAction.SESSIONS:
            from zkui.screens.admin.sessions import show_sessions as handler
        case KeyAction.SERVER_WATCHES:
            from zkui.screens.admin.sessions import show_server_watches as handler
        case KeyAction.QUOTAS:
            from zkui.screens.admin.quotas import show_quotas as handler
        case KeyAction.MEMBERS:
            from zkui.screens.admin.members import show_members as handler
        case KeyAction.LOCKS:
            from zkui.screens.admin.applications import show_locks as handler
        case KeyAction.SERVICES:
            from zkui.screens.admin.applications import show_services as handler
        case KeyAction.PROPERTIES:
            from zkui.screens.admin.applications import show_properties as handler
        case KeyAction.APPS:
            from zkui.screens.admin.applications import show_apps as handler
        case KeyAction.DOCTOR:
            from zkui.screens.admin.doctor import show_doctor as handler
        case KeyAction.COMMAND:
            from zkui.screens.command.panel import open_command_line as handler
        case KeyAction.SWITCH_THEME:
            return lambda browser: themes.switch(browser.app)
        case KeyAction.HELP:
            from zkui.screens.help import show_help as handler
        case KeyAction.QUIT:
            return lambda browser: browser.app.action_quit()
        case _:
            assert_never(action)
    return handler
