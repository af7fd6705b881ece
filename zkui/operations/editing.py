"""Writes what the user has composed: a value or an ACL.

They have just seen it, so only a protected profile or a recursive change shows the plan.
"""

import time
from collections.abc import Callable
from typing import TypeVar

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, ConnectionLost, NoNode, OutcomeUnknown
from zkui.errors import ZkuiError
from zkui.writes import edits
from zkui.writes.lockout import confirm_access
from zkui.writes.operator import Operator
from zkui.writes.outcome import Declined
from zkui.writes.plan import Plan
from zkui.writes.policy import WriteOptions, write
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

T = TypeVar("T")

_SECONDS_TO_RECONNECT = 15
_SECONDS_BETWEEN_TRIES = 0.1


class Overtaken(ZkuiError):
    """Raised when someone else wrote first. `theirs` is None if they deleted the node."""

    def __init__(self, path: str, theirs: Node | None) -> None:
        super().__init__(f"{printable(path)} was {'changed' if theirs else 'deleted'} meanwhile.")
        self.theirs = theirs


def save_value(client: Client, old: Node, data: bytes | None, operator: Operator) -> None:
    """Write a value, and return once the node is known to hold it."""
    try:
        write_composed(client, edits.plan_edit(old, data), operator)
    except OutcomeUnknown as error:
        now = after_reconnecting(lambda: _read_latest(client, old.path), operator)
        if now and now.data == data:
            operator.notice("Saved. The connection broke, but the write had arrived.")
        elif now and now.stat and old.stat and now.stat.mzxid == old.stat.mzxid:
            raise ConnectionLost("The connection broke, and the write did not arrive.") from error
        else:
            raise Overtaken(old.path, now) from error
    except (BadVersion, NoNode) as error:
        now = _read_latest(client, old.path)
        if not now or now.data != data:
            raise Overtaken(old.path, now) from error
        operator.notice("The node already holds this value.")


def replace_acl(
    client: Client, path: str, shown: Stat, acl: Acl, operator: Operator, *, recursive: bool
) -> None:
    """Write an ACL. `shown` came with the ACL that the user started from."""
    with operator.job() as job:
        client.sync(path)
        plan = edits.plan_set_acl(client, path, acl, job, recursive=recursive)
    if plan.expected_error:
        raise plan.expected_error
    # The user edited this node's ACL. Those below it are only overwritten.
    plan.pinned = {path}
    top = plan.changes[0]
    changed = (top.czxid, top.aversion) != (shown.czxid, shown.aversion)
    # An earlier try, whose reply was lost, may have set it.
    if changed and top.old_acl and set(top.old_acl) != set(acl):
        theirs = "\n".join(map(str, top.old_acl))
        question = f"Someone else changed the ACL of {path} meanwhile. It is now:\n\n{theirs}\n\n"
        if not operator.confirm(f"{question}Overwrite theirs?"):
            raise Declined
    needed = [change for change in plan.changes if set(change.old_acl or ()) != set(acl)]
    plan.changes, plan.unchanged = needed, len(plan.changes) - len(needed)
    if needed:
        confirm_access(client, path, acl, operator)
    write_composed(client, plan, operator, recursive=recursive)


def write_composed(
    client: Client, plan: Plan, operator: Operator, *, recursive: bool = False
) -> None:
    asks = recursive or client.profile.protected
    write(client, plan, operator, WriteOptions(yes=not asks))
    # With no question, the plan was never on the screen.
    for note in () if asks else plan.notes:
        operator.notice(note)


def _read_latest(client: Client, path: str) -> Node | None:
    # This server may lag behind the one that took the write.
    client.call(requests.sync(path))
    try:
        data, stat = client.get(path)
    except NoNode:
        return None
    return Node(path, data, stat=stat)


def after_reconnecting(look: Callable[[], T], operator: Operator) -> T:
    """Run `look` once the connection is back, to find out whether a write took effect."""
    deadline = time.monotonic() + _SECONDS_TO_RECONNECT
    with operator.job() as job:
        job.begin("Checking whether the write arrived")
        while not job.is_cancelled and time.monotonic() < deadline:
            try:
                return look()
            except ConnectionLost:
                time.sleep(_SECONDS_BETWEEN_TRIES)
    raise OutcomeUnknown(
        "The connection broke, and the write may have arrived. Saving again finds out, safely."
    )
