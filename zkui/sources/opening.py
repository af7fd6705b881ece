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


def open_source(location: Location | Side, connect: Connect, job: Job) -> Place:
    """Connect to the ensemble or read the file. With no path, a file's place is its top."""
    return open_side(connect_side(location, connect), job)


def connect_side(location: Location | Side, connect: Connect) -> Side:
    """The first half of `open_source`, which may ask for a password: connect to an ensemble."""
    if isinstance(location, Location):
        return Place(connect(location.profile), location.path)
    return location


def open_side(
    side: Side, job: Job, *, read_once: bool = False, max_value: int | None = None
) -> Place:
    """The second half of `open_source`, which may take long: read what is on disk.

    With `read_once` the caller walks the source once and does nothing else, which saves memory.
    `max_value` is the most bytes that one node's data may have.
    """
    if isinstance(side, Place):
        return side

    # Each kind is imported only when it is chosen: a command on a server must not pay for PyYAML.
    from zkui.sources.export.file_source import open_file

    source = open_file(side, job, read_once=read_once, max_value=max_value)
    return Place(source, side.path or source.top)
