"""The files in which a member of an ensemble keeps its epochs."""

import re
from pathlib import Path

from zkui.errors import InputError
from zkui.znodes.stat import split_zxid

_MAX_BYTES = 64
# As Java's readLine and parseLong have it: no byte order mark and no space.
_NUMBER = re.compile(rb"([-+]?[0-9]{1,18})(?:[\r\n]|\Z)")


class _NotANumber(Exception):
    """The name of a file that a server cannot parse."""


def epoch_fault(folder: Path, zxid: int) -> str | None:
    """Why a member that has loaded its data up to `zxid` would refuse these files, if it would."""
    epoch = split_zxid(zxid)[0]
    try:
        current = _read(folder / "currentEpoch", epoch)
        if current < epoch:
            # A crash between writing the file and renaming it leaves this, which a server takes.
            renamed = _read(folder / "currentEpoch.tmp", -1)
            if renamed == -1:
                return f"currentEpoch is {current}, older than the last zxid's epoch, {epoch}."
            current = renamed
        accepted = _read(folder / "acceptedEpoch", epoch)
    except _NotANumber as error:
        return f"{error} does not hold just a number."
    if accepted < current:
        return f"acceptedEpoch is less than currentEpoch, {current}, or is missing."
    return None


def _read(file: Path, default: int) -> int:
    if not file.is_file():
        return default
    try:
        with file.open("rb") as stream:
            number = _NUMBER.match(stream.read(_MAX_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read {file.name}: {error.strerror}.") from None
    if not number:
        raise _NotANumber(file.name)
    return int(number[1])
