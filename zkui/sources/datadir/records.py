"""Reads the fields that snapshots and logs are made of. No length is trusted."""

import struct
from pathlib import Path
from typing import Any, Protocol

from zkui.errors import InputError
from zkui.znodes.acl import AclEntry
from zkui.znodes.printable import printable

INT = struct.Struct(">i")
LONG = struct.Struct(">q")
FILE_HEADER = struct.Struct(">4siq")
"""The magic bytes, the format's version and the database id."""
FORMAT_VERSION = 2
_SMALLEST_ACL_ENTRY = 12


class DamagedFile(InputError):
    """A snapshot or log that is cut short, or is not as a server wrote it."""

    def __init__(self, file: Path, offset: int, cause: str) -> None:
        super().__init__(printable(f"{file} is damaged at byte {offset:,}: {cause}."))
        self.file = file
        self.offset = offset
        self.cause = cause


class Sliceable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> bytes: ...


def decode_string(content: bytes) -> str:
    return content.decode(errors="replace")


class RecordReader:
    """Reads fields in turn from `content[position:end]`.

    `base` is where `content` starts in the file, for error messages.
    """

    def __init__(
        self,
        file: Path,
        content: Sliceable,
        position: int = 0,
        end: int | None = None,
        base: int = 0,
    ) -> None:
        self.file = file
        self.position = position
        self.end = len(content) if end is None else min(end, len(content))
        self._content = content
        self._base = base

    @property
    def remaining(self) -> int:
        return self.end - self.position

    def damaged(self, cause: str) -> DamagedFile:
        return DamagedFile(self.file, self._base + self.position, cause)

    def take(self, length: int) -> bytes:
        start = self.position
        if not 0 <= length <= self.end - start:
            raise self.damaged(f"a field of {length:,} bytes is cut short or has a false length")
        self.position += length
        return self._content[start : self.position]

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size))

    def int32(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def int64(self) -> int:
        return int.from_bytes(self.take(8), signed=True)

    def boolean(self) -> bool:
        return self.take(1) != b"\0"

    def buffer(self) -> bytes | None:
        length = self.int32()
        return None if length == -1 else self.take(length)

    def string(self) -> str:
        """A string. A null one is empty."""
        return decode_string(self.buffer() or b"")

    def count(self, smallest_item: int) -> int:
        """The length of a vector whose items take at least so many bytes each."""
        count = self.int32()
        if count < -1 or count * smallest_item > self.remaining:
            raise self.damaged(f"a list of {count:,} items is cut short or has a false length")
        return max(count, 0)

    def acl(self) -> tuple[AclEntry, ...]:
        entries = []
        for _ in range(self.count(_SMALLEST_ACL_ENTRY)):
            permissions = self.int32()
            entries.append(AclEntry(self.string(), self.string(), permissions))
        return tuple(entries)
