"""Private files that do not outlive zkui."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from zkui.termination import on_termination, uninterrupted

_DESCRIPTORS = "/proc/self/fd"


class TemporaryFile:
    """Where the system allows it, the file has no name until it is asked for one.

    Until then not even SIGKILL or a power cut leaves it behind. macOS and NFS do not allow it.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / f".zkui-{os.urandom(8).hex()}.tmp"
        descriptor = _open_unnamed(folder)
        self._has_name = descriptor is None
        if descriptor is None:
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        self.stream = os.fdopen(descriptor, "wb")

    def named(self) -> Path:
        """Its path, at which all that was written can be read."""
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
    """It is removed when the block or zkui ends, unless it has been renamed."""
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
