"""Reads what follows a snapshot's nodes, from the end of the file."""

import struct
import zlib
from typing import NamedTuple

from zkui.sources.datadir.records import LONG, DamagedFile
from zkui.sources.datadir.snapshots.snapshot_file import SnapshotFile

END_MARK = b"\0\0\0\1/"
"""The string `/`, which ends the nodes and each seal."""
DIGEST = struct.Struct(">qiq")
_SEAL = struct.Struct(">q5s")
# Either part can be switched off, and nothing in the file says which are there.
_LAYOUTS: tuple[tuple[struct.Struct, ...], ...] = ((DIGEST, LONG), (DIGEST,), (LONG,), ())


class SnapshotDigest(NamedTuple):
    zxid: int
    value: int
    version: int


class SnapshotEnding(NamedTuple):
    end_of_nodes: int
    checksum: int
    """The Adler-32 of all up to there, and of the end mark."""
    digest: SnapshotDigest | None
    last_zxid: int | None


def read_ending(file: SnapshotFile) -> SnapshotEnding:
    for layout in _LAYOUTS:
        length = len(END_MARK) + _SEAL.size + sum(part.size + _SEAL.size for part in layout)
        if length <= len(file) and (ending := _read_as(layout, file, len(file) - length)):
            return ending
    if file[-len(END_MARK) :] == END_MARK:
        raise DamagedFile(file.path, len(file), "it is cut short, or its last checksums are wrong")
    raise DamagedFile(
        file.path,
        len(file),
        "it does not end in a checksum: it is cut short or still being written",
    )


def _read_as(
    layout: tuple[struct.Struct, ...], file: SnapshotFile, start: int
) -> SnapshotEnding | None:
    """The ending, if it has these parts. Each checksum continues the one before it."""
    content = file[start:]
    seal = len(END_MARK)
    checksum, mark = _SEAL.unpack_from(content, seal)
    if not content.startswith(END_MARK) or mark != END_MARK or not 0 <= checksum < 2**32:
        return None
    ending = SnapshotEnding(start, checksum, None, None)
    for part in layout:
        fields = part.unpack_from(content, seal + _SEAL.size)
        next_seal = seal + _SEAL.size + part.size
        checksum = zlib.adler32(content[seal:next_seal], checksum)
        if _SEAL.unpack_from(content, next_seal) != (checksum, END_MARK):
            return None
        seal = next_seal
        if part is LONG:
            ending = ending._replace(last_zxid=fields[0])
        elif fields[0]:  # A server that has no digest yet writes zeros.
            zxid, version, value = fields
            ending = ending._replace(digest=SnapshotDigest(zxid, value, version))
    return ending
