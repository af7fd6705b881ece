"""Retries a batch that met other clients' writes, where the user named no version.

Writes carry the version that was read only to keep the undo record exact. After a conflict, the
batch is read again and sent as separate requests, so that one busy node holds up no other. A node
that changes even then is written without a version, as zkCli does from the start.
"""

import dataclasses
from collections.abc import Iterator

from zkui.connections import bulk
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, NoNode, NotEmpty, ServerError
from zkui.connections.requests import ANY_VERSION
from zkui.job import Job
from zkui.trees.walk import Detail, read_nodes
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.request_batches import Batches
from zkui.writes.sender import Failure, Sender
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence, tree_order

MOST_ROUNDS = 100
"""Only nodes that are created as fast as they are deleted take more than a few."""

_ROUNDS_READING_FIRST = 4
"""For this many rounds, a new node is read and recorded before its delete is sent."""
_MOST_UNREAD = 4
"""The most new nodes to delete without a read beforehand. Their values may be of any size."""
_WRITES_IN_FLIGHT = 400
_UNCHECKED_IN_FLIGHT = 16
_DETAILS = {
    Action.SET_DATA: Detail.DATA,
    Action.SET_ACL: Detail.ACL_ALONE,
    Action.DELETE: Detail.ACL,
}


class Retry:
    """The retries of one plan. All the changes of a plan with `any_version` have one action."""

    def __init__(self, client: Client, plan: Plan, job: Job, sender: Sender) -> None:
        self._client, self._plan, self._job = client, plan, job
        self._sender, self._record = sender, sender.is_recording
        self._unchecked: set[str] = set()
        self._appeared: set[str] = set()

    def finish(self, failures: list[Failure]) -> None:
        """Retries the failed changes until all are made, or raises the error that prevents it."""
        for round_number in range(MOST_ROUNDS):
            if not (failures := self._worth_retrying(failures)):
                return
            if round_number:
                self._unchecked.update(c.path for c, e in failures if isinstance(e, BadVersion))
            planned = {change.path: change for change, _ in failures}
            not_empty = {error.path for _, error in failures if isinstance(error, NotEmpty)}
            new = [path for path in self._children(not_empty) if path not in planned]
            if round_number >= _ROUNDS_READING_FIRST and 0 < len(new) <= _MOST_UNREAD:
                failures = self._send(self._deletes_without_reading(planned, new))
            else:
                failures = self._send(self._read_again(planned, new))
        for _, error in self._worth_retrying(failures):
            if isinstance(error, NotEmpty):
                error.hint = "Another client creates them as fast as they are deleted."
            raise error

    def _worth_retrying(self, failures: list[Failure]) -> list[Failure]:
        plan = self._plan
        races = (BadVersion, NoNode, NotEmpty) if plan.is_subtree else (BadVersion,)
        for _, error in failures:
            if not (plan.any_version and isinstance(error, races)) or error.path in plan.pinned:
                raise error
        return [f for f in failures if not _is_gone(f)]

    def _deletes_without_reading(self, planned: dict[str, Change], new: list[str]) -> list[Change]:
        """Deletes to send straight after the listing, before yet another child is created.

        The values are read along with them, and so are on record only once the reply is in.
        """
        self._appeared.update(new)
        self._unchecked.update(new, planned)
        deletes = [Change(Action.DELETE, path, reversible=False) for path in new]
        return _children_first([*deletes, *map(_without_version, planned.values())])

    def _read_again(self, planned: dict[str, Change], new: list[str]) -> list[Change]:
        """Plans the changes again from a new read, with deletes for the `new` subtrees."""
        sample, wanted = next(iter(planned.values())), [*planned, *new]
        detail = _DETAILS[sample.action] if self._record else Detail.ACL_ALONE
        fresh: list[Change] = []
        while wanted:
            nodes = list(read_nodes(self._client, wanted, self._reading(), detail))
            fresh += filter(None, (self._renewed(sample, planned.get(n.path), n) for n in nodes))
            found = [node for node in nodes if node.stat and node.path not in planned]
            self._appeared.update(node.path for node in found)
            below = self._children({n.path for n in found if n.stat and n.stat.num_children})
            wanted = [path for path in below if path not in planned]
        return _children_first(fresh) if sample.action is Action.DELETE else fresh

    def _reading(self) -> Job:
        """A job whose nodes do not count as progress of the writing."""
        self._job.advance(0)
        return Job(self._job.rate)

    def _children(self, parents: set[str]) -> Iterator[str]:
        asked = list(parents)
        for parent, names in zip(asked, self._client.child_names(asked), strict=True):
            if not isinstance(names, ServerError):
                yield from (paths.join(parent, name) for name in names)
            elif not isinstance(names, NoNode):
                raise names

    def _renewed(self, sample: Change, planned: Change | None, node: Node) -> Change | None:
        if planned and node.path in self._plan.pinned:
            if node.stat and node.stat.czxid != planned.czxid:
                raise self._client.error(BadVersion.code, node.path)
            return planned
        if node.stat:
            change = Change.of(sample.action, node, sample.data, sample.acl)
        elif node.presence is Presence.MISSING and self._plan.is_subtree:
            return None
        elif planned:
            # The server says whether it can be made. The record keeps the last value seen.
            change = planned
            self._unchecked.add(node.path)
        else:
            raise self._client.error(NoAuth.code, node.path)
        is_checked = self._record and node.path not in self._unchecked
        return change if is_checked else _without_version(change)

    def _send(self, changes: list[Change]) -> list[Failure]:
        read_first = self._unchecked if self._record else ()
        most = _WRITES_IN_FLIGHT
        if sizes := [len(c.old_data or b"") for c in changes if c.path in read_first]:
            most = max(min(bulk.REPLY_BYTES // (max(sizes) + 1), _UNCHECKED_IN_FLIGHT), 1)
        failures: list[Failure] = []
        batches = Batches(self._client, Plan(self._plan.description, changes))
        for batch in batches.cut(self._job.batch_size(most)):
            self._job.pace(len(batch.parts))
            failed = self._sender.send_each(batch, read_first)()
            made = {change.path for change in batch.changes} - {c.path for c, _ in failed}
            self._sender.applied.appeared += len(made & self._appeared)
            failures += self._worth_retrying(failed)
        return failures


def _without_version(change: Change) -> Change:
    return dataclasses.replace(change, version=ANY_VERSION, aversion=ANY_VERSION)


def _children_first(deletes: list[Change]) -> list[Change]:
    return sorted(deletes, key=lambda change: tree_order(change.path), reverse=True)


def _is_gone(failure: Failure) -> bool:
    return isinstance(failure.error, NoNode) and failure.error.path == failure.change.path
