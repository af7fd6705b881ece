"""Znode paths. They are checked, never repaired: a repaired path may name another node."""

import re
from collections.abc import Iterator

from zkui.errors import InputError
from zkui.znodes.printable import printable

ROOT = "/"
SYSTEM = "/zookeeper"
QUOTAS = f"{SYSTEM}/quota"
QUOTA_USAGE = "zookeeper_stats"
"""The name of the nodes under QUOTAS whose data the server itself keeps current."""
_OUTSIDE = "/.."
"""Begins the path of a node outside the chroot. `check` refuses it, so no input can name one."""

# The server checks UTF-16 units, so its ban on surrogates covers everything above U+FFFF.
ILLEGAL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\uf8ff\ufff0-\U0010ffff]")
_BAD_SEGMENT = re.compile(r"/\.{0,2}(?:/|\Z)")
_SEQUENCE = re.compile(r"(?:[0-9]{10}|-0[0-9]{8})\Z")
# Past 2³¹ the counter turns negative. Only a doubled dash tells its sign from a separator.
_NEGATIVE_SEQUENCE = re.compile(r"(?<=[-_])-[0-9]{9,10}\Z")
_SURELY_A_COUNTER = 1_000_000
# Seconds since 1970 (2008 on), with or without fractions, or a date as 2024013123[59[59[999]]].
_TIMESTAMP = re.compile(
    r"(?<![0-9])(?:(?:1[2-9]|2[01])[0-9]{8}(?:[0-9]{3}){0,3}"
    r"|20[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9][0-2][0-9](?:[0-5][0-9]){1,2}(?:[0-9]{3})?)\Z"
)


class PathError(InputError):
    """A path that ZooKeeper would not accept."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"Invalid path '{printable(path)}': {problem}.")
        self.path = path


def check(path: str) -> str:
    """Return the path if the server would take it exactly as it is."""
    if path == ROOT:
        return path
    if not path.startswith("/"):
        problem = "it must start with /" if path else "it is empty"
    elif illegal := ILLEGAL.search(path):
        problem = f"ZooKeeper does not allow U+{ord(illegal[0]):04X} in a name"
    elif segment := _BAD_SEGMENT.search(path):
        problem = {"/": "it ends with /", "//": "it has an empty name (//)"}.get(
            segment[0], ". and .. are not names"
        )
    else:
        return path
    raise PathError(path, problem)


def check_internal(path: str) -> str:
    """Like `check`, but it also takes what `outside` gives."""
    check(on_server(ROOT, path))
    return path


def outside(chroot: str, whole: str) -> str:
    """The path by which a client with this chroot reaches any node, as it must for quotas."""
    return whole if chroot == ROOT else under(_OUTSIDE, whole)


def on_server(chroot: str, path: str) -> str:
    """The whole path of the node that a client with this chroot means by `path`."""
    if path.startswith(_OUTSIDE) and is_within(path, _OUTSIDE):
        return relative(path, _OUTSIDE)
    return under(chroot, path)


def join(parent: str, child: str) -> str:
    return f"/{child}" if parent == ROOT else f"{parent}/{child}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def name(path: str) -> str:
    return path.rpartition("/")[2]


def first_name(path: str) -> str:
    """The first name in a path: `app` in `/app/db/url`."""
    return path.split("/", 2)[1]


def depth(path: str) -> int:
    return 0 if path == ROOT else path.count("/")


def ancestors(path: str) -> Iterator[str]:
    """The parent, its parent, and so on up to the root."""
    while path != ROOT:
        path = parent(path)
        yield path


def is_within(path: str, top: str) -> bool:
    """Whether `path` is `top` or lies below it. `/apple` is not within `/app`."""
    return top in (ROOT, path) or path.startswith(top + "/")


def under(top: str, path: str) -> str:
    """Where `path` lands when the root is moved to `top`."""
    if top == ROOT:
        return path
    return top if path == ROOT else top + path


def relative(path: str, top: str) -> str:
    """The inverse of `under`, for a path within `top`."""
    return path if top == ROOT else path[len(top) :] or ROOT


def looks_sequential(name: str, parent_counter: int = 0) -> bool:
    """Guess from its name whether a node is sequential, which the server does not record.

    A name that `ends_in_time` counts only if its parent's counter has passed that number.
    """
    number = sequence(name)
    return number is not None and (number < parent_counter or not ends_in_time(name))


def ends_in_time(name: str) -> bool:
    """Whether a name ends in digits that could be either a counter or a time."""
    return (sequence(name) or 0) >= _SURELY_A_COUNTER and bool(_TIMESTAMP.search(name))


def sequence(name: str) -> int | None:
    """The counter that the server appended to a sequential node's name, if it looks like one."""
    match = _NEGATIVE_SEQUENCE.search(name, max(len(name) - 11, 0)) or _SEQUENCE.search(
        name, max(len(name) - 10, 0)
    )
    return int(match[0]) if match and -(2**31) <= int(match[0]) < 2**31 else None
