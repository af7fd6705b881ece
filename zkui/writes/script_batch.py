"""Makes a script's reads and writes in few round trips, exactly in their order.

What the writes replace is read for all of them at once. Then each run of writes goes through the
policy as one `multi`, with the reads that follow it right behind. A `multi` makes all of its writes
or none, and the next waits for it, so no write is made after one that failed.

Two kinds of line do not end a run. A `get` of the node that was just set is answered from the reply
to the set. And where a script goes on after a failure, a write that looks bound to fail is tried
just ahead of the run, if none of the writes before it bears on its error.

A `multi` cannot set ACLs. So where a script goes on after a failure, those are sent without
waiting, along with the creates among them, up to a write that one of the new ACLs decides on.
"""

import contextlib
import itertools
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from zkui.connections.client import Client
from zkui.connections.errors import OutcomeUnknown, ServerError
from zkui.connections.requests import Opcode, Request
from zkui.errors import ZkuiError
from zkui.writes import policy, sizes
from zkui.writes.hard_quotas import count_before_quota
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Incomplete
from zkui.writes.plan import Action, Plan, ReadAge, ScriptWrite
from zkui.writes.request_batches import ACLS_A_BATCH
from zkui.writes.script_planner import Trial, plan_together
from zkui.writes.undo.recorder import finish_script_lines
from zkui.znodes import paths

_FRESH_SECONDS = 0.5
"""For how long what was read beforehand counts as just read."""


class _ReadBack:
    """A `get` of the node that the write before it set."""


@dataclass
class _Group:
    """What is sent together: some writes, and then some requests that change nothing."""

    lines: list[ScriptWrite | Trial | _ReadBack] = field(default_factory=list)
    """The writes, and the lines among them that need no request at their own place."""
    writes: list[ScriptWrite] = field(default_factory=list)
    reads: list[Request[Any]] = field(default_factory=list)
    size: int = 0
    new_acls: set[str] = field(default_factory=set)
    """The paths whose ACLs it sets. With any, the writes go as separate requests."""
    actions: set[Action] = field(default_factory=set)
    is_separable: bool = True
    """Whether each write would do by itself what it does in a `multi`."""

    def takes(self, write: ScriptWrite, stop_at_failure: bool) -> bool:
        if self.reads or not self.writes:
            return not self.reads
        if not self.new_acls and not _sets_acl(write):
            return True
        if stop_at_failure or not (self.is_separable and _is_separable(write)):
            return False
        if write.needs_earlier and Action.CREATE in self.actions:
            return False
        # Until a new ACL is committed, a server checks writes against the old one.
        deciding = (c.path if _sets_acl(write) else paths.parent(c.path) for c in write.changes)
        return self.size + len(write.changes) <= ACLS_A_BATCH and self.new_acls.isdisjoint(deciding)

    def takes_ahead(self, trial: Trial) -> bool:
        if self.reads or self.new_acls:
            return False
        return not any(trial.depends_on(c) for write in self.writes for c in write.changes)

    def has_just_set(self, path: str | None) -> bool:
        """Whether its last write sets that node, which was there when the script's were read."""
        if self.reads or not self.writes:
            return False
        last = self.writes[-1].changes[-1]
        return last.action is Action.SET_DATA and last.path == path and last.czxid is not None

    def finished(self) -> "_Group":
        """Trials that no write follows go behind the writes, which saves a round trip."""
        while self.lines and isinstance(last := self.lines[-1], Trial):
            self.reads.insert(0, last.request)
            self.lines.pop()
        return self

    def add(self, write: ScriptWrite) -> None:
        self.lines.append(write)
        self.writes.append(write)
        self.size += len(write.changes)
        self.actions.add(write.changes[0].action)
        self.is_separable &= _is_separable(write)
        if _sets_acl(write):
            self.new_acls.update(change.path for change in write.changes)


def run_together(
    client: Client,
    wanted: Sequence[Request[Any] | Plan],
    operator: Operator,
    *,
    record: bool,
    stop_at_failure: bool,
) -> Generator[object, None, None]:
    """Yields the result or error of each read and write, and stops at one that must go alone.

    Each plan has one change, has read nothing, and is confirmed already. A group is sent only once
    the caller has taken the answers before it. A `setAcl` that was refused has a count of 0: it
    may have met another client's write, so the caller should try it again. Close the generator.
    """
    began, plans = time.monotonic(), [each for each in wanted if isinstance(each, Plan)]
    options = policy.WriteOptions(yes=True, record=record, quiet=True)
    records = record and client.profile.undo
    with contextlib.suppress(ZkuiError), contextlib.ExitStack() as ending:
        client.require_writable()
        planned = list(plan_together(client, plans, inspect=records))
        room = _room(client, [each for each in planned if isinstance(each, ScriptWrite)])
        if records:
            ending.callback(finish_script_lines)
        for group in _groups(wanted, iter(planned), room, stop_at_failure, inspected=records):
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
    planned: Iterator[ScriptWrite | Trial],
    room: int,
    stop_at_failure: bool,
    *,
    inspected: bool,
) -> Iterator[_Group]:
    """Cuts the script into groups, up to `room` changes in all."""
    group = _Group()
    new_acls: set[str] = set()
    for each in wanted:
        step = each if isinstance(each, Request) else next(planned, None)
        if isinstance(step, Request):
            # Only a value that was read under the node's present ACL is known to be readable.
            is_readable = inspected and step.op is Opcode.GET_DATA and step.path not in new_acls
            if is_readable and group.has_just_set(step.path):
                group.lines.append(_ReadBack())
            else:
                group.reads.append(step)
            continue
        if isinstance(step, Trial):
            if not stop_at_failure and group.takes_ahead(step):
                group.lines.append(step)
            else:
                group.reads.append(step.request)
            continue
        if step is None or (room := room - len(step.changes)) < 0:
            break
        if _sets_acl(step) and len(step.changes) > ACLS_A_BATCH:
            break
        if not group.takes(step, stop_at_failure):
            yield group.finished()
            group = _Group()
        group.add(step)
        new_acls |= group.new_acls
    yield group.finished()


def _sets_acl(write: ScriptWrite) -> bool:
    return write.changes[0].action is Action.SET_ACL


def _is_separable(write: ScriptWrite) -> bool:
    """False for a set or a delete, which later lines would overtake if it lost a race."""
    return _sets_acl(write) or (
        write.changes[0].action is Action.CREATE and not write.needs_earlier
    )


def _send_group(
    client: Client, group: _Group, operator: Operator, options: policy.WriteOptions
) -> Iterator[object]:
    """Sends one group and yields its answers. It raises where the rest must be run again."""
    sent: list[Iterator[Any]] = []

    def send_reads() -> None:
        # Until a new ACL is committed, a server checks writes against the old one. Trials too.
        if group.new_acls and any(read.parts for read in group.reads):
            return
        with contextlib.suppress(ZkuiError):
            sent.append(client.read_each(group.reads))

    trials = [line.request for line in group.lines if isinstance(line, Trial)]
    failures = iter(list(map(_as_planned, client.read_each(trials))) if trials else ())
    applied, changes = Applied(), [change for write in group.writes for change in write.changes]
    if writes := group.writes:
        plan = Plan("writes", changes, age=ReadAge.JUST_READ, script_lines=writes)
        plan.atomic = not group.new_acls
        try:
            applied = policy.write(client, plan, operator, options, send_reads) or Applied()
        except OutcomeUnknown as error:
            shared = f" The {len(writes)} writes from there on went together"
            shared += ": all or none." if plan.atomic else "."
            unknown = OutcomeUnknown(f"{error}{shared if len(writes) > 1 else ''}")
            unread = ZkuiError("The value was not read: the reply to its set was lost.")
            for line in group.lines:
                lost = unknown if isinstance(line, ScriptWrite) else unread
                yield next(failures) if isinstance(line, Trial) else lost
            raise
    results = iter(applied.results)
    for line in group.lines:
        if isinstance(line, ScriptWrite):
            own = list(itertools.islice(results, len(line.changes)))
            value = line.changes[-1].data
            errors = [each for each in own if isinstance(each, ServerError)]
            if not errors:
                yield Applied(len(own), applied.recorded, own)
            else:
                # A create names no version, so its error is the one that it would have alone.
                yield Applied() if _sets_acl(line) else errors[0]
        else:
            yield next(failures) if isinstance(line, Trial) else (value, own[-1])
    if applied.count < len(changes):
        raise Incomplete("What follows was planned or read as if every write had been made.")
    yield from map(_as_planned, sent[0] if sent else client.read_each(group.reads))


def _as_planned(answer: object) -> object:
    if isinstance(answer, ServerError) and answer.index:
        raise Incomplete("A write that was planned as failing would have succeeded.")
    return answer
