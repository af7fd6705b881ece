"""One log file: finds its sound records, and what lies between and after them."""

import errno
import os
import struct
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from typing import NamedTuple

import numpy as np

from zkui.errors import InputError
from zkui.sources.datadir.files import LOG_MAGIC, NumberedFile
from zkui.sources.datadir.logs.log_window import BODY_HEAD, END_MARK, FRAME, FRAME_HEAD, LogWindow
from zkui.sources.datadir.path_hashes import Integers
from zkui.sources.datadir.records import FILE_HEADER, FORMAT_VERSION, DamagedFile, RecordReader
from zkui.znodes.printable import printable

WINDOW_BYTES = 2 * 2**20
MAX_RECORD_BYTES = 256 * 2**20

_SEARCH_BYTES = 2**16
_MAX_WASTED_BYTES = 4 * MAX_RECORD_BYTES
_FRAME_HEAD = struct.Struct(">qi")


class Records(NamedTuple):
    """Adjacent records whose checksums are right."""

    window: LogWindow
    starts: Integers
    sizes: Integers


class Fault(NamedTuple):
    offset: int
    cause: str
    is_partial: bool = False
    """The file ends in part of a record, as after a crash or during a write."""


class LogFile:
    def __init__(self, file: NumberedFile, keep_open: bool) -> None:
        """An open file can still be read after the server has purged it."""
        self.path, self.zxid = file
        self.size = 0
        self.end = 0
        """Where the last sound record ends. The next scan starts there."""
        self._last_zxid = max(file.zxid - 1, 0)
        self._held: FileIO | None = None
        with self._opened() as descriptor:
            self._status = os.fstat(descriptor)
            if keep_open:
                self._held = FileIO(os.dup(descriptor))
                weakref.finalize(self, self._held.close)
        self.disk_bytes = self._status.st_blocks * 512
        """Without the preallocated hole."""

    def close(self) -> None:
        """From now on, open the file for each read."""
        if self._held:
            self._held.close()
            self._held = None

    def has_only_grown(self) -> bool:
        """Whether the file is still there, and has been neither cut nor replaced."""
        try:
            status = self.path.stat()
        except OSError:
            return False
        return os.path.samestat(status, self._status) and status.st_size >= self.size

    def window(self, offset: int, size: int) -> LogWindow:
        """Bytes that a scan has checked. A server cuts a log, but never rewrites it."""
        with self._opened() as descriptor:
            window = LogWindow(descriptor, offset, size)
        if window.size < size:
            raise self._changed(offset + window.size)
        return window

    def reader(self, offset: int, size: int) -> RecordReader:
        """As `window`, for reading fields."""
        with self._opened() as descriptor:
            content = os.pread(descriptor, size, offset)
        if len(content) < size:
            raise self._changed(offset + len(content))
        return RecordReader(self.path, content, base=offset)

    def record(self, offset: int, size: int) -> RecordReader:
        """A reader at the body of a record that a scan has found."""
        reader = self.reader(offset, FRAME_HEAD + size)
        checksum, _ = reader.unpack(_FRAME_HEAD)
        if zlib.adler32(reader.take(size)) != checksum:
            raise self._changed(offset)
        reader.position = FRAME_HEAD
        return reader

    def scan(self) -> Iterator[Records | Fault]:
        """What has been written since the last scan."""
        with self._opened() as descriptor:
            self.size = os.fstat(descriptor).st_size
            for found in self._scan(descriptor):
                if isinstance(found, Records):
                    last = found.starts[-1:]
                    self.end = found.window.offset + int(last[0] + found.sizes[-1]) + FRAME
                    self._last_zxid = int(found.window.heads(last)["zxid"][0])
                yield found

    def _scan(self, descriptor: int) -> Iterator[Records | Fault]:
        place = written = self.end
        if place == 0:
            header = os.pread(descriptor, FILE_HEADER.size, 0)
            if len(header) < FILE_HEADER.size:
                yield Fault(0, "the file ends within its header", LOG_MAGIC.startswith(header[:4]))
                return
            if FILE_HEADER.unpack(header)[:2] != (LOG_MAGIC, FORMAT_VERSION):
                yield Fault(0, "it does not start as a transaction log does")
            place = FILE_HEADER.size
        while True:
            size = _sound_size(descriptor, place)
            if size is None:
                written = _end_of_data(descriptor, max(place, written))
                if written == place:
                    return
                fault, following = self._examine(descriptor, place, written)
                # A server may have finished the record meanwhile, and gone on writing.
                if _sound_size(descriptor, place) is not None:
                    continue
                yield fault
                if following is None:
                    return
                place = following
                continue
            window = LogWindow(descriptor, place, max(WINDOW_BYTES, size + FRAME))
            starts, sizes = window.sound_records()
            if not len(starts):
                raise self._changed(place)
            yield Records(window, starts, sizes)
            # The next record is read again before it is judged: a read during a write can be torn.
            place += int(starts[-1] + sizes[-1]) + FRAME

    def _examine(self, descriptor: int, place: int, written: int) -> tuple[Fault, int | None]:
        """What is wrong where no sound record starts, and where the next one does."""
        head = os.pread(descriptor, FRAME_HEAD, place)
        checksum, size = _FRAME_HEAD.unpack(head.ljust(FRAME_HEAD, b"\0"))
        is_possible = BODY_HEAD <= size <= MAX_RECORD_BYTES
        end = place + FRAME + size if is_possible else place + FRAME_HEAD + 1
        following = self._next_record(descriptor, place, end, written)
        if following is None and written < end and 0 <= checksum < 2**32:
            if not _has_right_checksum(descriptor, place, checksum, written - place - FRAME):
                return Fault(place, "the last record is not complete", is_partial=True), None
            cause = f"a record has the false length {size:,}"
        elif _has_end_mark(descriptor, place, size):
            cause = "a record has a wrong checksum"
        elif size > MAX_RECORD_BYTES:
            cause = f"a record's length is {size:,}, over the limit of {MAX_RECORD_BYTES:,} bytes"
        elif size == 0:
            cause = "zeros stand where a record should, and more follows them"
        else:
            cause = f"a record does not end where its length, {size:,}, says"
        return Fault(place, cause), following

    def _next_record(self, descriptor: int, place: int, claimed_end: int, end: int) -> int | None:
        """The first sound record after the unsound one at `place`."""
        wasted_bytes = 0
        for offset in range(place + 1, end, _SEARCH_BYTES):
            window = LogWindow(descriptor, offset, _SEARCH_BYTES + FRAME + BODY_HEAD)
            starts = window.checksum_places()
            starts = starts[starts < _SEARCH_BYTES]
            heads = window.heads(starts)
            starts += offset
            # A value may hold a log. So what may be inside it needs a zxid that could follow.
            zxids = heads["zxid"]
            is_new_epoch = zxids >> 32 > self._last_zxid >> 32
            steps = np.where(is_new_epoch, zxids & 0xFFFFFFFF, zxids - self._last_zxid)
            could_follow = (steps > 0) & (steps <= (starts - self.end) // (FRAME + BODY_HEAD) + 1)
            fits = (heads["size"] >= BODY_HEAD) & (starts + heads["size"] + FRAME <= end)
            is_likely = fits & (could_follow | (starts >= claimed_end))
            sizes = heads["size"][is_likely].tolist()
            for start, size in zip(starts[is_likely].tolist(), sizes, strict=True):
                if _has_end_mark(descriptor, start, size):
                    if _sound_size(descriptor, start) is not None:
                        return int(start)
                    if (wasted_bytes := wasted_bytes + size) > _MAX_WASTED_BYTES:
                        return None
        return None

    @contextmanager
    def _opened(self) -> Iterator[int]:
        try:
            if self._held:
                yield self._held.fileno()
            else:
                with self.path.open("rb", buffering=0) as file:
                    yield file.fileno()
        except OSError as error:
            kind = PurgedLog if isinstance(error, FileNotFoundError) else InputError
            raise kind(printable(f"Cannot read {self.path}: {error.strerror}.")) from None

    def _changed(self, offset: int) -> DamagedFile:
        cause = "it was cut or changed while open, as after a change of leader; open it again"
        return DamagedFile(self.path, offset, cause)


class PurgedLog(InputError):
    """A log that was deleted after its folder was listed."""


def _sound_size(descriptor: int, place: int) -> int | None:
    """The body size of the record here, if it is whole and its checksum is right."""
    head = os.pread(descriptor, FRAME_HEAD, place)
    checksum, size = _FRAME_HEAD.unpack(head.ljust(FRAME_HEAD, b"\0"))
    return int(size) if _has_right_checksum(descriptor, place, checksum, size) else None


def _has_end_mark(descriptor: int, place: int, size: int) -> bool:
    is_possible = BODY_HEAD <= size <= MAX_RECORD_BYTES
    return is_possible and os.pread(descriptor, 1, place + FRAME_HEAD + size) == bytes([END_MARK])


def _has_right_checksum(descriptor: int, place: int, checksum: int, size: int) -> bool:
    """Reads in pieces, since the size may be false."""
    if not _has_end_mark(descriptor, place, size):
        return False
    start, end = place + FRAME_HEAD, place + FRAME_HEAD + size
    actual = 1
    for offset in range(start, end, WINDOW_BYTES):
        actual = zlib.adler32(os.pread(descriptor, min(WINDOW_BYTES, end - offset), offset), actual)
    return actual == checksum


def _end_of_data(descriptor: int, place: int) -> int:
    """Where the zeros that end the file begin, at `place` or later."""
    end = place
    while True:
        try:
            # A server preallocates 64 MB as a hole, which this skips unread.
            place = os.lseek(descriptor, place, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return end
            raise
        piece = os.pread(descriptor, _SEARCH_BYTES, place)
        if not piece:
            return end
        if piece != bytes(len(piece)):
            end = place + len(piece.rstrip(b"\0"))
        place += len(piece)
