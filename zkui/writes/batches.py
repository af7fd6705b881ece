"""Cuts a plan into the requests that carry it out, checked before the first is sent."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import TooLarge
from zkui.connections.requests import Request
from zkui.writes.counters import advancing
from zkui.writes.order import Phase, in_phases
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.sizes import body_limit, needs_second_write, size_of
from zkui.znodes import units
from zkui.znodes.printable import printable

_OPERATIONS_A_BATCH = 1_000
_BYTES_A_BATCH = 500_000
_ACLS_A_BATCH = 200


class Batch(NamedTuple):
    """One `multi`, or a run of ACL changes, which the server does not allow in one."""

    changes: list[Change]
    parts: list[Request[Any]]
    recorded: bool = True
    """False for the steps that only serve other changes."""


class Batches:
    """The requests of a plan. Its length is the number of changes that they make."""

    def __init__(self, client: Client, plan: Plan) -> None:
        self._client, self._plan, self._limit = client, plan, body_limit(client)
        self._size = len(requests.MULTI_END)
        self._phases = [
            phase if _sets_acls(phase) else phase._replace(changes=list(self._sized(phase.changes)))
            for phase in in_phases(client, plan)
        ]
        if plan.atomic and not self.is_atomic:
            raise TooLarge(
                "These changes cannot be made atomically: that needs them to fit one request of "
                f"{units.size(self._limit)}, with no change to an ACL."
            )

    @property
    def is_atomic(self) -> bool:
        if sum(len(phase.changes) for phase in self._phases) <= 1:
            return True
        return not any(map(_sets_acls, self._phases)) and self._size <= self._limit

    def __len__(self) -> int:
        return sum(len(phase.changes) for phase in self._phases if phase.recorded)

    def cut(self, most: int) -> Iterator[Batch]:
        """`most` limits the operations of a batch, unless the whole plan fits one request."""
        for phase in self._phases:
            batches = self._acl_batches if _sets_acls(phase) else self._write_batches
            for batch in batches(phase.changes, most):
                yield batch._replace(recorded=phase.recorded)

    def _sized(self, changes: list[Change]) -> Iterator[Change]:
        for change in changes:
            if change.action is Action.CREATE and needs_second_write(self._client, change):
                yield self._counted(dataclasses.replace(change, data=b""))
                change = Change(Action.SET_DATA, change.path, change.data, old_data=b"", version=0)
            yield self._counted(change)

    def _counted(self, change: Change) -> Change:
        size = size_of(self._client, change)
        if size > self._limit:
            raise TooLarge(
                f"The value for {printable(change.path)} is {len(change.data or b''):,} bytes, "
                f"{size - self._limit:,} more than fit in a request. If the server's "
                "jute.maxbuffer is larger, set max_request in the profile."
            )
        repeats = 2 * change.number if change.action is Action.ADVANCE else 1
        self._size += (size + requests.PART_OVERHEAD) * repeats
        return change

    def _write_batches(self, changes: list[Change], most: int) -> Iterator[Batch]:
        whole = self._size <= self._limit and (most >= _OPERATIONS_A_BATCH or self._plan.atomic)
        most, room = min(most, _OPERATIONS_A_BATCH), min(_BYTES_A_BATCH, self._limit - 9)
        batch, filled = Batch([], []), 0
        for change, parts in self._parts(changes):
            size = (size_of(self._client, change) + requests.PART_OVERHEAD) * len(parts)
            if batch.parts and not whole and (filled + size > room or len(batch.parts) >= most):
                yield batch
                batch, filled = Batch([], []), 0
            batch.changes.append(change)
            batch.parts.extend(parts)
            filled += size
        if batch.parts:
            yield batch

    def _parts(self, changes: list[Change]) -> Iterator[tuple[Change, list[Request[Any]]]]:
        for change in changes:
            if change.action is Action.ADVANCE:
                fitting = min(_BYTES_A_BATCH, self._limit) // (2 * size_of(self._client, change))
                yield from advancing(change, min(_OPERATIONS_A_BATCH, fitting))
            else:
                yield change, [request_for(change)]

    def _acl_batches(self, changes: list[Change], most: int) -> Iterator[Batch]:
        step = min(most, _ACLS_A_BATCH)
        for start in range(0, len(changes), step):
            share = changes[start : start + step]
            yield Batch(share, list(map(request_for, share)))


def request_for(change: Change) -> Request[Any]:
    """The one request that makes a change other than ADVANCE."""
    path, action = change.path, change.action
    if action is Action.CREATE:
        acl = change.temporary_acl or change.acl or ()
        return requests.create(path, change.data, acl, change.mode, change.number)
    if action is Action.DELETE:
        return requests.delete(path, change.version)
    if action is Action.SET_DATA:
        return requests.set_data(path, change.data, change.version)
    if action is Action.SET_ACL:
        return requests.set_acl(path, change.acl or (), change.aversion)
    return requests.check(path, change.version)


def _sets_acls(phase: Phase) -> bool:
    return phase.changes[0].action is Action.SET_ACL
