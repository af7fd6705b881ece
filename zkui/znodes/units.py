"""Sizes, times and counts as people read them."""

import time

from zkui.znodes.printable import printable

_SPANS = ((365 * 86400, "y"), (86400, "d"), (3600, "h"), (60, "min"))


def size(count: int) -> str:
    for scale, unit in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count} B"


def signed_size(count: int) -> str:
    return ("+" if count > 0 else "-" if count < 0 else "") + size(abs(count))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: list[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def listed(names: list[str], most: int = 3) -> str:
    """The first few names, safe to put on a terminal."""
    return printable(first_few(names, most))


def span(seconds: float) -> str:
    for length, unit in _SPANS:
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return f"{int(seconds)} s"


def age(milliseconds: int) -> str:
    seconds = time.time() - milliseconds / 1000
    # The server's clock may be ahead of this one.
    return f"{span(max(seconds, 0))} ago" if seconds > -5 else f"in {span(-seconds)}"


def moment(milliseconds: int) -> str:
    """A date and time in the local time zone."""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(milliseconds / 1000))


def brief_moment(milliseconds: int) -> str:
    """The time of day if it is today, or else the day and the minute."""
    then = time.localtime(milliseconds / 1000)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)


def clock(seconds: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(seconds))
