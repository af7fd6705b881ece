"""Plans the delete that takes a lock from its holder, or removes a waiter."""

from zkui.applications.contenders import Contender, LockRole
from zkui.applications.locks import find_locks
from zkui.applications.scan import Scan
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.job import Job
from zkui.writes.edits import plan_delete
from zkui.writes.plan import Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id

_PARTS_OF_A_RECIPE = 2
_MOST_NAMED = 20
_WARNINGS = {
    LockRole.WAITING: "It is waiting, and may not notice that it has lost its place.",
    LockRole.TAKEN: (
        "Its holder may not notice, and go on working while another takes the same entry."
    ),
}
_WARNING = (
    "Its holder may not notice, and go on working while the next in line starts. "
    "If you can, stop the holder instead."
)

RECORDED = False
"""A release stays out of the undo journal, since no one can give a session its node back."""


def plan_release(client: Client, path: str, job: Job) -> Plan:
    """Plan the release of `path`: a contender's node, or a lock that has one holder."""
    chosen = _choose(client, path, job)
    if chosen.role is LockRole.QUEUED:
        raise Refused(f"{printable(path)} is an item in a queue, which no one holds.")
    plan = plan_delete(client, chosen.node.path)
    plan.any_version = False  # The holder that was shown is the one to release.
    plan.description = f"release {chosen.node.path}"
    who = chosen.identifier[:80] or "a client with no identifier"
    session = f", session {hex_id(chosen.session)}" if chosen.session else ""
    plan.notes[:0] = [_WARNINGS.get(chosen.role, _WARNING), f"It belongs to {who}{session}."]
    return plan


def _choose(client: Client, path: str, job: Job) -> Contender:
    scan, names = Scan(client, path), []
    if (stat := client.exists(path)) and 0 < stat.num_children <= _PARTS_OF_A_RECIPE:
        names = client.children(path)
    places = {path, *(paths.join(path, name) for name in names)}
    if not (stat and stat.num_children):
        places = {paths.parent(path)}
    for lock in find_locks(scan, job, scan.list_children(places, job)):
        for contender in lock.contenders:
            if contender.node.path == path:
                return contender
        holders = [contender for contender in lock.contenders if contender.holds]
        if lock.path == path and len(holders) == 1:
            return holders[0]
        if lock.path == path and holders:
            listed = "".join(f"\n{printable(one.node.path)}" for one in holders[:_MOST_NAMED])
            raise Refused(f"{printable(path)} has {len(holders):,} holders. Name one:{listed}")
    # Raises the right error if the node is missing or unreadable.
    client.get(path)
    raise Refused(f"{printable(path)} is neither a lock that is held nor a contender for one.")
