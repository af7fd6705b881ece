"""Recognises the names of lock nodes, and puts them in the order in which they get the lock."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence

from zkui.applications.contenders import LockKind, LockName, LockRole, NamePattern, roles
from zkui.applications.known_systems import SYSTEMS
from zkui.znodes import paths

_PATTERNS: list[NamePattern] = sorted(
    (pattern for system in SYSTEMS for pattern in system.lock_patterns),
    key=lambda pattern: pattern.only_if_ephemeral,
)
# The dash is the sign of a negative counter, which makes it eleven characters long.
_SEQUENTIAL = [(re.compile(f"(?:{s.regex})-?").fullmatch, s) for s in _PATTERNS if s.sequential]
_NOT_SEQUENTIAL = [(re.compile(s.regex).fullmatch, s) for s in _PATTERNS if not s.sequential]
_TIME_OR_UUID = re.compile(r".*[0-9]{13}|.*-[0-9a-f]{12}")


@functools.lru_cache(maxsize=1024)
def _pattern_of(stem: str) -> NamePattern:
    return next(pattern for matches, pattern in _SEQUENTIAL if matches(stem))


def lock_names_among(names: Iterable[str]) -> list[LockName]:
    """The lock names, sorted. Beside a library's own nodes, other sequential ones are ignored."""
    found = []
    for name in names:
        for matches, pattern in _NOT_SEQUENTIAL:
            if matches(name):
                found.append(LockName("", 0, False, name, pattern))
                break
        else:
            if name[-9:].isdigit() and (number := paths.sequence(name)) is not None:
                pattern = _pattern_of(stem := name[:-10])
                priority = stem.rstrip("-") if pattern.has_priority else ""
                found.append(LockName(priority, number, pattern.access == "read", name, pattern))
    if any(n.pattern.sequential and not n.pattern.only_if_ephemeral for n in found):
        found = [lock_name for lock_name in found if not lock_name.pattern.only_if_ephemeral]
    return sorted(found)


def leader_keys_among(parent: str, names: Sequence[str]) -> Iterator[LockName]:
    """The children by which a known system's leader holds its place."""
    for system in SYSTEMS:
        if system.leader_key and (name := system.leader_key(parent, names)):
            pattern = NamePattern(re.escape(name), system.name, LockKind.ELECTION, sequential=False)
            yield LockName("", 0, False, name, pattern)


def holders_among(names: Iterable[str]) -> set[str]:
    """The names that hold a lock or lead an election. Names do not say who holds a semaphore."""
    counted = (name for name in names if not _TIME_OR_UUID.fullmatch(name))
    lock_names = [n for n in lock_names_among(counted) if n.pattern.kind is not LockKind.SEMAPHORE]
    their_roles = zip(lock_names, roles(lock_names), strict=True)
    return {n.name for n, role in their_roles if role in (LockRole.HOLDER, LockRole.LEADER)}
