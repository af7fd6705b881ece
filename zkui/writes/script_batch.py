"""Makes separate reads and writes in few round trips, exactly in their order.

What the writes replace is read for all of them at once. Then each run of writes goes as one
`multi`, with the reads that follow it right behind. A `multi` makes all of its writes or none, and
the next waits for it, so no write overtakes one that failed. `undo` reverts them one by one.

A `multi` cannot set ACLs, so a run of those is sent without waiting, each to another node.
"""

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from typing import Any

from zkui.connections.client import Client, Pending
from zkui.connections.errors import OutcomeUnknown, ServerError
from zkui.connections.requests import Request
from zkui.errors import ZkuiError
from zkui.writes import policy
from zkui.writes.batch_planner import Write, rehearse
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Incomplete
from zkui.writes.plan import Action, Plan

_FRESH_SECONDS = 0.5
"""For how long what was read beforehand counts as just read."""

_Step = Request[Any] | Write | ZkuiError


def run_together(
    client: Client,
    wanted: Sequence[Request[Any] | Plan],
    operator: Operator,
    *,
    record: bool,
    stop_at_failure: bool,
) -> Iterator[object]:
    """The result or error of each, up to the first that has to go by itself and was not made.

    The plans are from `edits`, of one change each, read nothing, and are agreed to.
    No run of writes is sent until the answers before it have been taken. A write that the server
    refused has a count of 0: it may have lost a race, so it is worth another try.
    """
    began, writes = time.monotonic(), [each for each in wanted if isinstance(each, Plan)]
    with contextlib.suppress(ZkuiError):
        inspect = record and client.profile.undo
        rehearsed = rehearse(client, writes, inspect=inspect, stop_at_failure=stop_at_failure)
        for flight in _flights(wanted, iter(rehearsed)):
            yield from _fly(client, flight, operator, record)
            if time.monotonic() > began + _FRESH_SECONDS:
                break


def _flights(
    wanted: Sequence[Request[Any] | Plan], rehearsed: Iterator[Write | ZkuiError]
) -> Iterator[list[_Step]]:
    """Each has some writes and then some reads."""
    flight: list[_Step] = []
    is_full = of_acls = False
    for each in wanted:
        step = each if isinstance(each, Request) else next(rehearsed, None)
        if step is None:
            break
        if isinstance(step, Write) and _sets_acl(step) != of_acls:
            is_full, of_acls = bool(flight), not of_acls
        if is_full and not isinstance(step, Request):
            yield flight
            flight = []
        flight.append(step)
        is_full = isinstance(step, Request) or (isinstance(step, Write) and step.is_last)
    yield flight


def _sets_acl(write: Write) -> bool:
    return write.part.changes[0].action is Action.SET_ACL


def _fly(client: Client, flight: list[_Step], operator: Operator, record: bool) -> Iterator[object]:
    """Gives the answers of the writes even if it then raises over the reads."""
    reads = [step for step in flight if isinstance(step, Request)]
    writes = [step for step in flight if isinstance(step, Write)]
    others = flight[: len(flight) - len(reads)]
    sent: list[Pending[Any]] = []

    def send_reads() -> None:
        with contextlib.suppress(ZkuiError):
            sent.append(client.send(reads))

    applied, parts = Applied(), [write.part for write in writes]
    changes = [change for part in parts for change in part.changes]
    if writes:
        plan = Plan("writes", changes, just_read=True, recorded_apart=parts)
        plan.atomic = not _sets_acl(writes[0])
        try:
            options = policy.WriteOptions(yes=True, record=record, quiet=True)
            applied = policy.write(client, plan, operator, options, send_reads) or applied
        except OutcomeUnknown as error:
            shared = f" The {len(writes)} writes from there on went together"
            shared += ": all or none." if plan.atomic else "."
            yield from [OutcomeUnknown(f"{error}{shared * (len(writes) > 1)}")] * len(others)
            raise
    results, whole = iter(applied.results), applied.count == len(changes)
    for step in others:
        if not isinstance(step, Write):
            # The error was foreseen for a server on which every write before it is made.
            yield step if whole else Applied()
        else:
            own = list(itertools.islice(results, len(step.part.changes)))
            failed = isinstance(own[0], ServerError)
            yield Applied() if failed else Applied(len(own), applied.recorded, own)
    if not whole:
        raise Incomplete("What follows was planned or read as if that write had been made.")
    yield from (sent[0] if sent else client.send(reads))()
