"""The browser's keys. One entry gives an action's name, binding, footer, help and palette line."""

from enum import Enum
from typing import NamedTuple

from textual.binding import Binding, BindingType

from zkui.connections.capabilities import Capability
from zkui.screens.browser_base import BrowserBase


class Key(NamedTuple):
    keys: str
    section: str
    """The heading that the help lists it under."""
    help: str
    footer: str = ""
    writes: bool = False
    """Whether it changes nodes, and so is not offered on a file or a read-only profile."""
    needs_server: bool = False
    """Whether it watches, or asks about the ensemble, which any server allows and no file."""
    needs_past: bool = False
    """Whether it moves in time, which only a data directory allows."""
    needs: Capability | None = None
    """What a source must be able to do for the key to be offered."""

    @property
    def shown(self) -> str:
        return " ".join(_SIGNS.get(key, key) for key in self.keys.split(","))


_SIGNS = {
    "slash": "/",
    "colon": ":",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "question_mark": "?",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "comma": ",",
    "full_stop": ".",
    "less_than_sign": "<",
    "greater_than_sign": ">",
    "left_curly_bracket": "{",
    "right_curly_bracket": "}",
    "equals_sign": "=",
    "at": "@",
    "exclamation_mark": "!",
}


def _in_time(keys: str, help: str, footer: str = "") -> Key:
    return Key(keys, "Time", help, footer, needs_past=True)


class KeyAction(Enum):
    """What a key can do. Its name in lower case is its binding's id; `actions.py` has its code."""

    EARLIER = _in_time("comma", "Go to the previous change of the node or below it", "earlier")
    LATER = _in_time("full_stop", "Go to the next change of the node or below it", "later")
    EARLIER_OF_NODE = _in_time("less_than_sign", "Go to the previous change of the node itself")
    LATER_OF_NODE = _in_time("greater_than_sign", "Go to the next change of the node itself")
    SKIP_BACK = _in_time("left_curly_bracket", "Skip back by a twentieth of the timeline")
    SKIP_ON = _in_time("right_curly_bracket", "Skip on by a twentieth of the timeline")
    GO_TO_TIME = _in_time("at", "Go to a time or a zxid", "time")
    SELECT_CHANGED = _in_time("equals_sign", "Select the node that changed at this moment")
    NODE_HISTORY = _in_time("H", "List the node's versions, with their diffs", "history")
    SHOW_DELETED = _in_time("X", "Show or hide deleted nodes", "deleted")
    RESTORE = _in_time("R", "Restore the subtree, as it is shown, to a profile", "restore")
    TIME_TRAVEL = Key("T", "Time", "Open a data directory, or return from it", "time travel")

    OPEN = Key("right,l", "Move", "Open the node, or step into it")
    CLOSE = Key("left,h", "Move", "Close the node, or step out to its parent")
    TOGGLE = Key("space", "Move", "Open or close the node")
    GO_TO = Key("g", "Move", "Go to a path", "go to")
    FILTER = Key("slash", "Move", "Filter the children in view", "filter")
    CLEAR_FILTER = Key("escape", "Move", "Clear the filter, or return to the tree")
    SORT = Key("s", "Move", "Sort the children by name, last change, size or count")
    BACK = Key("left_square_bracket", "Move", "Go back to before the last jump")
    FORWARD = Key("right_square_bracket", "Move", "Go forward again")
    BOOKMARK = Key("b", "Move", "Bookmark the node, or remove its bookmark")
    BOOKMARKS = Key("B", "Move", "Go to a bookmark")
    SWITCH_PROFILE = Key("p", "Move", "Switch to another profile")

    DATA_FORMAT = Key("v", "Look", "Show the data pretty, raw or as hex")
    CHARSET = Key("C", "Look", "Name the data's charset, such as GBK")
    ZOOM = Key("z", "Look", "Zoom the data, or the focused panel, to the whole screen")
    SHOW_PATH = Key("i", "Look", "Show the whole path")
    COPY_PATH = Key("y", "Look", "Copy the path")
    COPY_VALUE = Key("Y", "Look", "Copy the value")

    FIND = Key("f", "Find", "Find in the names and values under the node")
    SIZES = Key("S", "Find", "Rank what is under the node by size or count")

    WATCH = Key("w", "Watch", "Pin or unpin a watch on the node", "watch", needs_server=True)
    WATCH_SUBTREE = Key(
        "W", "Watch", "Pin or unpin a watch on the whole subtree", needs_server=True
    )
    EVENTS = Key("L", "Watch", "Move to the event log; enter jumps to the node", needs_server=True)
    REFRESH = Key("r", "Watch", "Read everything in view again")

    EDIT = Key("e", "Change", "Edit the value", "edit", writes=True)
    NEW = Key("n", "Change", "Create a node under this one", "new", writes=True)
    EDIT_ACL = Key("a", "Change", "Edit the ACL", writes=True)
    DELETE = Key("d", "Change", "Delete the node and all below it", "delete", writes=True)
    COPY = Key("c", "Change", "Copy the subtree to another path", writes=True)
    MOVE = Key("m", "Change", "Move or rename the subtree", writes=True)
    UNDO = Key("u", "Change", "Undo zkui's last change here", "undo", writes=True)
    HISTORY = Key("U", "Change", "List what zkui has changed here", needs_server=True)

    EXPORT = Key("E", "Files", "Export the subtree to a file")
    IMPORT = Key("I", "Files", "Import a file or another place", writes=True)
    DIFF = Key("D", "Files", "Compare the subtree with a file or another place")

    TOP = Key("0", "Administer", "Rank the busiest sessions, hosts and subtrees")
    HEALTH = Key("1", "Administer", "Show the ensemble's health", needs_server=True)
    SESSIONS = Key("2", "Administer", "List the clients' sessions", needs_server=True)
    SERVER_WATCHES = Key("3", "Administer", "List the servers' watches (costly)", needs_server=True)
    QUOTAS = Key("4", "Administer", "List, set and remove quotas", needs=Capability.QUOTAS)
    MEMBERS = Key("5", "Administer", "List, add and remove members", needs=Capability.MEMBER_LIST)
    LOCKS = Key("6", "Administer", "List the locks and elections under the node")
    SERVICES = Key("7", "Administer", "List the service instances under the node")
    PROPERTIES = Key("8", "Administer", "Show an application's Spring Cloud properties")
    APPS = Key("9", "Administer", "Show the state of the systems under the node")
    DOCTOR = Key("exclamation_mark", "Administer", "Find what is about to go wrong under the node")

    COMMAND = Key("colon", "zkui", "Run a command of the shell", "command")
    SWITCH_THEME = Key("t", "zkui", "Switch between the dark and light themes")
    HELP = Key("question_mark", "zkui", "Show the keys and marks", "help")
    QUIT = Key("q", "zkui", "Quit")

    @classmethod
    def named(cls, name: str) -> "KeyAction":
        return cls[name.upper()]


KEYS = [action.value for action in KeyAction]

BUILT_IN = (
    ("↑ ↓ j k", "Move; also page up, page down, home and end"),
    ("tab", "Move to the next panel"),
    ("ctrl+p", "Search these commands"),
)


def offered(browser: BrowserBase) -> list[Key]:
    """The keys that can work on the browser's source, as far as is known without asking it."""
    return [
        key
        for key in KEYS
        if (browser.can_write or not key.writes)
        and (browser.server or not key.needs_server)
        and (browser.past or not key.needs_past)
        and (key.needs is None or browser.supports(key.needs))
    ]


def in_footer(browser: BrowserBase) -> list[tuple[str, str, str]]:
    """The keys of the bottom line: each one's name, sign and label."""
    labels = {key: key.footer for key in offered(browser)}
    if browser.came_from:
        labels[KeyAction.TIME_TRAVEL.value] = "back"
    elif not browser.data_directory:
        labels[KeyAction.TIME_TRAVEL.value] = ""
    return [(key.keys, key.shown, label) for key, label in labels.items() if label]


def bindings() -> list[BindingType]:
    # Priority bindings run before the next key is routed. Otherwise a path typed quickly after
    # `g` would reach the browser as commands.
    return [
        Binding(action.value.keys, f"perform({name!r})", priority=True, id=name)
        for action in KeyAction
        for name in [action.name.lower()]
    ]
