"""Changes the files of a data directory as disks, crashes and people do."""

import struct
import zlib
from typing import NamedTuple

FILE_HEADER, RECORD_HEADER = 16, 12


class Record(NamedTuple):
    """Where a transaction is in its log."""

    zxid: int
    start: int
    size: int

    @property
    def length(self):
        return self.start + 8

    @property
    def body(self):
        return self.start + RECORD_HEADER

    @property
    def end(self):
        """Where its last byte, a B, is."""
        return self.body + self.size


def records_of(log):
    content, start, found = log.read_bytes(), FILE_HEADER, []
    while size := int.from_bytes(content[start + 8 : start + RECORD_HEADER]):
        zxid = struct.unpack_from(">q", content, start + RECORD_HEADER + 12)[0]
        found.append(Record(zxid, start, size))
        start = found[-1].end + 1
    return found


def overwrite(file, offset, content):
    with file.open("r+b") as stream:
        stream.seek(offset)
        stream.write(content)


def flip(file, offset, bits=1):
    overwrite(file, offset, bytes([file.read_bytes()[offset] ^ bits]))


def cut(file, size):
    file.write_bytes(file.read_bytes()[:size])


def forge(log, old, new):
    """Replaces bytes in the first record that has them, and makes its checksum right."""
    offset = log.read_bytes().index(old)
    record = next(each for each in records_of(log) if each.end > offset)
    overwrite(log, offset, new)
    checksum = zlib.adler32(log.read_bytes()[record.body : record.end])
    overwrite(log, record.start, struct.pack(">q", checksum))
    return record.zxid


def at_random(file, chance):
    """Cuts, changes or deletes a file, somewhere before the zeros that pad a log."""
    size = len(file.read_bytes().rstrip(b"\0"))
    offset = chance.randrange(size)
    starts = [record.start for record in records_of(file)] if file.name[:3] == "log" else []
    boundary = chance.choice(starts or [0])
    false_length = struct.pack(">i", chance.choice([-2, -1, 0, 1, 1000, 2**31 - 1]))
    chance.choice(
        [
            file.unlink,
            lambda: cut(file, offset),
            lambda: cut(file, boundary),
            lambda: cut(file, max(size - chance.randrange(1, 70), 0)),
            lambda: flip(file, offset, 1 << chance.randrange(8)),
            lambda: overwrite(file, offset, bytes(512)),
            lambda: overwrite(file, offset, chance.randbytes(64)),
            lambda: overwrite(file, boundary + 8, false_length),
        ]
    )()
