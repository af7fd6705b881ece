"""Unpacks a gzip or snappy snapshot into a temporary file that has no name."""

import gzip
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path

from zkui.errors import InputError
from zkui.sources.datadir import limits
from zkui.sources.datadir.files import GZIP_MAGIC, SNAPPY_MAGIC, SNAPSHOT_MAGIC
from zkui.sources.datadir.records import DamagedFile
from zkui.znodes import units
from zkui.znodes.printable import printable

_BLOCK = 2**20
_SNAPPY_HEADER_BYTES = len(SNAPPY_MAGIC) + 8
_CUT = "the compressed data is cut short"


def unpack(packed: BufferedReader, path: Path) -> BufferedReader:
    is_gzip = packed.peek().startswith(GZIP_MAGIC)
    blocks = _gzip_blocks(packed, path) if is_gzip else _snappy_blocks(packed, path)
    size = os.fstat(packed.fileno()).st_size
    limit = max(limits.MAX_UNPACKED_BYTES, limits.MAX_UNPACKED_RATIO * size)
    # Not `gettempdir`, whose last resort is the working folder. That may be the data directory.
    folder = os.environ.get("TMPDIR") or "/tmp"
    with ExitStack() as stack:
        try:
            unpacked = stack.enter_context(tempfile.TemporaryFile(dir=folder))
        except OSError as error:
            cause = f"{folder}: {error.strerror}. Set TMPDIR to another folder"
            raise _refusal(path, cause) from None
        room = shutil.disk_usage(folder).free - limits.MIN_FREE_BYTES
        total = 0
        for block in blocks:
            if total == 0 and not SNAPSHOT_MAGIC.startswith(block[:4]):
                raise DamagedFile(path, 0, "what is compressed in it is not a snapshot")
            total += len(block)
            if total > limit:
                raise _refusal(
                    path,
                    f"it grows past {units.size(limit)}, over {limits.MAX_UNPACKED_RATIO} times "
                    "its size. If that is right, unpack it with gunzip first",
                )
            if total > room:
                raise _refusal(path, f"{folder} has too little room. Set TMPDIR to another folder")
            unpacked.write(block)
        unpacked.flush()
        return os.fdopen(os.dup(unpacked.fileno()), "rb")


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(printable(f"Cannot unpack {path}: {cause}."))


def _gzip_blocks(packed: BufferedReader, path: Path) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=packed) as stream:
            while block := stream.read(_BLOCK):
                yield block
    except EOFError:
        raise DamagedFile(path, packed.tell(), _CUT) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise DamagedFile(path, packed.tell(), f"the gzip data is invalid ({error})") from None


def _snappy_blocks(packed: BufferedReader, path: Path) -> Iterator[bytes]:
    """The blocks of snappy-java's stream: after a header, each is a length and raw snappy."""
    from cramjam import DecompressionError, snappy

    def take(length: int) -> bytes:
        content = packed.read(length)
        if len(content) < length:
            raise DamagedFile(path, packed.tell(), _CUT)
        return content

    take(_SNAPPY_HEADER_BYTES)
    while packed.peek(1):
        offset = packed.tell()
        length = int.from_bytes(take(4))
        try:
            if length <= limits.MAX_SNAPPY_BLOCK_BYTES:
                block = take(length)
                length = snappy.decompress_raw_len(block)
            if length > limits.MAX_SNAPPY_BLOCK_BYTES:
                raise DamagedFile(path, offset, f"a snappy block claims {length:,} bytes")
            yield bytes(snappy.decompress_raw(block))
        except DecompressionError:
            raise DamagedFile(path, offset, "a snappy block is invalid") from None
