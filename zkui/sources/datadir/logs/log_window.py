"""A piece of a log file in memory, and the whole records in it."""

import functools
import os
import zlib

import numpy as np
from numpy.typing import NDArray

from zkui.sources.datadir.path_hashes import Integers

FRAME_HEAD = 12
"""The checksum and the length, before a record's body."""
FRAME = FRAME_HEAD + 1
END_MARK = ord("B")
BODY_HEAD = 32
"""Session, cxid, zxid, time and type."""

_PADDING = 64
_SEARCH_BYTES = 1 << 17
_ADLER_BASE = 65521
_BLOCK_BITS = 15
_HEAD = np.dtype(
    [
        ("checksum", ">i8"),
        ("size", ">i4"),
        ("session", ">i8"),
        ("cxid", ">i4"),
        ("zxid", ">i8"),
        ("time", ">i8"),
        ("op", ">i4"),
    ]
)


class LogWindow:
    """Bytes read from a file. A mapping would kill the process if the server cut the file."""

    def __init__(self, descriptor: int, offset: int, size: int) -> None:
        self.offset = offset
        self.bytes = np.empty(size + _PADDING, np.uint8)
        self.view = self.bytes.data
        self.size = os.preadv(descriptor, [self.view[:size]], offset)
        self.bytes[self.size :] = 0
        self._integers = self._at_every_byte(np.dtype(">i4"))

    @functools.cached_property
    def content(self) -> bytes:
        """A copy, from which small pieces are taken more quickly."""
        return bytes(self.view[: self.size])

    def integers(self, places: Integers) -> Integers:
        """The 32-bit integers at these places, none of which may be far past the end."""
        return self._integers[places].astype(np.int64)

    def lengths(self, places: Integers) -> Integers:
        """The lengths or counts at these places: 0 for null, and too large if below that."""
        lengths = self.integers(places)
        lengths[lengths == -1] = 0
        return lengths & 0xFFFFFFFF

    def checksum_places(self) -> Integers:
        """Each place that could hold a checksum: four zeros, and four bytes that are not."""
        integers = self._integers
        return np.flatnonzero((integers[: self.size] == 0) & (integers[4 : self.size + 4] != 0))

    def heads(self, starts: Integers) -> NDArray[np.void]:
        """The fixed fields of the records that start at these places."""
        return self._at_every_byte(np.dtype((np.void, _HEAD.itemsize)))[starts].view(_HEAD)

    def _possible_starts(self) -> Integers:
        """Each place that follows an end mark and starts with a checksum's four zeros."""
        found = [np.zeros(1, np.int64)]
        for start in range(0, self.size, _SEARCH_BYTES):
            piece = self.bytes[start : min(start + _SEARCH_BYTES, self.size) + 1]
            places = np.flatnonzero((piece[:-1] == END_MARK) & (piece[1:] == 0))
            found.append(places + (start + 1))
        starts = np.concatenate(found)
        return starts.compress(self._integers[starts] == 0)

    def sound_records(self) -> tuple[Integers, Integers]:
        """The starts and body sizes of the records from the start, up to the first unsound one."""
        starts = self._possible_starts()
        sizes = self.integers(starts + 8)
        ends = starts + sizes + FRAME
        is_whole = (sizes >= BODY_HEAD) & (ends <= self.size)
        is_whole &= self.bytes.take(ends - 1, mode="clip") == END_MARK
        starts, sizes, ends = starts[is_whole], sizes[is_whole], ends[is_whole]
        # A value can look like a record. Those that the chain of lengths passes over are left out.
        breaks = np.flatnonzero(ends != np.append(starts[1:], -1))
        is_record = np.zeros(len(starts), bool)
        place = 0
        while (first := int(starts.searchsorted(place))) < len(starts) and starts[first] == place:
            last = breaks[breaks.searchsorted(first)]
            is_record[first : last + 1] = True
            place = ends[last]
        starts, sizes = starts[is_record], sizes[is_record]
        count = self._count_right_checksums(starts, sizes) if len(starts) else 0
        return starts[:count], sizes[:count]

    def _count_right_checksums(self, starts: Integers, sizes: Integers) -> int:
        """How many of these adjacent records come before the first with a wrong checksum.

        Adler-32 is linear, so the checksum of a block of records follows from their stored ones.
        One call then checks a block, and finds a damaged record whenever its own checksum would.
        Only the records of a block that fails are checked singly.
        """
        stored = self.integers(starts + 4) & 0xFFFFFFFF
        ends = starts + sizes + FRAME
        firsts = np.flatnonzero(np.diff(starts >> _BLOCK_BITS, prepend=-1))
        stops = np.append(firsts[1:], len(starts))
        block_starts, block_ends = starts[firsts], ends[stops - 1]

        # Adler-32 is two sums: of the bytes, and of each byte times its distance from the end.
        low, high = stored & 0xFFFF, stored >> 16
        plain = low - 1 + END_MARK
        weighted = high - sizes + plain
        distance = sizes + FRAME - 4
        for field in (stored, sizes):
            for shift in (24, 16, 8, 0):
                byte = (field >> shift) & 0xFF
                plain += byte
                weighted += byte * distance
                distance -= 1
        weighted += plain * (np.repeat(block_ends, stops - firsts) - ends)
        expected = (np.add.reduceat(plain, firsts) + 1) % _ADLER_BASE
        expected |= (
            np.add.reduceat(weighted, firsts) + block_ends - block_starts
        ) % _ADLER_BASE << 16
        expected[np.maximum.reduceat(np.maximum(low, high), firsts) >= _ADLER_BASE] = -1

        view = self.view
        blocks = zip(block_starts.tolist(), block_ends.tolist(), strict=True)
        actual = [zlib.adler32(view[start:end]) for start, end in blocks]
        wrong = (
            record
            for block in np.flatnonzero(expected != actual)
            for record in range(firsts[block], stops[block])
            if zlib.adler32(view[starts[record] + FRAME_HEAD : ends[record] - 1]) != stored[record]
        )
        return next(wrong, len(starts))

    def _at_every_byte(self, kind: np.dtype[np.generic]) -> NDArray[np.generic]:
        return np.ndarray((len(self.bytes) - kind.itemsize + 1,), kind, self.bytes, strides=(1,))
