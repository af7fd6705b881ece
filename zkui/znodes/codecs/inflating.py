"""Decompresses zlib and gzip streams, up to a limit of size."""

import zlib

from zkui.znodes import units
from zkui.znodes.codecs.layer import Undecodable

GZIP_FRAME = 16 + zlib.MAX_WBITS


def inflate(
    label: str, data: bytes, limit: int, frame: int = zlib.MAX_WBITS, spent: int = 0
) -> tuple[bytes, bytes]:
    """The content of one stream, and the bytes after it. `spent` counts against the limit."""
    stream = zlib.decompressobj(frame)
    try:
        content = stream.decompress(data, limit - spent + 1)
    except zlib.error as error:
        cause = str(error).rpartition(": ")[2]
        raise Undecodable(label, f"The {label} data is damaged: {cause}.") from None
    if spent + len(content) > limit:
        raise Undecodable(label, f"It inflates to more than the limit of {units.size(limit)}.")
    if not stream.eof:
        raise Undecodable(label, f"The {label} data is cut short.")
    return content, stream.unused_data


def stray_bytes(label: str, rest: bytes) -> Undecodable:
    """The error for bytes after a stream. Saving would drop them, and they may be needed."""
    count = units.count(len(rest), "unknown byte")
    return Undecodable(label, f"The {label} data is followed by {count}.")
