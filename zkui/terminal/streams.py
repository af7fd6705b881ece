"""Makes the standard streams safe to use, even if they are closed or not UTF-8."""

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_STDIN, _STDOUT, _STDERR = 0, 1, 2


class _LossyFile(io.FileIO):
    """A stream that ignores errors, so that a closed stderr never stops a write to a server."""

    def write(self, data: "ReadableBuffer") -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def set_up_streams() -> None:
    """Set up the streams. A closed one is replaced, or the next socket would get its number."""
    if sys.stdin is None:
        _move_descriptor(os.open(os.devnull, os.O_RDONLY), _STDIN)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(_STDIN, closefd=False)))
    if sys.stdout is None:
        # Data that goes nowhere is no success, so this is a pipe that has lost its reader.
        reader, writer = os.pipe()
        os.close(reader)
        _move_descriptor(writer, _STDOUT)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(io.FileIO(_STDOUT, "w", closefd=False)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Over SSH the locale may be Latin-1 or ASCII, which lack most of what a node can hold.
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stderr is None:
        _move_descriptor(os.open(os.devnull, os.O_WRONLY), _STDERR)
    sys.stderr = io.TextIOWrapper(
        io.BufferedWriter(_LossyFile(_STDERR, "w", closefd=False)),
        sys.stdout.encoding,
        "backslashreplace",
        line_buffering=True,
    )


def colour_is_wanted() -> bool:
    """Whether the environment allows colour on a terminal."""
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _move_descriptor(descriptor: int, number: int) -> None:
    if descriptor != number:
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.set_inheritable(number, True)
