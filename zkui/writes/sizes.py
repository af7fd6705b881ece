"""How many bytes changes take in a request, and in the transaction that the server logs.

The second can be far larger, since the leader turns each `auth` entry of an ACL into one for each
of the session's ids and numbers sequential names. A server checks only the first. It logs whatever
results, and then its followers drop out and it never starts again.
"""

import dataclasses
import functools
from collections.abc import Iterable
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.request_limit import SMALL, TRANSACTION_OVERHEAD
from zkui.writes import counters
from zkui.writes.plan import Action, Change
from zkui.znodes.acl import Acl

_BYTES_A_BATCH = 500_000

_LOGGED_PART_OVERHEAD = 8


class Size(NamedTuple):
    """The bytes of a request, and an upper bound for the bytes that the server logs for it."""

    request: int
    logged: int

    def is_accepted(self, client: Client) -> bool:
        """Whether the server takes the request, and can read back what it logs."""
        limit = client.limit
        return limit.allows(self.request) and limit.can_log(*self)


EMPTY_MULTI = Size(requests.HEADER_SIZE + len(requests.MULTI_END), TRANSACTION_OVERHEAD + 4)


def single_size(client: Client, change: Change) -> Size:
    """The size of a change that is sent as a request by itself."""
    request, logged = _body_size(client, change)
    return Size(request + requests.HEADER_SIZE, logged + TRANSACTION_OVERHEAD)


def part_size(client: Client, change: Change) -> tuple[int, int]:
    """What a change adds to a `multi`: to the request, and to the log."""
    request, logged = _body_size(client, change)
    request, logged = request + requests.PART_OVERHEAD, logged + _LOGGED_PART_OVERHEAD
    if counters.is_repeated(change):
        return request * change.number, logged * change.number
    return request, logged


def multi_size(client: Client, changes: Iterable[Change]) -> Size:
    request, logged = EMPTY_MULTI
    for change in changes:
        more_request, more_logged = part_size(client, change)
        request += more_request
        logged += more_logged
    return Size(request, logged)


def room_in_batch(client: Client, whole: Size) -> int:
    """The bytes that one `multi` has for its parts. A part counts at the larger of its sizes."""
    if max(whole) <= SMALL and whole.is_accepted(client):
        return SMALL
    # The larger sizes of the parts add up to no more than both totals together.
    return client.limit.up_to(min(sum(whole), _BYTES_A_BATCH)) - max(EMPTY_MULTI)


def needs_second_write(client: Client, create: Change) -> bool:
    """Whether the value is too large for its create, which carries an ACL too, and needs a set."""
    if create.mode.is_sequential or not create.data:
        return False
    return not single_size(client, create).is_accepted(client)


def _body_size(client: Client, change: Change) -> tuple[int, int]:
    """A change's request and log sizes, without headers. For a repeated change, of one step."""
    prefix = client.chroot.rstrip("/")
    path, action = prefix + change.path, change.action
    # The path's length, and the version or the flags.
    size = 8 + (len(path) if path.isascii() else len(path.encode()))
    if action is Action.SET_DATA:
        size += 4 + len(change.data or b"")
    elif action is Action.ADVANCE:
        ((_, pair),) = counters.split_steps(dataclasses.replace(change, number=1), 2)
        size = sum(len(part.body(prefix)) for part in pair) + requests.PART_OVERHEAD
    elif action is Action.CREATE or action is Action.SET_ACL:
        acl_size, auth_entries = _acl_size(change.temporary_acl or change.acl or ())
        size += acl_size
        growth = auth_entries * client.auth_size if auth_entries else 0
        if action is Action.CREATE:
            size += 4 + len(change.data or b"") + (8 if change.number else 0)
            # The flags become a boolean and the parent's counter.
            growth += 1 + (requests.SEQUENCE_DIGITS if change.mode.is_sequential else 0)
        return size, size + growth
    return size, size


@functools.lru_cache(maxsize=1024)
def _acl_size(acl: Acl) -> tuple[int, int]:
    """An ACL's bytes in a request, and how many of its entries are `auth`."""
    size = 4 + sum(12 + len((entry.scheme + entry.id).encode()) for entry in acl)
    return size, sum(entry.scheme == "auth" for entry in acl)
