"""Opens any SOURCE. A new kind on disk is a `StoredSource` and one branch in `open_side`."""

import os.path
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from zkui.connections.client import Client
from zkui.connections.locations import Location
from zkui.connections.profile import Profile
from zkui.errors import InputError
from zkui.files import user_path
from zkui.job import Job
from zkui.sources.location import DiskLocation
from zkui.sources.source import Source
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.sources.datadir.directory import DataDirectory

T = TypeVar("T")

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
    if is_directory(side):
        directory = open_directory(side, job)
        return Place(directory.tree(directory.resolve(side.moment).zxid), side.path or paths.ROOT)

    if side.file and os.path.isdir(side.file):  # noqa: PTH112
        from zkui.sources.folder.reader import FolderSource

        return Place(FolderSource(side.file, max_value), side.path or paths.ROOT)

    from zkui.sources.export.file_source import open_file

    source = open_file(side, job, read_once=read_once, max_value=max_value)
    return Place(source, side.path or source.top)


def open_both(a: Side, b: Side, job: Job) -> tuple[Place, Place]:
    """Open two sides for one walk each. Two moments of a data directory share its indexes."""
    if not (isinstance(a, DiskLocation) and isinstance(b, DiskLocation) and _is_shared(a, b)):
        return open_side(a, job, read_once=True), open_side(b, job, read_once=True)
    directory = open_directory(a, job, b.moment)
    first, second = directory.zxid_at(a.moment), directory.zxid_at(b.moment)
    # The earlier moment's snapshot serves the later one too, unless the log has a gap.
    trees = {zxid: directory.tree(zxid) for zxid in sorted([first, second])}
    return Place(trees[first], a.path or paths.ROOT), Place(trees[second], b.path or paths.ROOT)


def _is_shared(a: DiskLocation, b: DiskLocation) -> bool:
    return (a.file, a.log_dir) == (b.file, b.log_dir) and is_directory(a)


def open_directory(location: DiskLocation, job: Job, *more: str | None) -> "DataDirectory":
    """Open a data directory, ready for the location's moment, or the earliest with `more`."""
    if location.file is None:
        raise InputError("A data directory cannot come from stdin.")
    job.begin("Reading the data directory")

    from zkui.sources.datadir.directory import DataDirectory

    return DataDirectory(location.file, location.log_dir, [location.moment, *more])


def is_directory(side: object) -> bool:
    """Whether it is a server's data directory, or a part of one, that is not open yet."""
    if not isinstance(side, DiskLocation) or side.file is None:
        return False

    from zkui.sources.datadir.files import is_data_directory, is_other_folder

    # Only a data directory has moments, so with one, any folder gets that kind's errors.
    is_folder_of_files = side.moment is None and is_other_folder(side.file)
    return is_data_directory(side.file) and not is_folder_of_files


def with_log_dir(sides: Sequence[T], log_dir: str | None) -> list[T]:
    """The sides, with the value of --log-dir given to the data directory among them."""
    if log_dir is None:
        return list(sides)
    found = [side for side in sides if isinstance(side, DiskLocation) and is_directory(side)]
    if not found:
        raise InputError("--log-dir is only for a SOURCE that is a data directory or a snapshot.")
    if len({side.file and side.file.resolve() for side in found}) > 1:
        raise InputError("--log-dir cannot be for two directories. Name their zoo.cfg files.")
    folder = user_path(log_dir)
    return [
        cast("T", side._replace(log_dir=folder))
        if isinstance(side, DiskLocation) and side in found
        else side
        for side in sides
    ]
