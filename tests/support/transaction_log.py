"""Reads a server's own transaction log."""

import struct

_FILE_HEADER = 16
_RECORD_HEADER = struct.Struct("!qi")
_ZXID_OFFSET = 12


def logged_sizes(server):
    """The length of each record, by its zxid."""
    sizes = {}
    for file in (server.folder / "data" / "version-2").glob("log.*"):
        log, offset = file.read_bytes(), _FILE_HEADER
        while length := _RECORD_HEADER.unpack_from(log, offset)[1]:
            offset += _RECORD_HEADER.size
            sizes[struct.unpack_from("!q", log, offset + _ZXID_OFFSET)[0]] = length
            offset += length + 1
    return sizes
