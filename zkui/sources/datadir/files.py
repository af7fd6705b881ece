"""Finds the snapshots and logs that a path stands for."""

import os
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from zkui.errors import InputError
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID

SNAPSHOT_MAGIC = b"ZKSN"
LOG_MAGIC = b"ZKLG"
GZIP_MAGIC = b"\x1f\x8b"
SNAPPY_MAGIC = b"\x82SNAPPY\0"
VERSION_FOLDER = "version-2"

_SNAPSHOT_NAME = re.compile(r"snapshot\.([0-9a-f]{1,16})(\.gz|\.snappy)?", re.IGNORECASE)
_LOG_NAME = re.compile(r"log\.([0-9a-f]{1,16})", re.IGNORECASE)
_RENAMED_SNAPSHOT = re.compile(r"snapshot\.([0-9a-f]{1,16})(?:\.[a-z]+)*$", re.IGNORECASE)
_COMPRESSED_LOG = re.compile(r"(log\.[0-9a-f]{1,16})\.(gz|bz2|xz|zst|zip)", re.IGNORECASE)
_CONFIGURATION_SUFFIXES = {".cfg", ".conf", ".properties"}
_HEAD_BYTES = 16 * 1024
_FIRST_ZXID = slice(40, 48)
"""In a log: after the file's header, and the record's checksum, length, session and cxid."""
_FIRST_TIME = slice(48, 56)


class NumberedFile(NamedTuple):
    path: Path
    zxid: int
    """From the file's name. NO_ZXID for a snapshot whose name does not say."""


class DataFiles(NamedTuple):
    name: str
    snapshots: list[NumberedFile]
    """Oldest first, as are the logs."""
    logs: list[NumberedFile]


def is_data_directory(path: Path) -> bool:
    """Whether `find_files` is the way to open this: a folder, a snapshot, a log or a zoo.cfg."""
    return os.path.isdir(path) or _file_kind(path) is not None  # noqa: PTH112


def is_other_folder(path: Path) -> bool:
    """Whether it is a folder that is no data directory, no part of one, and not just above one."""
    try:
        with os.scandir(path) as found:
            entries = list(found)
    except (OSError, ValueError):
        return False
    # Configuration may well have a `log.db` or a `version-2`, so the name alone does not tell.
    if any(_is_data_name(each.name) and _has_magic(Path(each)) for each in entries):
        return False
    inner = (Path(each, VERSION_FOLDER) for each in entries if os.path.isdir(each))  # noqa: PTH112
    return not any(map(_is_version_folder, (path.absolute(), path / VERSION_FOLDER, *inner)))


def _is_version_folder(path: Path) -> bool:
    """Whether it is a server's `version-2`, which is empty until the server has written."""
    try:
        names = [each.name for each in path.iterdir()] if path.name == VERSION_FOLDER else None
    except OSError as error:
        return isinstance(error, PermissionError) and os.path.isdir(path)  # noqa: PTH112
    return names is not None and (not names or any(map(_is_data_name, names)))


def _is_data_name(name: str) -> bool:
    return name.endswith("Epoch") or any(
        pattern.fullmatch(name) for pattern in (_SNAPSHOT_NAME, _LOG_NAME, _COMPRESSED_LOG)
    )


def _has_magic(file: Path) -> bool:
    try:
        magics = SNAPSHOT_MAGIC, LOG_MAGIC, GZIP_MAGIC, SNAPPY_MAGIC
        return file.is_file() and _head(file).startswith(magics)
    except OSError:
        return True


def find_files(path: Path, log_dir: Path | None = None) -> DataFiles:
    """The files of a data directory, in any form that `is_data_directory` accepts.

    One snapshot or log stands for itself alone, without the files beside it.
    """
    try:
        snapshots, logs = _files_at(path, with_logs=log_dir is None)
        if log_dir is not None:
            logs = _files_at(log_dir, with_logs=True)[1]
            if not logs:
                raise _error(f"{log_dir} holds no transaction log (log.ZXID).")
        if not snapshots and not logs:
            raise _nothing_found(path)
    except OSError as error:
        raise _error(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return DataFiles(str(path), snapshots, logs)


def first_time(log: NumberedFile) -> int:
    """The time in a log's first record, unchecked, or 0 if that cannot be read."""
    try:
        return int.from_bytes(_head(log.path)[_FIRST_TIME])
    except OSError:
        return 0


def _files_at(path: Path, with_logs: bool) -> tuple[list[NumberedFile], list[NumberedFile]]:
    if path.is_dir():
        return _list_folder(path)
    path.stat()  # Raises if there is no such file.
    match _file_kind(path):
        case "snapshot":
            name = _RENAMED_SNAPSHOT.search(path.name)
            return [NumberedFile(path, _zxid_in(name) if name else NO_ZXID)], []
        case "log":
            name = _LOG_NAME.fullmatch(path.name)
            zxid = _zxid_in(name) if name else int.from_bytes(_head(path)[_FIRST_ZXID], signed=True)
            return [], [NumberedFile(path, zxid)]
        case "compressed log":
            raise _error(f"{path} is a compressed log. Unpack it first.")
        case "configuration":
            from zkui.sources.datadir.zoo_cfg import configured_folder

            snapshots, logs = _list_folder(configured_folder(path, "dataDir"))
            if with_logs:
                logs = _list_folder(configured_folder(path, "dataLogDir", "dataDir"))[1]
            return snapshots, logs
    raise _error(f"{path} is not a data directory, a snapshot, a transaction log or a zoo.cfg.")


def _list_folder(folder: Path) -> tuple[list[NumberedFile], list[NumberedFile]]:
    if (folder / VERSION_FOLDER).is_dir():
        folder /= VERSION_FOLDER
    paths = sorted(folder.iterdir())
    for path in paths:
        # Leaving either out would pass off an earlier moment as the latest.
        if (name := _COMPRESSED_LOG.fullmatch(path.name)) and not (folder / name[1]).exists():
            raise _error(f"{path} is a compressed log. Unpack it, or move it out of the folder.")
        if _LOG_NAME.fullmatch(path.name) and path.is_symlink() and not path.exists():
            raise _error(f"{path} is a link to {path.readlink()}, which is missing.")
    return _numbered(paths, _SNAPSHOT_NAME), _numbered(paths, _LOG_NAME)


def _numbered(paths: list[Path], pattern: re.Pattern[str]) -> list[NumberedFile]:
    names = ((path, pattern.fullmatch(path.name)) for path in paths)
    files = [NumberedFile(path, _zxid_in(name)) for path, name in names if name and path.is_file()]
    # Of a snapshot and its compressed copy, the plain one comes last, and so is tried first.
    return sorted(files, key=lambda file: (file.zxid, -len(file.path.name)))


def _zxid_in(name: re.Match[str]) -> int:
    return int.from_bytes(int(name[1], 16).to_bytes(8), signed=True)


def _file_kind(path: Path) -> str | None:
    # Reading from a pipe would take the start of an export away from its reader.
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    try:
        head = _head(path)
    except OSError:
        head = b""
    if head.startswith(LOG_MAGIC):
        return "log"
    if head.startswith((SNAPSHOT_MAGIC, SNAPPY_MAGIC)) or _is_gzipped_snapshot(head):
        return "snapshot"
    # By name too, so that an empty, damaged or unreadable file gets the right error.
    if _SNAPSHOT_NAME.fullmatch(path.name):
        return "snapshot"
    if _LOG_NAME.fullmatch(path.name):
        return "log"
    if _COMPRESSED_LOG.fullmatch(path.name):
        return "compressed log"
    # An export may have any name, and may hold a zoo.cfg, but only as an indented value.
    separator = rb"[ \t=:]" if _CONFIGURATION_SUFFIXES.intersection(path.suffixes) else rb" *="
    setting = re.search(rb"(?im)^(\xef\xbb\xbf)?(dataDir|tickTime|clientPort)" + separator, head)
    return "configuration" if setting or path.name.lower() == "zoo.cfg" else None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _is_gzipped_snapshot(head: bytes) -> bool:
    try:
        return zlib.decompressobj(wbits=31).decompress(head, 4) == SNAPSHOT_MAGIC
    except zlib.error:
        return False


def _nothing_found(path: Path) -> InputError:
    problem = f"{path} holds no snapshot.ZXID or log.ZXID, and no {VERSION_FOLDER} with them."
    if not path.is_dir():
        return _error(f"The folders that {path} names hold no snapshot.ZXID or log.ZXID.")
    nearby = [found.parent for found in path.glob(f"*/{VERSION_FOLDER}")]
    nearby += path.glob("conf/zoo.cfg")
    if nearby:
        problem += f" Try {' or '.join(map(str, sorted(nearby)[:3]))}."
    return _error(problem)


def _error(message: str) -> InputError:
    return InputError(printable(message))
