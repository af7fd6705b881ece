"""gzip, as Curator writes it when compression is on."""

import zlib

from zkui.znodes.codecs.inflating import GZIP_FRAME, inflate, stray_bytes
from zkui.znodes.codecs.layer import Layer, Undecodable

MAGIC = (b"\x1f\x8b\x08",)

_MOST_MEMBERS = 64
_FIXED_HEADER = 10
_HAS_CHECKSUM, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16


def unwrap(data: bytes, limit: int) -> Layer:
    members: list[bytes] = []
    stored = data
    while data.startswith(MAGIC):
        if len(members) == _MOST_MEMBERS:
            raise Undecodable("gzip", f"It joins more than {_MOST_MEMBERS} gzip streams.")
        member, data = inflate("gzip", data, limit, GZIP_FRAME, sum(map(len, members)))
        members.append(member)
    if data:
        raise stray_bytes("gzip", data)

    def wrap(new: bytes) -> bytes:
        return _header(stored) + zlib.compress(new, wbits=GZIP_FRAME)[_FIXED_HEADER:]

    # An extra field may describe the content, as BGZF's length of the block does.
    return Layer("gzip", b"".join(members), None if stored[3] & _HAS_EXTRA else wrap)


def _header(stream: bytes) -> bytes:
    """A valid stream's header, with its time, file name and comment."""
    flags, end = stream[3], _FIXED_HEADER
    for field in _HAS_NAME, _HAS_COMMENT:
        if flags & field:
            end = stream.index(0, end) + 1
    return stream[: end + 2 if flags & _HAS_CHECKSUM else end]
