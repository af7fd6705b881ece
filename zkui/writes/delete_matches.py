"""The plan of `find --delete`."""

from collections.abc import Sequence

from zkui.connections.client import Client
from zkui.job import Job
from zkui.trees.idle import whole_subtrees
from zkui.trees.walk import read_nodes
from zkui.writes.edits import all_readable, note_ephemerals
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import paths, units
from zkui.znodes.node import Node, Presence


def plan_delete_matches(
    client: Client,
    nodes: Sequence[Node],
    matches: Sequence[str],
    job: Job,
    *,
    recursive: bool,
    ephemerals: bool,
    inspect: bool,
) -> Plan:
    """Plans to delete each match that can go with all below it. The walk's top always stays.

    What is below must match too, unless `recursive`. Whatever `nodes` lacks is never deleted.
    """
    top, matched = nodes[0].path, set(matches)
    removable = whole_subtrees(
        nodes[1:],
        lambda path, stat: (recursive or path in matched) and (ephemerals or not stat.is_ephemeral),
    )
    going: dict[str, Node] = {}
    for node in nodes:
        if node.path in removable and (node.path in matched or paths.parent(node.path) in going):
            going[node.path] = node

    plan = Plan(f"find {top} --delete", checks_counters=True, skips_missing=True)
    job.begin("Reading", len(going))
    for node in all_readable(client, read_nodes(client, going, job) if inspect else going.values()):
        if node.stat:
            # The delete must depend on the node as it was when it passed the tests.
            node.stat, node.sequence = going[node.path].stat, going[node.path].sequence
            plan.changes.append(Change.of(Action.DELETE, node))
    plan.changes.reverse()
    note_ephemerals(plan)

    kept = [node for node in nodes[1:] if node.path in matched and node.path not in going]
    owned = [node.path for node in kept if node.presence is Presence.EPHEMERAL]
    parents = [node.path for node in kept if node.presence is not Presence.EPHEMERAL]
    below = "is ephemeral, excluded or unreadable" if recursive else "stays"
    hint = "" if recursive else " With -R, what is below a match need not match."
    if top in matched:
        plan.notes.append(f"Kept {top}, where the search starts.")
    if owned:
        plan.notes.append(
            f"Kept as ephemeral: {units.first_few(owned)}. "
            "Only --type ephemeral or --owner deletes those."
        )
    if parents:
        plan.notes.append(f"Kept, since a node below {below}: {units.first_few(parents)}.{hint}")
    return plan
