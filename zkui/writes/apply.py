"""Carries out a plan, batch by batch. Only `policy` calls it."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, NoNode, OutcomeUnknown, ServerError
from zkui.errors import ZkuiError
from zkui.job import Cancelled, Job
from zkui.writes.expired_nodes import ExpiredNodes
from zkui.writes.outcome import Applied, CancelledPartway, Incomplete
from zkui.writes.plan import Action, Plan, ReadAge
from zkui.writes.request_batches import Batch, Batches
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
    """Sends the batches. An error is wrapped in `Incomplete` if anything was written before it."""
    recorder = Recorder(client, plan, enabled=record)
    sender = Sender(client, job, recorder)
    applied, total, stage = sender.applied, 0, plan
    try:
        while True:
            total += len(batches)
            job.begin("Writing", len(batches))
            _write(client, stage, batches, job, sender, once_sent)
            if not stage.plan_rest:
                break
            stage = stage.plan_rest(job)
            batches = Batches(client, stage)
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
    once_sent: Callable[[], None],
) -> None:
    """Sends one batch at a time, so that none is made after one that failed."""
    retry, expired = Retry(client, plan, job, sender), ExpiredNodes(plan, sender)
    remaining = batches.cut(job.batch_size(sys.maxsize))
    batch, following = next(remaining, None), next(remaining, None)
    conflict = _start_recheck(client, plan, batch)()
    while batch:
        job.pace(len(batch.parts))
        if isinstance(conflict, ServerError):
            retry.finish([Failure(change, conflict) for change in batch.changes])
            batch, following = following, next(remaining, None)
            conflict = _start_recheck(client, plan, batch)()
            continue
        if conflict:
            raise conflict
        recheck = _start_recheck(client, plan, following)
        if plan.expected_error and sender.is_recording:
            # If the write succeeds, the plan's read was out of date and undo needs a new one.
            reply = sender.send_each(batch, read_first={batch.changes[0].path})
        else:
            reply = sender.send(batch)
        # Read and build while the server works on the write.
        once_sent()
        conflict = recheck()
        try:
            after = next(remaining, None)
        except ZkuiError:
            reply()
            raise
        failures = expired.skip(batch, reply())
        # A script's separate writes each have a result of their own, which may be an error.
        if is_multi(batch) or not plan.script_lines:
            retry.finish(failures)
        batch, following = following, after


def _start_recheck(
    client: Client, plan: Plan, batch: Batch | None
) -> Callable[[], ZkuiError | None]:
    """Starts to read the batch's nodes again. The result waits, and returns any conflict.

    It finds what a version cannot show: a node that was deleted and created again, or a node to
    delete whose ACL or counter has changed.
    """
    changes = batch.changes if batch and plan.age is not ReadAge.JUST_READ else ()
    planned = [change for change in changes if change.czxid is not None]
    # multiRead is ten times as quick, but gives stats only along with the values. So it is used
    # only where those were small when they were read, and the plan has not waited since.
    small = plan.age is ReadAge.RECENT and all(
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
            may_go = plan.skips_missing or change.mode.expires
            if isinstance(answer, NoAuth) or (isinstance(answer, NoNode) and may_go):
                continue
            if isinstance(answer, ServerError):
                return answer
            stat = answer[1] if small else answer
            is_delete = change.action is Action.DELETE
            same_acl = change.aversion in (stat.aversion, requests.ANY_VERSION)
            if stat.czxid != change.czxid or (is_delete and not same_acl):
                return BadVersion(BadVersion.code, change.path)
            if is_delete and stat.cversion:
                if plan.checks_counters and stat.next_sequence != change.number:
                    return BadVersion(BadVersion.code, change.path)
                change.number = stat.next_sequence
        return None

    return conflict
