"""What a server does when it starts from a data directory.

It is less strict than zkui. It passes over a snapshot that it cannot load, a gap, and the rest of a
log after some kinds of damage, and then serves a tree that may never have existed.
"""

import os
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zkui.errors import InputError
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.epoch_files import epoch_fault
from zkui.sources.datadir.files import (
    GZIP_MAGIC,
    LOG_MAGIC,
    SNAPPY_MAGIC,
    VERSION_FOLDER,
    DataFiles,
    NumberedFile,
    find_files,
)
from zkui.sources.datadir.logs.log import Damage, TransactionLog
from zkui.sources.datadir.records import FILE_HEADER
from zkui.sources.datadir.snapshots.snapshot_ending import END_MARK
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, hex_id

_RECORD_HEAD = struct.Struct(">qi")
_SMALLEST_SNAPSHOT = 10


class Start(NamedTuple):
    """The outcome of a start."""

    snapshot: NumberedFile | None
    """The one that it loads."""
    zxid: int | None
    """Where it gets to. None if it fails."""
    failure: str | None = None
    losses: Sequence[str] = ()
    """Why its tree is not the last one that was written."""
    risks: Sequence[str] = ()
    """Why it may not be, even without losses."""

    @property
    def will_start(self) -> bool:
        return self.failure is None

    @property
    def is_complete(self) -> bool:
        return self.will_start and not self.losses and not self.risks


class _StartFailure(Exception):
    """Why the server exits."""


def predict_start(
    directory: DataDirectory,
    snapshot: NumberedFile | None,
    damaged: Sequence[NumberedFile],
    limit: int,
    is_recent: bool,
) -> Start:
    """`snapshot` is the newest that it can load, and `limit` the longest record that it reads.

    `damaged` are the snapshots that are worse than unfinished.
    `is_recent` says that the files are known to be from 3.6 or later.
    """
    files, log = directory.files, directory.log
    try:
        _check_folders(files)
        if snapshot is None:
            _check_without_snapshot(files, log, is_recent)
        first = max(snapshot.zxid, 0) if snapshot else 0
        zxid, losses = _replay(files.logs, log, first, limit)
        folder = (snapshot or [*files.snapshots, *files.logs][0]).path.parent
        if not _is_one_file(files) and (fault := epoch_fault(folder, zxid)):
            raise _StartFailure(fault)
    except _StartFailure as failure:
        return Start(snapshot, None, str(failure))
    losses = losses or list(_missing(directory, snapshot, first, zxid))
    return Start(snapshot, zxid, None, losses, list(_risks(damaged, snapshot)))


def _risks(damaged: Sequence[NumberedFile], snapshot: NumberedFile | None) -> Iterator[str]:
    """A server keeps the ephemerals that it listed while reading a snapshot that then failed."""
    for file in damaged:
        if snapshot and file.zxid > snapshot.zxid and looks_finished(file.path):
            yield (
                f"It reads {file.path.name} first, and deletes any node that damage there "
                "makes look ephemeral. Move that file away before a start."
            )


def _is_one_file(files: DataFiles) -> bool:
    return any(file.path == Path(files.name) for file in (*files.snapshots, *files.logs))


def _check_folders(files: DataFiles) -> None:
    """A server with a dataLogDir refuses a file in the wrong one of its two folders."""
    if not files.snapshots or not files.logs:
        return
    snapshots, logs = files.snapshots[0].path.parent, files.logs[0].path.parent
    if not snapshots.name == logs.name == VERSION_FOLDER or snapshots.samefile(logs):
        return
    if stray := find_files(snapshots).logs:
        raise _StartFailure(f"The snapshot directory has a log, {stray[0].path}.")
    if stray := find_files(logs).snapshots:
        raise _StartFailure(f"The log directory has a snapshot, {stray[0].path}.")


def _check_without_snapshot(files: DataFiles, log: TransactionLog, is_recent: bool) -> None:
    if any(looks_finished(file.path) for file in files.snapshots):
        raise _StartFailure("No snapshot can be loaded.")
    # Only 3.4 leaves logs that begin at an empty tree with no snapshot of it.
    if files.logs and (is_recent or not len(log) or not _is_first_of_epoch(log.zxids.item(0))):
        raise _StartFailure(
            "There are logs but no snapshot. From 3.5.3 a server refuses that, "
            "unless snapshot.trust.empty is set. "
            "With that, or before 3.5.3, it starts with only what the logs hold."
        )


def looks_finished(path: Path) -> bool:
    """Whether a server tries to load a snapshot. It takes any other for absent."""
    head, size = _read(path, 0, _SMALLEST_SNAPSHOT)
    if path.suffix in (".gz", ".snappy"):
        return head.startswith((GZIP_MAGIC, SNAPPY_MAGIC))
    return size >= _SMALLEST_SNAPSHOT and _read(path, size - len(END_MARK), 5)[0] == END_MARK


def _replay(
    logs: Sequence[NumberedFile], log: TransactionLog, first: int, limit: int
) -> tuple[int, list[str]]:
    """The last zxid that the server applies, and what it skips on the way."""
    # It begins with the last log that is not newer than the snapshot, even if it needs none of it.
    oldest = max((n for n, file in enumerate(logs) if file.zxid <= first), default=0)
    faults = sorted([*log.damage, *log.partial_records], key=lambda fault: fault.offset)
    zxid, losses = first, []
    for number, file in enumerate(logs[oldest:], oldest):
        low = log.count_until(file.zxid - 1)
        high = log.count_until(logs[number + 1].zxid - 1) if number + 1 < len(logs) else len(log)
        _check_header(file.path)
        fault = next((each for each in faults if each.file == file.path and each.offset), None)
        stop = min(fault.index, high) if fault else high
        for index in (np.flatnonzero(log.sizes[low:stop] > limit)[:1] + low).tolist():
            raise _unreasonable(file.path, log.sizes.item(index))
        if low < stop:
            zxid = max(zxid, log.zxids.item(stop - 1))
        if fault:
            _check_record(fault, limit)
            is_needed = number + 1 == len(logs) or logs[number + 1].zxid > first + 1
            if is_needed and fault in log.damage:
                losses.append(
                    f"It skips the rest of {file.path.name}, from byte {fault.offset:,}, "
                    "without an error."
                )
    return zxid, losses


def _check_header(path: Path) -> None:
    header, size = _read(path, 0, FILE_HEADER.size)
    if size == 0:
        raise _StartFailure(
            f"{path.name} is empty. If it is the newest log, delete it, "
            "as recent 3.9 servers do themselves."
        )
    if size < FILE_HEADER.size:
        raise _StartFailure(f"{path.name} ends within its header.")
    if not header.startswith(LOG_MAGIC):
        raise _StartFailure(f'{path.name} does not start as a log does: "invalid magic number".')


def _check_record(fault: Damage, limit: int) -> None:
    """Raises if the damaged record stops a server. Any other it takes for the end of the file."""
    head, _ = _read(fault.file, fault.offset, _RECORD_HEAD.size)
    if len(head) < _RECORD_HEAD.size:
        return
    _, length = _RECORD_HEAD.unpack(head)
    if not 0 <= length <= limit:
        raise _unreasonable(fault.file, length)
    if length and _read(fault.file, fault.offset + _RECORD_HEAD.size + length, 1)[0] == b"B":
        raise _StartFailure(
            f'It stops at byte {fault.offset:,} of {fault.file.name}: "CRC check failed".'
        )


def _unreasonable(path: Path, length: int) -> _StartFailure:
    return _StartFailure(f'It stops in {path.name}: "Unreasonable length = {length}".')


def _missing(
    directory: DataDirectory, snapshot: NumberedFile | None, first: int, zxid: int
) -> Iterator[str]:
    """Why the tree is not the last one, though the server reads all that there is."""
    files, log = directory.files, directory.log
    if snapshot is None and not len(log):
        yield "It finds no snapshot that is whole, and starts with an empty tree."
        return
    later = log.zxids[log.count_until(first) :][:1].tolist()
    gaps = [(gap.after, gap.before) for gap in log.gaps if gap.after >= first]
    if later and later[0] != first + 1 and not _is_first_of_epoch(later[0]):
        gaps.insert(0, (first, later[0]))
    newest = max((file.zxid for file in files.snapshots), default=NO_ZXID)
    if gaps:
        after, before = map(hex_id, gaps[0])
        yield f"It goes on past missing transactions, between {after} and {before}."
    elif newest > zxid and not _is_first_of_epoch(newest + 1):
        yield f"The transactions up to {hex_id(newest)}, the newest snapshot's name, are missing."
    elif not _is_exact(directory, snapshot, zxid):
        yield "The logs are missing transactions that its snapshot needs to be exact."


def _is_exact(directory: DataDirectory, snapshot: NumberedFile | None, zxid: int) -> bool:
    if snapshot is None:
        return directory.has_moment(zxid)
    base = directory.base_of(snapshot)
    return base is not None and (snapshot.zxid == NO_ZXID or base.gives(zxid))


def _is_first_of_epoch(zxid: int) -> bool:
    return zxid & 0xFFFFFFFF == 1


def _read(path: Path, offset: int, length: int) -> tuple[bytes, int]:
    """Some bytes of a file, and its size."""
    try:
        with path.open("rb") as file:
            return os.pread(file.fileno(), length, offset), os.fstat(file.fileno()).st_size
    except OSError as error:
        raise InputError(printable(f"Cannot read {path}: {error.strerror}.")) from None
