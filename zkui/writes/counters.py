"""Advances sequence counters, which no request can set."""

from collections.abc import Iterator
from typing import Any

from zkui.connections import requests
from zkui.connections.errors import Refused
from zkui.connections.requests import ANY_VERSION, Request
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths

LONGEST_ADVANCE = 20_000_000

_COUNTER_CHILD = "zkui-advancing-the-counter"


def check_cost(plan: Plan) -> None:
    advance = sum(change.number for change in plan.changes if change.action is Action.ADVANCE)
    if advance > LONGEST_ADVANCE:
        raise Refused(
            f"Restoring the sequence counters takes {advance:,} creates and deletes, and the "
            f"limit is {LONGEST_ADVANCE:,}. An import or copy with --no-sequence skips them."
        )


def advancing(change: Change, most_parts: int) -> Iterator[tuple[Change, list[Request[Any]]]]:
    """An ADVANCE in shares, each with its requests, which must go in one `multi`.

    Only a create moves the counter. Inside a `multi`, nobody ever sees the child.
    """
    child = paths.join(change.path, _COUNTER_CHILD)
    pair = [requests.create(child, None, acls.OPEN), requests.delete(child, ANY_VERSION)]
    step = max(most_parts // 2, 1)
    for done in range(0, change.number, step):
        count = min(step, change.number - done)
        yield Change(Action.ADVANCE, change.path, number=count), pair * count
