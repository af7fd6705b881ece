"""The bytes of a snapshot, plain or compressed."""

import os
import weakref
import zlib
from pathlib import Path

from zkui.errors import InputError
from zkui.sources.datadir.files import GZIP_MAGIC, SNAPPY_MAGIC
from zkui.znodes.printable import printable

_BLOCK = 2**20
_READ_AHEAD = 16 * 1024


class SnapshotChanged(InputError):
    """A snapshot that was written to after it was opened."""


class SnapshotFile:
    """A snapshot's uncompressed bytes, read by slicing. Any thread may read.

    The file is not mapped: a server that restarts writes its newest snapshot again in place, and
    reading a mapped file that has shrunk ends the process. A purged file stays readable.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._stream = path.open("rb")
            weakref.finalize(self, self._stream.close)
            if self._stream.peek().startswith((GZIP_MAGIC, SNAPPY_MAGIC)):
                from zkui.sources.datadir.snapshots.unpacking import unpack

                with self._stream as packed:
                    self._stream = unpack(packed, path)
                weakref.finalize(self, self._stream.close)
            self._descriptor = self._stream.fileno()
            self._state = self._current_state()
        except OSError as error:
            raise self._unreadable(error) from None

    def __len__(self) -> int:
        return self._state[0]

    def __getitem__(self, part: slice) -> bytes:
        start, stop, _ = part.indices(len(self))
        try:
            content = os.pread(self._descriptor, max(stop - start, 0), start)
            is_same = self._current_state() == self._state
        except OSError as error:
            raise self._unreadable(error) from None
        if not is_same or len(content) < stop - start:
            problem = f"{self.path} was written to while it was open. Open it again."
            raise SnapshotChanged(printable(problem))
        return content

    def _current_state(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def _unreadable(self, error: OSError) -> InputError:
        return InputError(printable(f"Cannot read {self.path}: {error.strerror}."))


class ChecksumReader:
    """Reads ascending slices of a file's first bytes, and checksums those bytes on the way."""

    def __init__(self, file: SnapshotFile, length: int) -> None:
        self.path = file.path
        self._file = file
        self._length = length
        self._start = 0
        self._block = b""
        self._summed = 0
        self._checksum = 1

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> bytes:
        if part.start < self._start or part.stop > self._start + len(self._block):
            self._sum_until(part.start)
            stop = min(max(part.stop, part.start + _READ_AHEAD), self._length)
            self._start, self._block = part.start, self._file[part.start : stop]
            self._add(memoryview(self._block)[self._summed - self._start :])
        return self._block[part.start - self._start : part.stop - self._start]

    def checksum(self) -> int:
        """The Adler-32 of all the bytes, with those that were never asked for."""
        self._sum_until(self._length)
        return self._checksum

    def _sum_until(self, stop: int) -> None:
        while self._summed < stop:
            self._add(self._file[self._summed : min(self._summed + _BLOCK, stop)])

    def _add(self, content: bytes | memoryview) -> None:
        self._checksum = zlib.adler32(content, self._checksum)
        self._summed += len(content)
