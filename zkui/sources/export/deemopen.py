"""Reads the dumps of DeemOpen's zkui, a web interface: a `/path=name=value` line for each leaf."""

import re

from zkui.connections.java.properties_syntax import LINE_END
from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import shown
from zkui.sources.export.dumps import contents_of
from zkui.sources.export.text_input import TextInput
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence

_LEAF = re.compile(r"(/[^=]*)=([^=]+)=(.*)")
_HIDDEN = "SOPA/PIPA BLACKLISTED VALUE"
"""What it exports in place of a password for a user who is not an admin."""


def recognises(source: TextInput) -> bool:
    line = source.first_line("#")
    return line.startswith("-/") or bool(_LEAF.match(line))


def read(source: TextInput, tree: TreeBuilder) -> FileContents:
    removals: dict[str, int] = {}
    for number, physical in enumerate(LINE_END.split(source.text())):
        line = physical.lstrip()
        if line.startswith("-/"):
            removals[line[1:].rstrip()] = number
        elif leaf := _LEAF.match(line):
            path = paths.join(leaf[1].rstrip("/") or paths.ROOT, leaf[2])
            # Removing a node and then giving it again is that tool's way to overwrite it.
            removals.pop(path, None)
            if leaf[3] == _HIDDEN:
                tree.add(number, Node(path, presence=Presence.UNREADABLE))
            else:
                tree.add(number, Node(path, leaf[3].replace("\\n", "\n").encode()))
        elif line and not line.startswith("#"):
            problem = "each line of a dump from DeemOpen's zkui must be /path=name=value."
            raise source.error(number, problem)
    for path, number in removals.items():
        raise source.error(
            number,
            f"this line removes {shown(path)}, but a file only says what should exist. Take the "
            "line out, and use deleteall or --prune.",
        )
    contents = contents_of(source, tree)
    if len(contents.nodes) == 1:  # The top is a line's path, even where there is one name in it.
        contents.root = paths.parent(contents.root)
        contents.nodes.insert(0, Node(contents.root, b"", presence=Presence.IMPLIED))
    return contents
