"""Plans a move: a copy, and then a delete of what was copied."""

from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.trees.job import Job
from zkui.trees.nodes import Presence
from zkui.trees.walk import Detail, LiveSubtree
from zkui.writes.create_plan import missing_parents
from zkui.writes.edits import all_readable, require_removable
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable


def plan_move(
    client: Client, top: str, destination: str, job: Job, to: Client | None = None
) -> Plan:
    """Everything is created before anything is deleted, and a node changed meanwhile stays.

    With `to`, the creates are for that client.
    """
    require_removable(client, top)
    to, source, target = to or client, top, destination
    if to is not client:
        source, target = f"{client.profile.name}:{top}", f"{to.profile.name}:{destination}"
    below = LiveSubtree(client, top).place_of(LiveSubtree(to, destination))
    if below or (to is client and destination == top):
        raise Refused(f"Cannot move {printable(top)} into itself.")
    by_hand = f"`cp {_word(source)} {_word(target)}` and then `deleteall {_word(top)}`"
    by_hand += f" on {client.profile.name}" * (to is not client)
    if to.exists(destination):
        raise Refused(
            f"{printable(target)} already exists, and mv never overwrites. To merge the two, or "
            f"to finish a move that stopped, run {by_hand}."
        )
    missing, inherited = missing_parents(to, destination)
    creates = [Change(Action.CREATE, parent, b"", inherited) for parent in missing]
    advances, deletes = [], []
    for node in all_readable(client, top, Detail.ACL, job):
        if node.presence is Presence.EPHEMERAL:
            raise Refused(f"Cannot move {printable(node.path)}: it is ephemeral.")
        path = paths.under(destination, paths.relative(node.path, top))
        creates.append(Change(Action.CREATE, path, node.data, node.acl))
        if node.sequence > len(node.children):
            advances.append(Change(Action.ADVANCE, path, number=node.sequence - len(node.children)))
        deletes.append(Change.of(Action.DELETE, node))
    remedy = f"No node is lost: {by_hand} finishes the job"
    return Plan(f"move {source} to {target}", creates + advances + deletes[::-1], remedy=remedy)


def _word(place: str) -> str:
    """As the shell takes it. Cut at a space, it would name another node, which may exist."""
    quote = "" if " " not in place else "'" if '"' in place else '"'
    return printable(f"{quote}{place}{quote}")
