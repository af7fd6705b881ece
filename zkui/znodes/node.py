"""A node as a walk or a file gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat


class Presence(StrEnum):
    """Whether a node exists, and how much is known of it."""

    PERSISTENT = "persistent"
    EPHEMERAL = "ephemeral"
    IMPLIED = "implied"
    """A parent that a file does not describe. It is created empty, and left alone if it exists."""
    MISSING = "missing"
    """Asked for by its path, and not there."""
    UNREADABLE = "unreadable"
    """Nothing is known of it or of what is below it."""
    EXCLUDED = "excluded"
    """Outside the scope, with all that is below it."""


@dataclass(slots=True)
class Node:
    path: str
    data: bytes | None = None
    acl: Acl | None = None
    """None where it was not read, or the file has none."""
    presence: Presence = Presence.PERSISTENT
    sequence: int = 0
    """The number that the next sequential child gets. A file may leave out what children imply."""
    stat: Stat | None = None
    children: Sequence[str] = ()
    """Sorted. Like the stat, known only from a server."""
    version: int = 0
    """The data version, where an application uses it as state."""


def tree_order(path: str) -> str:
    """A sort key that puts a node's descendants straight after it."""
    return path.replace("/", "\0")
