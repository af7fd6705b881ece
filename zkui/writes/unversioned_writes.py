"""The undo record of a write that is sent without the version that was read.

A server answers a session's requests in order. So a read that is sent right ahead of a write sees
what the write replaces, unless someone else's write falls between the two.
"""

from typing import Any

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.connections.requests import Request
from zkui.trees.counters import fill_counters
from zkui.writes.plan import Action, Change
from zkui.znodes.node import Node, Presence


def reads_before(change: Change) -> list[Request[Any]]:
    """The reads to send just before the write. The sync is for a member that lags."""
    reads: list[Request[Any]] = [requests.sync(change.path)]
    if change.action is not Action.SET_DATA:
        reads.append(requests.get_acl(change.path))
    if change.action is not Action.SET_ACL:
        reads.append(requests.get(change.path))
    return reads


def corrected(
    client: Client, change: Change, answers: list[Any], result: object
) -> tuple[Change, bool]:
    """The record of a write that was made, and whether it is known to be exact.

    `answers` are those to `reads_before`, and `result` is the write's own.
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
