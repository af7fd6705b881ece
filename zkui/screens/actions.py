"""Finds the function behind each action of `keys.py`."""

from collections.abc import Callable
from typing import assert_never

from zkui.screens import themes
from zkui.screens.browser_base import BrowserBase
from zkui.screens.exploring import navigation, pins
from zkui.screens.keys import Action

Handler = Callable[[BrowserBase], object]
"""An action's function, which may be async. It runs before the next key is routed, so it must
have pushed its first dialog when it returns, or text typed ahead would reach the browser as keys.
"""


def load(action: Action) -> Handler:
    """An action's function. Dialogs are imported on first use, to keep the start quick."""
    handler: Handler
    match action:
        case Action.OPEN:
            return navigation.open_node
        case Action.CLOSE:
            return navigation.close_node
        case Action.TOGGLE:
            return navigation.toggle_node
        case Action.GO_TO:
            from zkui.screens.exploring.go_to import go_to as handler
        case Action.FILTER:
            return lambda browser: browser.filter_bar.open_on(browser.branch_in_view)
        case Action.CLEAR_FILTER:
            return navigation.clear_filter
        case Action.SORT:
            return navigation.sort
        case Action.BACK:
            return lambda browser: navigation.step_through_jumps(browser, forward=False)
        case Action.FORWARD:
            return lambda browser: navigation.step_through_jumps(browser, forward=True)
        case Action.BOOKMARK:
            from zkui.screens.exploring.bookmarks import bookmark as handler
        case Action.BOOKMARKS:
            from zkui.screens.exploring.bookmarks import show_bookmarks as handler
        case Action.SWITCH_PROFILE:
            return lambda browser: browser.post_message(browser.SwitchProfile())
        case Action.DATA_FORMAT:
            return lambda browser: browser.panels.next_form()
        case Action.CHARSET:
            from zkui.screens.exploring.charset import choose_charset as handler
        case Action.ZOOM:
            return navigation.zoom
        case Action.SHOW_PATH:
            from zkui.screens.exploring.clipboard import show_path as handler
        case Action.COPY_PATH:
            from zkui.screens.exploring.clipboard import copy_path as handler
        case Action.COPY_VALUE:
            from zkui.screens.exploring.clipboard import copy_value as handler
        case Action.FIND:
            from zkui.screens.exploring.find import find as handler
        case Action.SIZES:
            from zkui.screens.exploring.sizes import show_sizes as handler
        case Action.WATCH:
            return pins.pin_node
        case Action.WATCH_SUBTREE:
            return pins.pin_subtree
        case Action.EVENTS:
            return lambda browser: browser.event_view.focus()
        case Action.REFRESH:
            return lambda browser: browser.live.refresh()
        case Action.EDIT:
            from zkui.screens.editing.value_editor import edit_value as handler
        case Action.NEW:
            from zkui.screens.editing.new_node import new_node as handler
        case Action.EDIT_ACL:
            from zkui.screens.editing.acl_editor import edit_acl as handler
        case Action.DELETE:
            from zkui.screens.editing.delete import delete as handler
        case Action.COPY:
            from zkui.screens.transfers.copy_and_move import copy as handler
        case Action.MOVE:
            from zkui.screens.transfers.copy_and_move import move as handler
        case Action.UNDO:
            from zkui.screens.changes.undo import undo as handler
        case Action.HISTORY:
            from zkui.screens.changes.history import show_history as handler
        case Action.EXPORT:
            from zkui.screens.transfers.export import export as handler
        case Action.IMPORT:
            from zkui.screens.transfers.importing import import_source as handler
        case Action.DIFF:
            from zkui.screens.transfers.diff import diff as handler
        case Action.HEALTH:
            from zkui.screens.admin.health import show_health as handler
        case Action.SESSIONS:
            from zkui.screens.admin.sessions import show_sessions as handler
        case Action.SERVER_WATCHES:
            from zkui.screens.admin.sessions import show_server_watches as handler
        case Action.QUOTAS:
            from zkui.screens.admin.quotas import show_quotas as handler
        case Action.MEMBERS:
            from zkui.screens.admin.members import show_members as handler
        case Action.LOCKS:
            from zkui.screens.admin.applications import show_locks as handler
        case Action.SERVICES:
            from zkui.screens.admin.applications import show_services as handler
        case Action.PROPERTIES:
            from zkui.screens.admin.properties import show_properties as handler
        case Action.COMMAND:
            from zkui.screens.command.panel import open_command_line as handler
        case Action.SWITCH_THEME:
            return lambda browser: themes.switch(browser.app)
        case Action.HELP:
            from zkui.screens.help import show_help as handler
        case Action.QUIT:
            return lambda browser: browser.app.action_quit()
        case _:
            assert_never(action)
    return handler
