"""Makes a script's reads and writes in few round trips, exactly in their order.

What the writes replace is read for all of them at once. Then each run of writes goes through the
policy as one `multi`, with the reads that follow it right behind. A `multi` makes all of its writes
or none, and the next waits for it, so no write is made after one that failed.

A `multi` cannot set ACLs, so a run of those is sent without waiting, each to another node.
"""

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from zkui.connections.client import Client
from zkui.connections.errors import OutcomeUnknown, ServerError
from zkui.connections.requests import Request
from zkui.errors import ZkuiError
from zkui.writes import policy, sizes
from zkui.writes.hard_quotas import count_before_quota
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Incomplete
from zkui.writes.plan import Action, Plan, ReadAge, ScriptWrite
from zkui.writes.script_planner import plan_together

_FRESH_SECONDS = 0.5
"""For how long what was read beforehand counts as just read."""


@dataclass
class _Group:
    """What is sent together: some writes, and then some requests that change nothing."""

    writes: list[ScriptWrite] = field(default_factory=list)
    reads: list[Request[Any]] = field(default_factory=list)


def run_together(
    client: Client,
    wanted: Sequence[Request[Any] | Plan],
    operator: Operator,
    *,
    record: bool,
    stop_at_failure: bool,
) -> Iterator[object]:
    """Yields the result or error of each read and write, and stops at one that must go alone.

    Each plan has one change, has read nothing, and is confirmed already. A group is sent only once
    the caller has taken the answers before it. A write that the server refused has a count of 0:
    it may have met another client's write, so the caller should try it again.
    """
    began, plans = time.monotonic(), [each for each in wanted if isinstance(each, Plan)]
    options = policy.WriteOptions(yes=True, record=record, quiet=True)
    with contextlib.suppress(ZkuiError):
        client.require_writable()
        planned = list(plan_together(client, plans, inspect=record and client.profile.undo))
        room = _room(client, [each for each in planned if isinstance(each, ScriptWrite)])
        for group in _groups(wanted, iter(planned), room, stop_at_failure):
            yield from _send_group(client, group, operator, options)
            if time.monotonic() > began + _FRESH_SECONDS:
                break


def _room(client: Client, writes: list[ScriptWrite]) -> int:
    """How many of the leading changes can share one `multi`, and act as they would one by one.

    The first always counts: by itself it is a plain request, which is refused if it is too large.
    """
    changes = [change for write in writes for change in write.changes]
    del changes[count_before_quota(client, changes) :]
    if len(changes) > 1:
        room = sizes.room_in_batch(client, sizes.multi_size(client, changes))
        for index, change in enumerate(changes):
            if (room := room - max(sizes.part_size(client, change))) < 0:
                return max(index, 1)
    return len(changes)


def _groups(
    wanted: Sequence[Request[Any] | Plan],
    planned: Iterator[ScriptWrite | Request[Any]],
    room: int,
    stop_at_failure: bool,
) -> Iterator[_Group]:
    """Cuts the script into groups, up to `room` changes in all."""
    group = _Group()
    for each in wanted:
        step = each if isinstance(each, Request) else next(planned, None)
        if isinstance(step, Request):
            group.reads.append(step)
            continue
        if step is None or (room := room - len(step.changes)) < 0:
            break
        after_acl = bool(group.writes) and _sets_acl(group.writes[-1])
        other_kind = bool(group.writes) and _sets_acl(step) != after_acl
        if group.reads or other_kind or (after_acl and stop_at_failure):
            yield group
            group = _Group()
        group.writes.append(step)
    yield group


def _sets_acl(write: ScriptWrite) -> bool:
    return write.changes[0].action is Action.SET_ACL


def _send_group(
    client: Client, group: _Group, operator: Operator, options: policy.WriteOptions
) -> Iterator[object]:
    """Sends one group and yields its answers. It raises where the rest must be run again."""
    sent: list[Iterator[Any]] = []

    def send_reads() -> None:
        # Until a new ACL is committed, a server checks writes against the old one. Trials too.
        if _sets_acl(group.writes[0]) and any(read.parts for read in group.reads):
            return
        with contextlib.suppress(ZkuiError):
            sent.append(client.read_each(group.reads))

    if writes := group.writes:
        changes = [change for write in writes for change in write.changes]
        plan = Plan("writes", changes, age=ReadAge.JUST_READ, script_lines=writes)
        plan.atomic = not _sets_acl(writes[0])
        try:
            applied = policy.write(client, plan, operator, options, send_reads) or Applied()
        except OutcomeUnknown as error:
            shared = f" The {len(writes)} writes from there on went together"
            shared += ": all or none." if plan.atomic else "."
            yield from [OutcomeUnknown(f"{error}{shared if len(writes) > 1 else ''}")] * len(writes)
            raise
        results = iter(applied.results)
        for write in writes:
            own = list(itertools.islice(results, len(write.changes)))
            failed = isinstance(own[0], ServerError)
            yield Applied() if failed else Applied(len(own), applied.recorded, own)
        if applied.count < len(changes):
            raise Incomplete("What follows was planned or read as if every write had been made.")
    for answer in sent[0] if sent else client.read_each(group.reads):
        if isinstance(answer, ServerError) and answer.index:
            raise Incomplete("A write that was planned as failing would have succeeded.")
        yield answer
