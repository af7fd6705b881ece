"""Reading small files, and replacing files whole or not at all."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from zkui.errors import InputError, ZkuiError

_CHUNK = 1 << 16


def user_path(text: str) -> Path:
    """A path with ~ expanded. Unlike `Path.expanduser`, an unknown user is no error here."""
    check_file_name(Path(text))
    return Path(os.path.expanduser(text))  # noqa: PTH111


def read_limited(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    content = io.BytesIO()
    try:
        with check_file_name(path).open("rb") as file:
            # A pipe has no size, and one read of `limit` bytes would reserve them all.
            size = os.fstat(file.fileno()).st_size
            while size <= limit and (chunk := file.read(_CHUNK)):
                content.write(chunk)
                size = max(size, content.tell())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if size > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    return content.getvalue()


def decode_text(content: bytes, file: Path | str, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        # The position counts from after a byte order mark, as does `object`.
        line = error.object.count(b"\n", 0, error.start)
        raise error_at(file, line, "not UTF-8 text. Save the file as UTF-8.") from None


def error_at(file: Path | str, line: int, problem: str) -> InputError:
    """An error about one line of a file. `line` counts from 0."""
    return InputError(f"{file}, line {line + 1}: {problem}")


def check_file_name(path: Path) -> Path:
    """Refuse a name with a null character, for which Python raises ValueError, not OSError."""
    if "\0" in str(path):
        raise InputError("A file's name cannot hold a null character.")
    return path


@contextmanager
def atomic_write(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """A stream that replaces the file when the block ends, unless the block raises.

    A symlink is followed. A device or a pipe, such as /dev/null, is written to directly.
    """
    try:
        if check_file_name(path).exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
        else:
            with _replacement(Path(os.path.realpath(path)), mode) as stream:
                yield stream
    except OSError as error:
        raise ZkuiError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def _replacement(target: Path, mode: int) -> Iterator[BinaryIO]:
    from zkui.temporary_files import temporary_file

    # A rename asks only the folder's permissions, and would defeat a write-protected file.
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is write-protected")
    with temporary_file(target.parent) as draft:
        yield draft.stream
        draft.stream.flush()
        os.fchmod(draft.stream.fileno(), mode)
        os.fsync(draft.stream.fileno())
        draft.named().replace(target)
    sync_folder(target.parent)


def sync_folder(path: Path) -> None:
    """Put the folder's list of names on disk."""
    with _open_folder(path) as folder:
        os.fsync(folder)


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Wait until no other zkui is changing the files of this folder, which is made if need be.

    The lock is on the folder, since each edit replaces its file, and a lock file would stay behind.
    """
    import fcntl

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _open_folder(folder) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise ZkuiError(f"Cannot write in {folder}: {error.strerror}.") from None


@contextmanager
def _open_folder(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
