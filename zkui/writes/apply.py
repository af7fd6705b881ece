"""Carries out a plan, batch by batch. Only `policy` calls it."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, OutcomeUnknown, ServerError
from zkui.errors import ZkuiError
from zkui.job import Cancelled, Job
from zkui.writes.batches import Batch, Batches
from zkui.writes.outcome import Applied, CancelledPartway, Incomplete
from zkui.writes.plan import Action, Plan
from zkui.writes.retry import Retry
from zkui.writes.sender import Failure, Sender, is_multi
from zkui.writes.undo.limits import undo_caveat
from zkui.writes.undo.recorder import Recorder
from zkui.znodes.stat import Stat

_SMALL_VALUE = Stat._make([0] * len(Stat._fields))._replace(data_length=1_000)


def apply(
    client: Client,
    plan: Plan,
    batches: Batches,
    job: Job,
    *,
    record: bool,
    once_sent: Callable[[], None],
) -> Applied:
    """If nothing was written, the cause is raised as it is; otherwise `Incomplete` wraps it.

    `once_sent` is called while each batch is on its way, and must not raise.
    """
    recorder = Recorder(client, plan, enabled=record)
    sender = Sender(client, job, recorder)
    applied, total, stage = sender.applied, len(batches), plan
    job.begin("Writing", total)
    try:
        while True:
            _write(client, stage, batches, job, sender, record=record, once_sent=once_sent)
            if not stage.plan_rest:
                break
            stage = stage.plan_rest(job)
            batches = Batches(client, stage)
            total += len(batches)
            job.begin("Writing", len(batches))
    except ZkuiError as error:
        if not applied.count:
            raise
        kind = CancelledPartway if isinstance(error, Cancelled) else Incomplete
        lost = ", and perhaps some more" if isinstance(error, OutcomeUnknown) else ""
        recorded = applied.recorded and not plan.reverts
        revertible = recorded and not undo_caveat(client, plan, record=True)
        undo = ", and `undo` reverts it" if revertible else ""
        raise kind(
            f"{error} {applied.count:,} of {total + applied.appeared:,} changes were made{lost}. "
            f"{plan.remedy}{undo}."
        ) from error
    recorder.finish()
    return applied


def _write(
    client: Client,
    plan: Plan,
    batches: Batches,
    job: Job,
    sender: Sender,
    *,
    record: bool,
    once_sent: Callable[[], None],
) -> None:
    """One batch is in flight at a time: a later one must never follow one that failed."""
    retry = Retry(client, plan, job, sender, record)
    remaining = batches.cut(1 if plan.one_at_a_time else job.batch_size(sys.maxsize))
    batch, following = next(remaining, None), next(remaining, None)
    conflict = _look_again(client, plan, batch)()
    while batch:
        job.pace(len(batch.parts))
        if isinstance(conflict, ServerError):
            retry.finish([Failure(change, conflict) for change in batch.changes])
            batch, following = following, next(remaining, None)
            conflict = _look_again(client, plan, batch)()
            continue
        if conflict:
            raise conflict
        second_look = _look_again(client, plan, following)
        if plan.expected_error and record:
            # It succeeds only if what was read is out of date, and then the record needs more.
            reply = sender.send_each(batch, read_first={batch.changes[0].path})
        else:
            reply = sender.send(batch)
        # Read and build while the server works on the write.
        once_sent()
        conflict = second_look()
        try:
            after = next(remaining, None)
        except ZkuiError:
            reply()
            raise
        failures = reply()
        # A script's separate writes each have a result of their own, which may be an error.
        if is_multi(batch) or not plan.recorded_apart:
            retry.finish(failures)
        batch, following = following, after


def _look_again(client: Client, plan: Plan, batch: Batch | None) -> Callable[[], ZkuiError | None]:
    """Starts to check the batch's nodes for what their versions cannot show.

    That is a node deleted and made again since the plan, and for a node to delete, a new ACL or
    a counter that has moved on.
    """
    changes = batch.changes if batch and not plan.just_read else ()
    planned = [change for change in changes if change.czxid is not None]
    # multiRead is ten times as quick, but gives stats only along with the values. So it is used
    # only where those were small when they were read, and the plan has not waited since.
    small = not plan.waited and all(
        c.action is not Action.SET_ACL and len(c.old_data or b"") < _SMALL_VALUE.data_length
        for c in planned
    )
    wanted = [change.path for change in planned]
    pending: Iterator[Any] = (
        client.values(wanted, [_SMALL_VALUE] * len(wanted)) if small else client.stats(wanted)
    )

    def conflict() -> ZkuiError | None:
        try:
            answers = list(pending)
        except ZkuiError as error:
            return error
        for change, answer in zip(planned, answers, strict=True):
            if isinstance(answer, NoAuth):
                continue
            if isinstance(answer, ServerError):
                return answer
            stat = answer[1] if small else answer
            is_delete = change.action is Action.DELETE
            same_acl = change.aversion in (stat.aversion, requests.ANY_VERSION)
            if stat.czxid != change.czxid or (is_delete and not same_acl):
                return BadVersion(BadVersion.code, change.path)
            if is_delete and stat.cversion:
                if plan.moves and stat.next_sequence != change.number:
                    return BadVersion(BadVersion.code, change.path)
                change.number = stat.next_sequence
        return None

    return conflict
