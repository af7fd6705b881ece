"""The browser's keys. One entry gives a key's binding, footer, help line and palette command."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding, BindingType

from zkui.connections.profile import Profile


class Key(NamedTuple):
    keys: str
    action: str
    help: str
    footer: str = ""
    writes: bool = False
    """Such a key is not offered on a read-only profile."""
    live: bool = False
    """Such a key is not offered on a file."""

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
}

GROUPS = {
    "Move": (
        Key("right,l", "open", "Open the node, or step into it"),
        Key("left,h", "close", "Close the node, or step out to its parent"),
        Key("space", "toggle_node", "Open or close the node"),
        Key("g", "go_to", "Go to a path", "go to"),
        Key("slash", "filter", "Filter the children in view", "filter"),
        Key("escape", "retreat", "Clear the filter, or return to the tree"),
        Key("s", "flow('sort')", "Sort the children by name, last change, size or count"),
        Key("left_square_bracket", "travel(False)", "Go back to before the last jump"),
        Key("right_square_bracket", "travel(True)", "Go forward again"),
        Key("b", "flow('bookmarks.toggle')", "Bookmark the node, or remove its bookmark"),
        Key("B", "flow('bookmarks.choose')", "Go to a bookmark"),
        Key("p", "app.pick_profile", "Switch to another profile"),
    ),
    "Look": (
        Key("v", "next_form", "Show the data pretty, raw or as hex"),
        Key("C", "flow('charset')", "Name the data's charset, such as GBK"),
        Key("z", "zoom", "Zoom the data, or the focused panel, to the whole screen"),
        Key("i", "flow('clipboard.whole_path')", "Show the whole path"),
        Key("y", "flow('clipboard.path')", "Copy the path"),
        Key("Y", "flow('clipboard.value')", "Copy the value"),
    ),
    "Find": (
        Key("f", "flow('find')", "Find in the names and values under the node"),
        Key("S", "flow('sizes')", "Rank what is under the node by size or count"),
    ),
    "Watch": (
        Key("w", "flow('pin.node')", "Pin or unpin a watch on the node", "watch", live=True),
        Key("W", "flow('pin.subtree')", "Pin or unpin a watch on the whole subtree", live=True),
        Key("L", "show_events", "Move to the event log; enter jumps to the node"),
        Key("r", "refresh", "Read everything in view again"),
    ),
    "Change": (
        Key("e", "flow('edit')", "Edit the value", "edit", writes=True),
        Key("n", "flow('new')", "Create a node under this one", "new", writes=True),
        Key("a", "flow('acl')", "Edit the ACL", writes=True),
        Key("d", "flow('delete')", "Delete the node and all below it", "delete", writes=True),
        Key("c", "flow('copy')", "Copy the subtree to another path", writes=True),
        Key("m", "flow('move')", "Move or rename the subtree", writes=True),
        Key("u", "flow('undo')", "Undo zkui's last change here", "undo", writes=True),
        Key("U", "flow('history')", "List what zkui has changed here", live=True),
    ),
    "Files": (
        Key("E", "flow('export')", "Export the subtree to a file"),
        Key("I", "flow('import_file')", "Import a file", writes=True),
        Key("D", "flow('diff')", "Compare the subtree with a file or another place"),
    ),
    "Administer": (
        Key("1", "flow('ensemble')", "Show the ensemble's health", live=True),
        Key("2", "flow('sessions')", "List the clients' sessions", live=True),
        Key("3", "flow('server_watches')", "List the servers' watches (costly)", live=True),
        Key("4", "flow('quotas')", "List, set and remove quotas", live=True),
        Key("5", "flow('members')", "List, add and remove members", live=True),
        Key("6", "flow('locks')", "List the locks and elections under the node", live=True),
        Key("7", "flow('services')", "List the service instances under the node", live=True),
        Key("8", "flow('properties')", "Show an application's Spring Cloud properties", live=True),
    ),
    "zkui": (
        Key("colon", "flow('command')", "Run a command of the shell", "command"),
        Key("t", "app.switch_theme", "Switch between the dark and light themes"),
        Key("question_mark", "help", "Show the keys and marks", "help"),
        Key("q", "app.quit", "Quit"),
    ),
}
KEYS = [key for group in GROUPS.values() for key in group]

BUILT_IN = (
    ("↑ ↓ j k", "Move; also page up, page down, home and end"),
    ("tab", "Move to the next panel"),
    ("ctrl+p", "Search these commands"),
)


def offered(keys: Iterable[Key], profile: Profile) -> list[Key]:
    return [
        key
        for key in keys
        if not (key.writes and profile.read_only) and not (key.live and profile.is_file)
    ]


def bindings() -> list[BindingType]:
    # Priority bindings run before the next key is routed. Otherwise a path typed quickly after
    # `g` would reach the browser as commands.
    return [Binding(key.keys, key.action, priority=True) for key in KEYS]
