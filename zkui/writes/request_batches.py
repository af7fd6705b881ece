"""Cuts a plan into requests. The size of each is checked before the first is sent."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import Refused, TooLarge
from zkui.connections.request_limit import LEAST, SMALL
from zkui.connections.requests import Request
from zkui.writes import counters, sizes
from zkui.writes.order import Phase, in_phases
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable

_OPERATIONS_A_BATCH = 1_000
ACLS_A_BATCH = 200


class Batch(NamedTuple):
    """One `multi`, or a run of ACL changes, which the server does not allow in one."""

    changes: list[Change]
    parts: list[Request[Any]]
    recorded: bool = True
    """False for the step that replaces a new node's temporary ACL with its real one."""


class Batches:
    """The requests of a plan. Its length is the number of changes that they make."""

    def __init__(self, client: Client, plan: Plan, *, one_at_a_time: bool = False) -> None:
        self._client, self._plan, self._one_at_a_time = client, plan, one_at_a_time
        self._request, self._logged = sizes.EMPTY_MULTI
        self._phases = [
            phase._replace(changes=list(self._checked(phase.changes)))
            for phase in in_phases(client, plan)
        ]
        changes = [change for phase in self._phases for change in phase.changes]
        if len(changes) <= 1 and not any(map(counters.is_repeated, changes)):
            self._is_whole, self._room = True, SMALL
            return
        size = sizes.Size(self._request, self._logged)
        if plan.atomic and any(map(_sets_acls, self._phases)):
            raise Refused("These changes cannot be made atomically: one changes an ACL.")
        self._is_whole = size.is_accepted(client)
        if plan.atomic and not self._is_whole:
            raise TooLarge(f"These changes cannot be made atomically. {self._excess(size)}")
        self._room = sizes.room_in_batch(client, size)

    def __len__(self) -> int:
        return sum(len(phase.changes) for phase in self._phases if phase.recorded)

    def cut(self, most: int) -> Iterator[Batch]:
        """Yields batches of at most `most` operations, or one batch if the whole plan fits."""
        most = 1 if self._one_at_a_time else most
        for phase in self._phases:
            batches = self._acl_batches if _sets_acls(phase) else self._write_batches
            for batch in batches(phase.changes, most):
                yield batch._replace(recorded=phase.recorded)

    def _checked(self, changes: list[Change]) -> Iterator[Change]:
        """Refuses or splits each change that is too large, and adds up the plan's size."""
        surely_fits = min(LEAST, self._client.profile.max_request) - max(sizes.EMPTY_MULTI)
        for change in changes:
            request, logged = sizes.part_size(self._client, change)
            if request <= surely_fits and logged <= surely_fits:
                yield change
            else:
                steps = list(map(self._within_limit, self._split(change)))
                each = (sizes.part_size(self._client, step) for step in steps)
                request, logged = map(sum, zip(*each, strict=True))
                yield from steps
            if change.action is not Action.SET_ACL:
                self._request += request
                self._logged += logged

    def _split(self, change: Change) -> list[Change]:
        if change.action is Action.CREATE and sizes.needs_second_write(self._client, change):
            value = Change(Action.SET_DATA, change.path, change.data, old_data=b"", version=0)
            return [dataclasses.replace(change, data=b""), value]
        return [change]

    def _within_limit(self, change: Change) -> Change:
        size, ceiling = sizes.single_size(self._client, change), self._client.profile.max_request
        if size.request > ceiling and change.data:
            raise TooLarge(
                f"The value for {printable(change.path)} is {len(change.data):,} bytes, "
                f"{size.request - ceiling:,} more than fit in a request. If the server's "
                "jute.maxbuffer is larger, set max_request in the profile, or for the shell "
                "-Djute.maxbuffer in CLIENT_JVMFLAGS."
            )
        # A lone set is spared the round trips. If the server drops it, the session finds out why.
        is_lone_set = change.action is Action.SET_DATA and self._plan.changes == [change]
        if not is_lone_set and not size.is_accepted(self._client):
            raise TooLarge(f"Cannot write {printable(change.path)}. {self._excess(size)}")
        return change

    def _excess(self, size: sizes.Size) -> str:
        limit = self._client.limit
        if not limit.allows(size.request):
            return f"The request is {size.request:,} bytes, and {limit.refusal(size.request)}"
        return (
            f"The server would log up to {size.logged:,} bytes, with `auth` ACLs expanded and "
            "sequential names numbered. That is more than its jute.maxbuffer lets it read back, "
            "so it could never start again."
        )

    def _write_batches(self, changes: list[Change], most: int) -> Iterator[Batch]:
        whole = self._is_whole and (most >= _OPERATIONS_A_BATCH or self._plan.atomic)
        most = min(most, _OPERATIONS_A_BATCH)
        batch, filled = Batch([], []), 0
        for change, parts in self._parts(changes):
            size = 0 if whole else max(sizes.part_size(self._client, change))
            is_full = filled + size > self._room or len(batch.parts) >= most
            if batch.parts and is_full and not whole:
                held, filled = self._expiring_parents(batch, change, self._room - size)
                cut = len(batch.changes) - held, len(batch.parts) - held
                if cut[0]:
                    yield Batch(batch.changes[: cut[0]], batch.parts[: cut[1]])
                batch = Batch(batch.changes[cut[0] :], batch.parts[cut[1] :])
            batch.changes.append(change)
            batch.parts.extend(parts)
            filled += size
        if batch.parts:
            yield batch

    def _expiring_parents(self, batch: Batch, change: Change, room: int) -> tuple[int, int]:
        """How many creates at the batch's end go with the next change, and their size.

        The server could remove a container or a TTL node that waited for its first child.
        """
        count = filled = 0
        for parent in () if self._one_at_a_time else reversed(batch.changes):
            creates = parent.action is change.action is Action.CREATE
            if not (creates and parent.mode.expires and parent.path == paths.parent(change.path)):
                break
            size = max(sizes.part_size(self._client, parent))
            if filled + size > room:
                break
            change, count, filled = parent, count + 1, filled + size
        return count, filled

    def _parts(self, changes: list[Change]) -> Iterator[tuple[Change, list[Request[Any]]]]:
        for change in changes:
            if counters.is_repeated(change):
                step = max(sizes.part_size(self._client, change)) // change.number
                yield from counters.split_steps(
                    change, min(_OPERATIONS_A_BATCH, 2 * (self._room // step))
                )
            else:
                yield change, [request_for(change)]

    def _acl_batches(self, changes: list[Change], most: int) -> Iterator[Batch]:
        step = min(most, ACLS_A_BATCH)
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
    return any(change.action is Action.SET_ACL for change in phase.changes)
