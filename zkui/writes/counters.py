"""Restores sequence counters and data versions, which no request can set.

Only creating a child moves a counter, and only a set moves a version, so each step costs a write.
Planners ask for every step that is needed, and the policy applies the user's waivers and the limit.
"""

import dataclasses
import fnmatch
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from zkui.connections import requests
from zkui.connections.errors import Refused
from zkui.connections.requests import ANY_VERSION, Request
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.stat import COUNTER_RANGE

LONGEST_ADVANCE = 20_000_000
"""The most steps that one plan may take, over all of its nodes."""

COUNTER_CHILD = "zkui-advancing-the-counter"

_STEPS_A_SECOND = 50_000
_LOGGED_BYTES_A_STEP = 110
"""Not counting the path and the data."""
_MOST_NAMED = 20


def advance(path: str, wanted: int, reached: int) -> list[Change]:
    """The change, if one is needed, that takes a sequence counter up to `wanted`.

    `reached` is the node's counter now (0 for a new node), plus the children that the plan creates.
    """
    short = wanted % COUNTER_RANGE - reached
    return [Change(Action.ADVANCE, path, number=short)] if short > 0 else []


def raise_version(
    path: str, data: bytes | None, wanted: int, reached: int = 0, czxid: int | None = None
) -> list[Change]:
    """The change, if one is needed, that takes a data version up to `wanted`.

    `data` and `reached` are the node's value and version after the plan's earlier changes. The
    change sets that same value `number` times, so ACLs, quotas and undo treat it as any other set.
    """
    if wanted <= reached:
        return []
    change = Change(Action.SET_DATA, path, data, old_data=data, version=reached, czxid=czxid)
    change.number = wanted - reached
    return [change]


def for_copies(copies: Mapping[str, Node]) -> list[Change]:
    """The changes that restore a copied subtree's counters. `copies` maps paths to originals."""
    children = Counter(map(paths.parent, copies))
    changes = []
    for path, node in copies.items():
        changes += raise_version(path, node.data, node.version)
        changes += advance(path, node.sequence, children[path])
    return changes


def raises_version(change: Change) -> bool:
    return change.action is Action.SET_DATA and change.number > 0


def is_repeated(change: Change) -> bool:
    """Whether the change takes `number` steps. `split_steps` builds their requests."""
    return change.action is Action.ADVANCE or raises_version(change)


def limit_cost(plan: Plan, waived: Sequence[str], agrees: Callable[[str], bool]) -> None:
    """Drops the steps that the user waives, refuses too many, and notes what the rest cost.

    `waived` holds paths or globs. `agrees` may ask whether to waive those that cost too much.
    """
    repeated = list(filter(is_repeated, plan.changes))
    dropped = {change.path for change in repeated if _matches(change.path, waived)}
    costly = _too_costly([change for change in repeated if change.path not in dropped])
    if costly and not agrees(f"{_refusal(costly)} Go on without restoring these?"):
        raise Refused(
            f"{_refusal(costly)} If no application relies on these, leave out each with "
            "--skip-counter PATH, which also takes a glob. The other counters are still restored."
        )
    dropped.update(change.path for change in costly)
    if dropped:
        named = units.listed(sorted(dropped), _MOST_NAMED)
        plan.changes = [c for c in plan.changes if not (c.path in dropped and is_repeated(c))]
        plan.notes.append(
            f"Not restored, as you chose: the counter of {named}. "
            "Numbers that were already handed out there will be handed out again."
        )
    _note_cost(plan, [change for change in repeated if change.path not in dropped])


def split_steps(change: Change, most_parts: int) -> Iterator[tuple[Change, list[Request[Any]]]]:
    """Splits a repeated change into shares. The requests of each share must go in one `multi`.

    Inside a `multi`, nobody ever sees the child that moves a counter.
    """
    child = paths.join(change.path, COUNTER_CHILD)
    pair = [requests.create(child, None, acls.OPEN), requests.delete(child, ANY_VERSION)]
    step = max(most_parts // 2, 1)
    for done in range(0, change.number, step):
        share = dataclasses.replace(change, number=min(step, change.number - done))
        if change.action is Action.ADVANCE:
            yield share, pair * share.number
        else:
            share.version += done
            versions = range(share.version, share.version + share.number)
            yield share, [requests.set_data(share.path, share.data, each) for each in versions]


def _matches(path: str, globs: Sequence[str]) -> bool:
    return any(
        spelling == glob or fnmatch.fnmatchcase(spelling, glob)
        for glob in (each.rstrip("/") or paths.ROOT for each in globs)
        for spelling in (path, paths.name(path))
    )


def _too_costly(repeated: list[Change]) -> list[Change]:
    """The fewest changes without which the rest are within the limit, longest first."""
    excess, costly = sum(change.number for change in repeated) - LONGEST_ADVANCE, []
    for change in sorted(repeated, key=lambda change: -change.number):
        if excess <= 0:
            break
        costly.append(change)
        excess -= change.number
    return costly


def _refusal(costly: list[Change]) -> str:
    named = units.listed([f"{change.path} (+{change.number:,})" for change in costly], _MOST_NAMED)
    return (
        f"These counters are too far behind to restore: {named}. They alone would take "
        f"{_cost(costly)}, and the limit is {LONGEST_ADVANCE:,} steps for all counters together. "
        "Without them, numbers that were already handed out will be handed out again."
    )


def _note_cost(plan: Plan, repeated: list[Change]) -> None:
    if (steps := sum(change.number for change in repeated)) > _STEPS_A_SECOND:
        longest = max(repeated, key=lambda change: change.number)
        plan.notes.append(
            f"Restoring the counters takes {steps:,} steps: {_cost(repeated)}. Recursive watchers "
            f"see every step. The longest is {printable(longest.path)} (+{longest.number:,}); "
            "--skip-counter leaves one out."
        )


def _cost(repeated: list[Change]) -> str:
    seconds = max(sum(change.number for change in repeated) // _STEPS_A_SECOND, 1)
    logged = sum(
        change.number * (_LOGGED_BYTES_A_STEP + 2 * len(change.path) + len(change.data or b""))
        for change in repeated
    )
    time = units.count(seconds, "second") if seconds < 120 else units.count(seconds // 60, "minute")
    return f"about {time} and {units.size(logged)} of transaction log on each server"
