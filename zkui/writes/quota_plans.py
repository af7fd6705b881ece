"""Plans that set or remove a quota, by writing its nodes under /zookeeper/quota."""

from collections.abc import Mapping

from zkui.connections import features
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.trees.job import Job
from zkui.trees.nodes import Node
from zkui.trees.quotas import (
    LIMITS_NODE,
    UNLIMITED,
    Limit,
    NoQuota,
    folder_of,
    limits_path,
    parse_figures,
    require_whole_tree,
    spell,
)
from zkui.trees.walk import Detail, walk
from zkui.writes.edits import read_node
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable

_HARD = Limit.HARD_COUNT, Limit.HARD_BYTES


def plan_set(client: Client, path: str, limits: Mapping[Limit, int], job: Job) -> Plan:
    """Limits that are not named stay as they are."""
    require_whole_tree(client)
    if path == paths.ROOT:
        raise Refused("ZooKeeper cannot keep a quota on /. Set it on the nodes below.")
    if paths.is_within(path, paths.QUOTAS):
        raise Refused(f"cannot set a quota under the path: {paths.QUOTAS}")
    if client.exists(path) is None:
        raise Refused(f"{printable(path)} does not exist.")
    if any(limits.get(key, UNLIMITED) != UNLIMITED for key in _HARD):
        # An older server would store it, and enforce nothing.
        client.require(features.V3_7, "A hard quota")
    _refuse_nesting(client, path, job)
    plan, folder = Plan(f"setquota {path}"), folder_of(path)
    if client.exists(limits_path(path)):
        plan.changes.append(_amend(read_node(client, limits_path(path)), limits))
        return plan
    missing = [node for node in (folder, *paths.ancestors(folder)) if not client.exists(node)]
    # The server counts what is there when the usage node is made, so that one comes last.
    contents = dict.fromkeys(reversed(missing)) | {
        limits_path(path): spell({key: limits.get(key, UNLIMITED) for key in Limit}).encode(),
        paths.join(folder, paths.QUOTA_USAGE): b"count=0,bytes=0",
    }
    plan.changes += (
        Change(Action.CREATE, node, data, acls.OPEN) for node, data in contents.items()
    )
    return plan


def plan_delete(client: Client, path: str, limit: Limit | None = None) -> Plan:
    """Lift one limit, or remove the quota and the folders that only it needed."""
    require_whole_tree(client)
    if not client.exists(limits_path(path)):
        raise NoQuota(path)
    plan, folder = Plan(f"delquota {path}"), folder_of(path)
    if limit:
        plan.changes.append(_amend(read_node(client, limits_path(path)), {limit: UNLIMITED}))
        return plan
    names = client.children(folder)
    doomed = [
        paths.join(folder, name) for name in (LIMITS_NODE, paths.QUOTA_USAGE) if name in names
    ]
    emptied = len(doomed) == len(names)
    while emptied and folder != paths.QUOTAS:
        doomed.append(folder)
        folder = paths.parent(folder)
        emptied = len(client.children(folder)) == 1
    plan.changes += (Change.of(Action.DELETE, read_node(client, node)) for node in doomed)
    return plan


def _amend(old: Node, limits: Mapping[Limit, int]) -> Change:
    figures = parse_figures(old.path, old.data) | {
        key.value: value for key, value in limits.items()
    }
    return Change.of(Action.SET_DATA, old, spell(figures).encode())


def _refuse_nesting(client: Client, path: str, job: Job) -> None:
    """The server would accept it, and count each node towards just one of the two."""
    folder = folder_of(path)
    below = walk(client, folder, Detail.NAMES, job) if client.exists(folder) else ()
    for node in below:
        if node.path != folder and LIMITS_NODE in node.children:
            child = printable(paths.relative(node.path, paths.QUOTAS))
            raise Refused(f"{printable(path)} has a child {child} which has a quota")
    for parent in paths.ancestors(path):
        if parent != paths.ROOT and client.exists(limits_path(parent)):
            raise Refused(f"{printable(path)} has a parent {printable(parent)} which has a quota")
