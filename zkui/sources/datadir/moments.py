"""Moments of a data directory, and which one a time stands for."""

import re
import time
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zkui.errors import InputError
from zkui.sources.datadir.files import NumberedFile, first_time
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.znodes import units
from zkui.znodes.stat import hex_id
from zkui.znodes.when import parse_when

_MOST_NAMED = 8
_LAST_ZXID = 2**63 - 1
_CLOCK_SKEW = 3600
"""How many seconds the leader's clock may be ahead of this machine's."""


class Moment(NamedTuple):
    """The state after one transaction."""

    zxid: int
    time: int | None
    """In milliseconds, by the leader's clock. None if no log has the transaction."""

    def __str__(self) -> str:
        zxid = hex_id(self.zxid)
        return zxid if self.time is None else f"{zxid} ({units.moment(self.time)})"


class Span(NamedTuple):
    """Consecutive moments that can all be rebuilt exactly."""

    first: Moment
    last: Moment

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


class NoSuchMoment(InputError):
    """A moment that cannot be rebuilt exactly. The message names those that can."""


def spell_spans(spans: Sequence[Span]) -> str:
    return units.first_few(list(map(str, reversed(spans))), _MOST_NAMED)


def moment_at(log: TransactionLog, zxid: int) -> Moment:
    """The moment with its time, if the log has that."""
    count = log.count_until(zxid)
    is_logged = count and log.zxids.item(count - 1) == zxid
    return Moment(zxid, log.times.item(count - 1) if is_logged else None)


def parse_zxid(text: str) -> int | None:
    """The zxid in `0x1f4`, or None if the text is not one."""
    return int(text, 16) if re.fullmatch("0[xX][0-9a-fA-F]{1,16}", text.strip()) else None


def parse_time(when: str) -> float:
    """The seconds since 1970 of a moment that is not a zxid."""
    if re.fullmatch("[0-9]+|[0-9][0-9a-f]{3,}", when.strip()):
        as_hex = f"0x{when.strip()}"
        if when.strip().isdigit() and len(when) < 20:
            as_hex += f", or {int(when):#x} if that number is decimal"
        raise InputError(f"Write a time as 03:11 or -10m, and a zxid as {as_hex}.")
    return parse_when(when, time.time())


def likely_zxid(logs: Sequence[NumberedFile], when: str | None) -> int:
    """A guess at a moment that needs no index: for a time, the middle of the log that has it."""
    if when is None:
        return _LAST_ZXID
    if (zxid := parse_zxid(when)) is not None:
        return zxid
    milliseconds = parse_time(when) * 1000
    for log, following in pairwise(logs):
        if first_time(following) > milliseconds:
            return (log.zxid + following.zxid) // 2
    return _LAST_ZXID


def count_until_time(log: TransactionLog, when: str, seconds: float) -> int:
    """How many of the log's transactions had been made at a time, which was typed as `when`."""
    if not len(log):
        return 0
    is_past = log.times <= round(seconds * 1000)
    # Each place where the clock passed that time. It does so twice if it was set back between.
    counts = (np.flatnonzero(is_past & ~np.append(is_past[1:], False)) + 1).tolist()
    if len(counts) > 1:
        zxids = [hex_id(log.zxids.item(count - 1)) for count in counts]
        raise NoSuchMoment(
            f"The leader's clock was set back, so {when} came more than once. "
            f"Give one of these zxids: {units.first_few(zxids, _MOST_NAMED)}."
        )
    if counts == [len(log)]:
        _require_known_day(when.strip(), seconds, moment_at(log, log.zxids.item(-1)))
    return counts[0] if counts else 0


def _require_known_day(when: str, seconds: float, last: Moment) -> None:
    """Refuse a time after the last transaction that is likely a mistake.

    In a copy from last week, `03:11` would be today's, and give the state after the accident.
    """
    last_day = date.fromtimestamp((last.time or 0) / 1000)
    if seconds > time.time() + _CLOCK_SKEW:
        raise NoSuchMoment(f"{when} is in the future. The last transaction is {last}.")
    if re.match("[0-9]{1,2}:", when) and (day := date.fromtimestamp(seconds)) != last_day:
        raise NoSuchMoment(
            f"The last transaction is {last}, so it is unclear which day's {when} is meant. "
            f"Add the date, as in {last_day}T{when} or {day}T{when}."
        )
