"""Reads a moment as people type it: `03:11`, `2027-01-04T03:11Z` or `-10m`."""

import re
from datetime import UTC, datetime, time, timedelta

from zkui.errors import InputError
from zkui.znodes.printable import printable

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_AMOUNT = r"([0-9]{1,9})(min|[smhd])"
_ZONE = r"(?:Z|[+-][0-9]{2}(?::?[0-9]{2})?)?"
_CLOCK = rf"[0-9]{{2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:[.,][0-9]+)?)?{_ZONE}"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"


def parse_when(text: str, now: float) -> float:
    """The moment in seconds since 1970. Without a zone it is local time.

    A time of day means its latest occurrence, so just after midnight `23:50` is yesterday's.
    """
    word = re.sub(" ?UTC$", "Z", text.strip().upper())
    word = re.sub(r"(^|[T ])(?=[0-9]:)", r"\g<1>0", word)
    word = re.sub(" (?=[Z+-])", "", word)
    if re.fullmatch(f"-(?:{_AMOUNT})+", word.lower()):
        return now - sum(int(n) * _SECONDS[unit] for n, unit in re.findall(_AMOUNT, word.lower()))
    try:
        if re.fullmatch(_DATE, word):
            return datetime.fromisoformat(word).timestamp()
        if re.fullmatch(f"{_DATE}[T ]{_CLOCK}", word):
            return _seconds(datetime.fromisoformat(word), now)
        if re.fullmatch(_CLOCK, word):
            return _latest(time.fromisoformat(word), now)
    except (ValueError, OverflowError):
        raise InputError(f"There is no such time as '{printable(text)}'.") from None
    raise InputError(
        f"'{printable(text)}' is not a time. Write it as 03:11, as 2027-01-04T03:11Z, "
        "or as -10m for ten minutes ago (the units are s, m, h and d)."
    )


def _latest(clock: time, now: float) -> float:
    today = datetime.combine(datetime.fromtimestamp(now, clock.tzinfo).date(), clock)
    has_come = min(today.timestamp(), today.replace(fold=1).timestamp()) <= now
    return _seconds(today if has_come else today - timedelta(days=1), now)


def _seconds(moment: datetime, now: float) -> float:
    """Refuses a local time that the clocks skipped, or have shown twice."""
    first, second = moment.timestamp(), moment.replace(fold=1).timestamp()
    if first > second:
        raise InputError(f"The clocks were put forward, so there was no {moment} here.")
    if first < second <= now:
        both = (datetime.fromtimestamp(each, UTC).astimezone() for each in (first, second))
        raise InputError(
            f"The clocks were put back, so {moment} came twice here. "
            f"Write {' or '.join(each.isoformat() for each in both)}."
        )
    return first
