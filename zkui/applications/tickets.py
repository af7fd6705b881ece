"""What the names of a node's children say about who is ahead of whom."""

import functools
import re
from collections.abc import Iterable

from zkui.applications import recipes
from zkui.applications.contenders import LockKind, LockRole, Sign, Ticket, roles
from zkui.applications.layouts import modules_of
from zkui.znodes import paths

RECIPES = modules_of(recipes)
_SIGNS: list[Sign] = sorted(
    (sign for recipe in RECIPES for sign in recipe.SIGNS), key=lambda sign: sign.if_ephemeral
)
# The dash is the sign of a negative counter, which makes it eleven characters long.
_COUNTED = [(re.compile(f"(?:{s.pattern})-?").fullmatch, s) for s in _SIGNS if s.sequential]
_UNCOUNTED = [(re.compile(s.pattern).fullmatch, s) for s in _SIGNS if not s.sequential]
_LOOKALIKE = re.compile(r".*[0-9]{13}|.*-[0-9a-f]{12}")
"""Ends in a time in milliseconds, or in a UUID."""


@functools.lru_cache(maxsize=1024)
def _sign_of(stem: str) -> Sign:
    return next(sign for matches, sign in _COUNTED if matches(stem))


def tickets_among(names: Iterable[str]) -> list[Ticket]:
    """In order. Beside a library's own nodes, others that are merely sequential do not count."""
    found = []
    for name in names:
        for matches, sign in _UNCOUNTED:
            if matches(name):
                found.append(Ticket("", 0, False, name, sign))
                break
        else:
            if name[-9:].isdigit() and (number := paths.sequence(name)) is not None:
                sign = _sign_of(stem := name[:-10])
                priority = stem.rstrip("-") if sign.by_name else ""
                found.append(Ticket(priority, number, sign.access == "read", name, sign))
    if any(ticket.sign.sequential and not ticket.sign.if_ephemeral for ticket in found):
        found = [ticket for ticket in found if not ticket.sign.if_ephemeral]
    return sorted(found)


def holders_among(names: Iterable[str]) -> set[str]:
    """Of a lock or an election. Names alone do not say who holds a semaphore."""
    counted = (name for name in names if not _LOOKALIKE.fullmatch(name))
    tickets = [t for t in tickets_among(counted) if t.sign.kind is not LockKind.SEMAPHORE]
    turns = zip(tickets, roles(tickets), strict=True)
    return {t.name for t, role in turns if role in (LockRole.HOLDER, LockRole.LEADER)}
