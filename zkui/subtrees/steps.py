"""Turns a plan into the requests that carry it out, checked before the first is sent."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import Refused, TooLarge
from zkui.connections.identity import Identity
from zkui.connections.requests import ANY_VERSION, Request
from zkui.subtrees.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl, AclError
from zkui.znodes.printable import printable

LONGEST_ADVANCE = 20_000_000

_OPERATIONS_A_BATCH = 1_000
_BYTES_A_BATCH = 500_000
_ACLS_A_BATCH = 200
_REQUEST_HEADER = 8
_COUNTER_CHILD = "zkui-advancing-the-counter"
_NEEDED_MEANWHILE = acls.CREATE | acls.DELETE | acls.WRITE


class Batch(NamedTuple):
    """One `multi`, or a run of ACL changes, which the server does not allow in one."""

    changes: list[Change]
    parts: list[Request[Any]]
    recorded: bool = True
    """False for the steps that only serve other changes."""


class Steps:
    def __init__(self, client: Client, plan: Plan) -> None:
        client.require_writable()
        self._client, self._plan = client, plan
        self._identity = Identity(client)
        self._limit = client.profile.max_request - _REQUEST_HEADER
        self._path_overhead = 4 + len(client.session.prefix.encode())
        self._first_acls: list[Change] = []
        self._last_acls: list[Change] = []
        self._writes: list[Change] = []
        self._interim: dict[str, Acl] = {}
        self._deferred: list[Change] = []
        self._size = len(requests.MULTI_END)
        self._prepare()

    @property
    def is_atomic(self) -> bool:
        acl_changes = len(self._first_acls) + len(self._last_acls) + len(self._deferred)
        if not self._writes:
            return acl_changes <= 1
        return not acl_changes and (self._size <= self._limit or len(self._writes) == 1)

    def __len__(self) -> int:
        return len(self._first_acls) + len(self._writes) + len(self._last_acls)

    def batches(self, most: int) -> Iterator[Batch]:
        """`most` limits the operations of a batch, unless the whole plan fits one request."""
        yield from self._acl_batches(self._first_acls, most)
        # A move's copies get their true ACLs before its originals go.
        deletes = (n for n, change in enumerate(self._writes) if change.action is Action.DELETE)
        split = next(deletes, None) if self._deferred else None
        yield from self._write_batches(itertools.islice(self._writes, split), most)
        for batch in self._acl_batches(self._deferred[::-1], most):
            yield batch._replace(recorded=False)
        if split is not None:
            yield from self._write_batches(self._writes[split:], most)
        yield from self._acl_batches(self._last_acls[::-1], most)

    def _prepare(self) -> None:
        changes = self._plan.changes
        guarded = self._client.profile.chroot == paths.ROOT
        for change in changes:
            if change.action is Action.SET_ACL:
                # An ACL that lets the other changes through goes before them, any other after.
                needed = self._needed_of.get(change.path, _NEEDED_MEANWHILE)
                opens = self._identity.is_allowed(_checked_acl(change), needed)
                early = opens or self._plan.recorded_apart
                (self._first_acls if early else self._last_acls).append(change)
            elif change.action is Action.CREATE:
                self._add_create(change)
            elif guarded and change.action is Action.DELETE and change.path in _SYSTEM_NODES:
                raise Refused(f"{change.path} belongs to ZooKeeper itself, and is never deleted.")
            else:
                self._add(change)
        advance = sum(change.number for change in changes if change.action is Action.ADVANCE)
        if advance > LONGEST_ADVANCE:
            raise Refused(
                f"Restoring the sequence counters takes {advance:,} creates and deletes, and the "
                f"limit is {LONGEST_ADVANCE:,}. An import or copy with --no-sequence skips them."
            )
        if self._plan.atomic and not self.is_atomic:
            raise TooLarge(
                "These changes cannot be made atomically: that needs them to fit one request of "
                f"{units.size(self._limit)}, with no change to an ACL."
            )

    def _add_create(self, change: Change) -> None:
        acl = _checked_acl(change)
        needed = 0
        oversized = self._weight(change) > self._limit
        if not self._identity.is_allowed(acl, _NEEDED_MEANWHILE):
            needed = self._needed_of.get(change.path, 0) | acls.WRITE * oversized
        if not self._identity.is_allowed(acl, needed):
            self._interim[change.path] = self._opened(change.path, acl)
            self._deferred.append(Change(Action.SET_ACL, change.path, acl=acl, aversion=0))
            oversized = self._weight(change) > self._limit
        if oversized and not change.mode.is_sequential:
            # A create carries an ACL too, so the largest values can only be set.
            self._add(dataclasses.replace(change, data=b""))
            self._add(Change(Action.SET_DATA, change.path, change.data, old_data=b"", version=0))
        else:
            self._add(change)

    @functools.cached_property
    def _needed_of(self) -> dict[str, int]:
        return self._plan.permissions_needed()

    def _opened(self, path: str, acl: Acl) -> Acl:
        if opened := self._identity.opened(acl):
            return opened
        raise Refused(
            f"The ACL of {printable(path)} would block creating its children, and without a login "
            "the node would be open to everyone meanwhile. Log in as any digest user."
        )

    def _add(self, change: Change) -> None:
        weight = self._weight(change)
        if weight > self._limit:
            raise TooLarge(
                f"The value for {printable(change.path)} is {len(change.data or b''):,} bytes, "
                f"{weight - self._limit:,} more than fit in a request. If the server's "
                "jute.maxbuffer is larger, set max_request in the profile."
            )
        repeats = 2 * change.number if change.action is Action.ADVANCE else 1
        self._size += (weight + requests.PART_OVERHEAD) * repeats
        self._writes.append(change)

    def _weight(self, change: Change) -> int:
        """The size of its request's body; for ADVANCE, at least that of each of its requests."""
        path = change.path
        size = self._path_overhead + (len(path) if path.isascii() else len(path.encode())) + 4
        if change.action is Action.CREATE:
            acl = self._interim.get(path, change.acl) if self._interim else change.acl
            return size + 4 + len(change.data or b"") + _acl_size(acl) + 8 * bool(change.number)
        if change.action is Action.SET_DATA:
            return size + 4 + len(change.data or b"")
        return size + 64 if change.action is Action.ADVANCE else size

    def _write_batches(self, changes: Iterable[Change], most: int) -> Iterator[Batch]:
        whole = self._size <= self._limit and (most >= _OPERATIONS_A_BATCH or self._plan.atomic)
        most, room = min(most, _OPERATIONS_A_BATCH), min(_BYTES_A_BATCH, self._limit - 9)
        batch, size = Batch([], []), 0
        for change, parts in self._parts(changes):
            weight = (self._weight(change) + requests.PART_OVERHEAD) * len(parts)
            if batch.parts and not whole and (size + weight > room or len(batch.parts) >= most):
                yield batch
                batch, size = Batch([], []), 0
            batch.changes.append(change)
            batch.parts.extend(parts)
            size += weight
        if batch.parts:
            yield batch

    def _parts(self, changes: Iterable[Change]) -> Iterator[tuple[Change, list[Request[Any]]]]:
        for change in changes:
            path, action = change.path, change.action
            if action is Action.CREATE:
                acl = self._interim.get(path) or change.acl or ()
                yield change, [requests.create(path, change.data, acl, change.mode, change.number)]
            elif action is Action.DELETE:
                yield change, [requests.delete(path, change.version)]
            elif action is Action.SET_DATA:
                yield change, [requests.set_data(path, change.data, change.version)]
            elif action is Action.CHECK:
                yield change, [requests.check(path, change.version)]
            else:
                yield from self._advancing(change)

    def _advancing(self, change: Change) -> Iterator[tuple[Change, list[Request[Any]]]]:
        """Only a create moves the counter. Inside a `multi`, nobody ever sees the child."""
        child = paths.join(change.path, _COUNTER_CHILD)
        pair = [requests.create(child, None, acls.OPEN), requests.delete(child, ANY_VERSION)]
        fitting = min(_BYTES_A_BATCH, self._limit) // (4 * self._weight(change))
        step = max(min(_OPERATIONS_A_BATCH // 2, fitting), 1)
        for done in range(0, change.number, step):
            count = min(step, change.number - done)
            yield Change(Action.ADVANCE, change.path, number=count), pair * count

    def _acl_batches(self, changes: list[Change], most: int) -> Iterator[Batch]:
        step = min(most, _ACLS_A_BATCH)
        for start in range(0, len(changes), step):
            share = changes[start : start + step]
            yield Batch(share, [requests.set_acl(c.path, c.acl or (), c.aversion) for c in share])


_SYSTEM_NODES = frozenset({paths.SYSTEM, f"{paths.SYSTEM}/config", f"{paths.SYSTEM}/quota"})
_check_writable = functools.lru_cache(maxsize=1024)(acls.check_writable)


def _checked_acl(change: Change) -> Acl:
    try:
        if change.acl is None:
            raise AclError("It would take its parent's ACL, which this session may not read.")
        return _check_writable(change.acl)
    except AclError as error:
        hint = " --acl chooses another." if not change.acl or acls.is_masked(change.acl) else ""
        if any(entry.holds_password for entry in change.acl or ()):
            hint = " In an import, a copy or an undo, --acl chooses another."
        raise AclError(f"Cannot write {printable(change.path)}. {error}{hint}") from None


@functools.lru_cache(maxsize=1024)
def _acl_size(acl: Acl) -> int:
    return 4 + sum(12 + len((entry.scheme + entry.id).encode()) for entry in acl)
