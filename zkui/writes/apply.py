"""Sends a plan's batches, each recorded first. Only `policy` calls it."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from zkui.connections import bulk, requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, OutcomeUnknown, ServerError
from zkui.errors import ZkuiError
from zkui.trees.job import Cancelled, Job
from zkui.writes.batches import Batch, Batches
from zkui.writes.outcome import Applied, CancelledPartway, Incomplete
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.undo.recorder import Recorder
from zkui.znodes import paths
from zkui.znodes.stat import Stat


def apply(
    client: Client,
    plan: Plan,
    steps: Batches,
    job: Job,
    *,
    record: bool,
    once_sent: Callable[[], None],
) -> Applied:
    """If nothing was written, the cause is raised as it is; otherwise `Incomplete` wraps it.

    `once_sent` is called while each batch is on its way, and must not raise.
    """
    recorder = Recorder(client, plan, enabled=record and client.profile.undo)
    writer = _Writer(client, plan, job, recorder)
    job.begin("Writing", len(steps))
    try:
        most = 1 if plan.one_at_a_time else job.batch_size(sys.maxsize)
        writer.write(steps.cut(most), once_sent)
    except ZkuiError as error:
        if not writer.applied.count:
            raise
        kind = CancelledPartway if isinstance(error, Cancelled) else Incomplete
        lost = ", and perhaps some more" if isinstance(error, OutcomeUnknown) else ""
        undo = ", and `undo` reverts it" if writer.applied.recorded and not plan.reverts else ""
        raise kind(
            f"{error} {writer.applied.count:,} of {len(steps):,} changes were made{lost}. "
            f"{plan.remedy}{undo}."
        ) from error
    recorder.finish()
    return writer.applied


class _Writer:
    """One batch is in flight at a time: a later one must never follow one that failed."""

    def __init__(self, client: Client, plan: Plan, job: Job, recorder: Recorder) -> None:
        self._client, self._plan, self._job, self._recorder = client, plan, job, recorder
        self.applied = Applied()

    def write(self, batches: Iterator[Batch], once_sent: Callable[[], None]) -> None:
        batch, following = next(batches, None), next(batches, None)
        conflict = self._look_again(batch)()
        while batch:
            self._job.pace(len(batch.parts))
            if conflict:
                raise conflict
            second_look = self._look_again(following)
            together = batch.changes[0].action is not Action.SET_ACL and (
                len(batch.parts) > 1 or batch.changes[0].action is Action.CHECK
            )
            sent = [requests.multi(batch.parts)] if together else batch.parts
            if batch.recorded:
                self._recorder.intend(batch.changes)
            try:
                pending = self._client.send(list(map(requests.with_zxid, sent)))
            except ZkuiError:
                self._settle(batch, [], 0)
                raise
            # Read and build while the server works on the write.
            once_sent()
            conflict = second_look()
            try:
                after = next(batches, None)
            except ZkuiError as error:
                conflict, after = conflict or error, None
            if together:
                self._settle_multi(batch, pending()[0])
            else:
                self._settle_each(batch, pending())
            batch, following = following, after

    def _settle_multi(self, batch: Batch, answer: tuple[int, Any] | ServerError) -> None:
        if isinstance(answer, ServerError):
            self._settle(batch, [], 0)
            raise answer
        zxid, results = answer
        if len(results) == len(batch.changes):
            self.applied.results = list(map(_named, batch.changes, results))
        self._settle(batch, batch.changes, zxid)

    def _settle_each(self, batch: Batch, answers: list[tuple[int, Any] | ServerError]) -> None:
        made, zxid = [], 0
        self.applied.results = []
        for change, answer in zip(batch.changes, answers, strict=True):
            if isinstance(answer, ServerError):
                self.applied.results.append(answer)
            else:
                made.append(change)
                zxid = answer[0]
                self.applied.results.append(_named(change, answer[1]))
        self._settle(batch, made, zxid)
        for answer in () if self._plan.recorded_apart else answers:
            if isinstance(answer, ServerError):
                raise answer

    def _settle(self, batch: Batch, made: list[Change], zxid: int) -> None:
        if batch.recorded:
            count = sum(change.action is not Action.ADVANCE for change in made)
            self.applied.count += count
            self._job.done += count
            results = self.applied.results if len(batch.parts) == len(made) else ()
            stats = (
                (c.path, s) for c, s in zip(made, results, strict=False) if isinstance(s, Stat)
            )
            self.applied.recorded |= self._recorder.settle(made, zxid, stats)

    def _look_again(self, batch: Batch | None) -> Callable[[], ZkuiError | None]:
        """A version cannot tell a node from one that was deleted and made again since the plan."""
        changes = batch.changes if batch and not self._plan.just_read else ()
        planned = [change for change in changes if change.czxid is not None]
        # multiRead is ten times as quick, but gives stats only along with the values.
        small = all(
            c.action is not Action.SET_ACL and len(c.old_data or b"") < 1000 for c in planned
        )
        kind: bulk.Read[Any] = bulk.VALUES if small else bulk.STATS
        pending = bulk.send(self._client, kind, [change.path for change in planned])

        def conflict() -> ZkuiError | None:
            try:
                answers = pending()
            except ZkuiError as error:
                return error
            for change, answer in zip(planned, answers, strict=True):
                if isinstance(answer, NoAuth):
                    continue
                if isinstance(answer, ServerError):
                    return answer
                stat = answer[1] if small else answer
                same_acl = change.aversion in (stat.aversion, requests.ANY_VERSION)
                lost_acl = change.action is Action.DELETE and not same_acl
                if stat.czxid != change.czxid or lost_acl:
                    return BadVersion(BadVersion.code, change.path)
            return None

        return conflict


def _named(change: Change, result: str | Stat | None) -> str | Stat | None:
    """A sequential node's path is known only now, and the journal needs it."""
    if not isinstance(result, str):
        return result
    if change.mode.is_sequential:
        change.path = paths.join(paths.parent(change.path), result)
    return change.path
