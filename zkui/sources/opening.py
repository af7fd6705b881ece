"""Opens any SOURCE. A new kind on disk is a `StoredSource` and one branch in `open_side`."""

from collections.abc import Callable
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.locations import Location
from zkui.connections.profile import Profile
from zkui.job import Job
from zkui.sources.location import DiskLocation
from zkui.sources.source import Source

Connect = Callable[[Profile], Client]
"""A front end's way to connect, which asks for passwords and closes the client afterwards."""


class Place(NamedTuple):
    """An open source and a path in it."""

    source: Source
    path: str | None
    """None where the user gave none."""


Side = Place | DiskLocation
"""What an operation reads. It opens a file itself, so that it shows the progress."""


def connect_side(location: Location | Side, connect: Connect) -> Side:
    """Connect to an ensemble, which may ask for a password. A file is left for `open_side`."""
    if isinstance(location, Location):
        return Place(connect(location.profile), location.path)
    return location


def open_side(
    side: Side, job: Job, *, read_once: bool = False, max_value: int | None = None
) -> Place:
    """Open what is on disk, which may take long. With no path, a file's place is its top.

    With `read_once` the caller walks the source once and does nothing else, which saves memory.
    `max_value` is the most bytes that one node's data may have.
    """
    if isinstance(side, Place):
        return side

    # Each kind is imported only when it is chosen: a command on a server must not pay for PyYAML.
    from zkui.sources.export.file_source import open_file

    source = open_file(side, job, read_once=read_once, max_value=max_value)
    return Place(source, side.path or source.top)
