"""Makes the standard streams safe to use, however they were left to zkui."""

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_STDIN, _STDOUT, _STDERR = 0, 1, 2


class _Lossy(io.FileIO):
    """A notice that nobody reads must neither stop a write halfway nor make it seem to fail."""

    def write(self, data: "ReadableBuffer") -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def settle_streams() -> None:
    """A closed one is filled, or else the next socket or journal would get its number."""
    if sys.stdin is None:
        _place(os.open(os.devnull, os.O_RDONLY), _STDIN)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(_STDIN, closefd=False)))
    if sys.stdout is None:
        # Data that goes nowhere is no success, so this is a pipe that has lost its reader.
        reader, writer = os.pipe()
        os.close(reader)
        _place(writer, _STDOUT)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(io.FileIO(_STDOUT, "w", closefd=False)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Over SSH the locale may be Latin-1 or ASCII, which lack most of what a node can hold.
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stderr is None:
        _place(os.open(os.devnull, os.O_WRONLY), _STDERR)
    sys.stderr = io.TextIOWrapper(
        io.BufferedWriter(_Lossy(_STDERR, "w", closefd=False)),
        sys.stdout.encoding,
        "backslashreplace",
        line_buffering=True,
    )


def colour_is_wanted() -> bool:
    """On a stream that is a terminal."""
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _place(descriptor: int, number: int) -> None:
    if descriptor != number:
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.set_inheritable(number, True)
