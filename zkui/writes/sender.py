"""Sends one batch of writes: records it, sends it, and records what became of it."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError, TooLarge
from zkui.connections.requests import Request
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.trees.counters import fill_counters
from zkui.writes import counters
from zkui.writes.outcome import Applied
from zkui.writes.plan import Action, Change
from zkui.writes.request_batches import Batch
from zkui.writes.undo.recorder import Recorder
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.stat import Stat


class Failure(NamedTuple):
    """A change that was not made. In a `multi`, the error may be about another of its changes."""

    change: Change
    error: ServerError


Reply = Callable[[], list[Failure]]
"""Waits for the server's answer, and updates the journal. Call it once."""


class Sender:
    """Sends all the batches of one command, which share one entry of the journal."""

    def __init__(self, client: Client, job: Job, recorder: Recorder) -> None:
        self._client, self._job, self._recorder = client, job, recorder
        self.applied, self.is_recording = Applied(), recorder.enabled

    def send(self, batch: Batch) -> Reply:
        """Sends the batch as one `multi` where the server allows it."""
        if not is_multi(batch):
            return self.send_each(batch)
        pending = self._start(batch, [requests.with_zxid(requests.multi(batch.parts))])

        def reply() -> list[Failure]:
            (answer,) = pending()
            if isinstance(answer, ServerError):
                self._settle(batch, [], 0)
                return [Failure(change, answer) for change in batch.changes]
            zxid, results = answer
            if len(results) == len(batch.changes):
                self.applied.results = list(map(_with_path, batch.changes, results))
            self._settle(batch, batch.changes, zxid)
            return []

        return reply

    def send_each(self, batch: Batch, read_first: Collection[str] = ()) -> Reply:
        """Sends the batch as separate requests, so that one that fails stops no other.

        Each node in `read_first` is read just ahead of its write, for the undo record.
        """
        reads = [_reads_before(c) if c.path in read_first else [] for c in batch.changes]
        created: set[str] = set()
        for change, before in zip(batch.changes, reads, strict=True):
            if change.action is Action.CREATE:
                created.add(change.path)
            elif change.path in created and self.is_recording:
                # If someone else creates the node first, this replaces their ACL.
                before.append(requests.get_acl(change.path))
        sent: list[Request[Any]] = []
        for before, part in zip(reads, batch.parts, strict=True):
            sent += (*before, requests.with_zxid(part))
        pending = self._start(batch, sent)

        def reply() -> list[Failure]:
            answers, made, failures, zxid = iter(pending()), [], [], 0
            self.applied.results, zxids = [], {}
            for change, before in zip(batch.changes, reads, strict=True):
                read, answer = [next(answers) for _ in before], next(answers)
                if isinstance(answer, ServerError):
                    self.applied.results.append(answer)
                    failures.append(Failure(change, answer))
                    continue
                zxid, result = answer
                self.applied.results.append(_with_path(change, result))
                record, is_exact = change, True
                zxids[id(change)] = zxid
                if change.path in read_first:
                    record, is_exact = _corrected(self._client, change, read, result)
                elif read and failures and not isinstance(read[0], ServerError):
                    change.old_acl, change.czxid = read[0][0], read[0][1].czxid
                made.append(record)
                if not is_exact:
                    self.applied.inexact.append(change.path)
            self._settle(batch, made, zxid, zxids)
            return failures

        return reply

    def _start(self, batch: Batch, sent: list[Request[Any]]) -> Callable[[], list[Any]]:
        if batch.recorded:
            self._recorder.record_intent(batch.changes)
        try:
            pending = self._client.send(sent)
        except ZkuiError:
            self._settle(batch, [], 0)
            raise

        def answers() -> list[Any]:
            try:
                return pending()
            except TooLarge:
                # The server dropped the connection, and is known to have written nothing.
                self._settle(batch, [], 0)
                raise

        return answers

    def _settle(
        self, batch: Batch, made: list[Change], zxid: int, zxids: dict[int, int] | None = None
    ) -> None:
        if batch.recorded:
            count = sum(not counters.is_repeated(change) for change in made)
            self.applied.count += count
            self._job.done += count
            results = self.applied.results if len(batch.parts) == len(made) else ()
            written = [(c, s) for c, s in zip(made, results, strict=False) if isinstance(s, Stat)]
            # No write can be made to depend on a czxid, but the reply shows if it was another.
            self.applied.replaced += (c.path for c, s in written if c.czxid not in (None, s.czxid))
            stats = ((change.path, stat) for change, stat in written)
            self.applied.recorded |= self._recorder.record_result(made, zxid, zxids or {}, stats)


def is_multi(batch: Batch) -> bool:
    """Whether the batch goes as a `multi`. A check must, and an ACL change cannot."""
    if len(batch.parts) == 1:
        return batch.changes[0].action is Action.CHECK
    return all(change.action is not Action.SET_ACL for change in batch.changes)


def _with_path(change: Change, result: str | Stat | None) -> str | Stat | None:
    """Turns a create's result into a path, and gives a sequential change its real name."""
    if not isinstance(result, str):
        return result
    if change.mode.is_sequential:
        change.path = paths.join(paths.parent(change.path), result)
    return change.path


def _reads_before(change: Change) -> list[Request[Any]]:
    """The reads to send just before the write. The sync is for a member that lags.

    A server answers a session's requests in order. So a read that is sent right ahead of a write
    sees what the write replaces, unless someone else's write falls between the two.
    """
    reads: list[Request[Any]] = [requests.sync(change.path)]
    if change.action is not Action.SET_DATA:
        reads.append(requests.get_acl(change.path))
    if change.action is not Action.SET_ACL:
        reads.append(requests.get(change.path))
    return reads


def _corrected(
    client: Client, change: Change, answers: list[Any], result: object
) -> tuple[Change, bool]:
    """The record of a write that was made, and whether it is known to be exact.

    `answers` are those to `_reads_before`, and `result` is the write's own.
    """
    _, *found = answers
    if any(isinstance(answer, ServerError) for answer in found):
        return change, False
    stat = found[-1][1]
    presence = Presence.EPHEMERAL if stat.is_ephemeral else Presence.PERSISTENT
    old = Node(change.path, presence=presence, stat=stat)
    if change.action is not Action.SET_DATA:
        old.acl = found[0][0]
    if change.action is not Action.SET_ACL:
        old.data = found[-1][0]
    fill_counters(client, [old])
    record = Change.of(change.action, old, change.data, change.acl)
    # A delete gives no stat, so nothing shows whether another write came between.
    field = "aversion" if change.action is Action.SET_ACL else "version"
    is_next = getattr(result, field, None) == getattr(stat, field) + 1
    return record, is_next and getattr(result, "czxid", None) == stat.czxid
