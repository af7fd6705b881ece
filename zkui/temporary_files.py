"""Private files that do not outlive zkui."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from zkui.termination import on_termination, uninterrupted

_DESCRIPTORS = "/proc/self/fd"


class TemporaryFile:
    """A private file that has no name until `named` is called.

    So not even SIGKILL leaves it behind. On macOS and NFS it has a name from the start.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / f".zkui-{os.urandom(8).hex()}.tmp"
        descriptor = _open_unnamed(folder)
        self._has_name = descriptor is None
        if descriptor is None:
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        self.stream = os.fdopen(descriptor, "wb")

    def named(self) -> Path:
        """Flush the file, give it a name if it has none, and return its path."""
        self.stream.flush()
        if not self._has_name:
            descriptor = self.stream.fileno()
            # With no `src_dir_fd`, which an absolute path ignores, Python would link the symlink.
            with uninterrupted():
                os.link(f"{_DESCRIPTORS}/{descriptor}", self._path, src_dir_fd=descriptor)
            self._has_name = True
        return self._path

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


@contextlib.contextmanager
def temporary_file(folder: Path) -> Iterator[TemporaryFile]:
    """Create a file that is removed when the block or zkui ends, unless it has been renamed."""
    with on_termination(lambda: TemporaryFile(folder), TemporaryFile.remove) as file:
        try:
            with file.stream:
                yield file
        finally:
            file.remove()


def _open_unnamed(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and Path(_DESCRIPTORS).is_dir():
        with contextlib.suppress(OSError):
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, 0o600)
    return None
