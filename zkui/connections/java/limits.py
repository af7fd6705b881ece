"""Turns Java's size limit and timeouts into a profile's."""

import re

from zkui.connections.java.properties import Setting, Settings
from zkui.connections.profile import DEFAULT_MAX_REQUEST, Profile

_MAX_BUFFER = "jute.maxbuffer"
_TIMES = {
    "zookeeper.request.timeout": "timeout",
    "zookeeper.connection.timeout.ms": "connect_timeout",
    "zookeeper.session.timeout.ms": "session_timeout",
}
_LONGEST_SECONDS = 86_400
_NUMBER = re.compile(r"(?i)\+?(?:(?:0x|#)([0-9a-f]{1,16})|(0[0-7]{0,22})|([1-9][0-9]{0,18}))")


def with_limits(settings: Settings, base: Profile) -> Profile:
    """`base` with each limit that it does not set itself."""
    fields = base._asdict()
    for field, value in _limits(settings).values():
        if fields[field] == Profile._field_defaults[field]:
            fields[field] = value
    return Profile(**fields)


def limit_keys_kept(settings: Settings) -> set[str]:
    return set(_limits(settings))


def _limits(settings: Settings) -> dict[str, tuple[str, float]]:
    """For each key that has an effect, the profile's field and its value."""
    limits: dict[str, tuple[str, float]] = {}
    for key, field in _TIMES.items():
        # To Java, 0 is no timeout.
        if key in settings and (milliseconds := _number(settings[key], "milliseconds")):
            limits[key] = field, min(milliseconds / 1000, _LONGEST_SECONDS)
    # Java's client limits only its replies by this, so a lower one must not refuse a write.
    size = _number(settings[_MAX_BUFFER], "bytes") if _MAX_BUFFER in settings else 0
    if size >= DEFAULT_MAX_REQUEST:
        limits[_MAX_BUFFER] = "max_request", size
    return limits


def _number(setting: Setting, unit: str) -> int:
    """A number as Java's Integer.decode reads it: decimal, hexadecimal or octal."""
    if (match := _NUMBER.fullmatch(setting.value)) and match.lastindex:
        number = int(match[match.lastindex], (16, 8, 10)[match.lastindex - 1])
        if number < 2**31:
            return number
    raise setting.error(f"must be a whole number of {unit}, with no unit, below {2**31}.")
