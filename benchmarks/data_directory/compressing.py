"""Copies of the directory with compressed snapshots, in the framing that a server writes."""

import functools
import gzip
import shutil
import struct

from cramjam import snappy

from benchmarks.data_directory.building import PLAIN, numbered

_JAVA_GZIP_LEVEL = 6
_SNAPPY_HEADER = b"\x82SNAPPY\0" + struct.pack(">ii", 1, 1)
_SNAPPY_BLOCK = 32 * 1024


def _gzip(source, file):
    with gzip.open(file, "wb", _JAVA_GZIP_LEVEL) as target:
        shutil.copyfileobj(source, target)


def _snappy(source, file):
    with file.open("wb") as target:
        target.write(_SNAPPY_HEADER)
        for block in iter(functools.partial(source.read, _SNAPPY_BLOCK), b""):
            packed = bytes(snappy.compress_raw(block))
            target.write(len(packed).to_bytes(4) + packed)


COMPRESSIONS = {"gz": _gzip, "snappy": _snappy}


def compress(folder, method):
    plain, data = folder / PLAIN / "version-2", folder / f"{method}.part" / "version-2"
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir(parents=True)
    for file in numbered(plain, "log"):
        (data / file.name).hardlink_to(file)
    for file in numbered(plain, "snapshot"):
        with file.open("rb") as source:
            COMPRESSIONS[method](source, data / f"{file.name}.{method}")
    data.parent.rename(folder / method)
