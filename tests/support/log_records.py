"""Takes a real transaction log apart and puts it together, to make what servers rarely write."""

import struct
import zlib

from zkui.sources.datadir.files import find_files
from zkui.sources.datadir.logs.log import TransactionLog

FILE_HEADER = b"ZKLG" + struct.pack(">iq", 2, 0)


def open_log(path):
    return TransactionLog(find_files(path).logs)


def transactions(log):
    return [log.transaction(index) for index in range(len(log))]


def bodies_in(*files):
    bodies = []
    for file in files:
        content, place = file.read_bytes(), len(FILE_HEADER)
        while size := int.from_bytes(content[place + 8 : place + 12]):
            bodies.append(content[place + 12 : place + 12 + size])
            place += size + 13
    return bodies


def framed(*bodies):
    return b"".join(
        struct.pack(">qi", zlib.adler32(body), len(body)) + body + b"B" for body in bodies
    )


def zxid_in(body):
    return int.from_bytes(body[12:20])


def with_zxid(body, zxid):
    return body[:12] + zxid.to_bytes(8) + body[20:]


def write_log(folder, bodies, tail=bytes(1000)):
    file = folder / f"log.{zxid_in(bodies[0]):x}"
    file.write_bytes(FILE_HEADER + framed(*bodies) + tail)
    return file
