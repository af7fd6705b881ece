"""Quotas. They are ordinary nodes under /zookeeper/quota, so changing one is a plan."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from zkui.connections import features
from zkui.connections.client import Client
from zkui.connections.errors import NoNode, Refused
from zkui.errors import ZkuiError
from zkui.subtrees.edits import read_node
from zkui.subtrees.job import Job
from zkui.subtrees.nodes import Node
from zkui.subtrees.plan import Action, Change, Plan
from zkui.subtrees.walk import Detail, walk
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable

UNLIMITED = -1

_LIMITS = "zookeeper_limits"
_FIGURE = re.compile(r"(\w+)=(-?[0-9]{1,19})=?")

Figures = Mapping[str, int]


class Limit(StrEnum):
    """Past a soft limit the server only logs a warning. Hard ones need its enforceQuota."""

    COUNT = "count"
    BYTES = "bytes"
    HARD_COUNT = "countHardLimit"
    HARD_BYTES = "byteHardLimit"


_HARD = Limit.HARD_COUNT, Limit.HARD_BYTES


class Quota(NamedTuple):
    path: str
    limits: Figures
    usage: Figures
    """Has the keys COUNT and BYTES."""

    def exceeded(self) -> list[Limit]:
        """Which of COUNT and BYTES are above a limit, soft or hard."""
        pairs = {Limit.COUNT: Limit.HARD_COUNT, Limit.BYTES: Limit.HARD_BYTES}
        return [
            soft
            for soft, hard in pairs.items()
            if any(0 <= self.limits.get(key, UNLIMITED) < self.usage[soft] for key in (soft, hard))
        ]


class NoQuota(ZkuiError):
    def __init__(self, path: str) -> None:
        super().__init__(f"quota for {printable(path)} does not exist.")


def spell(figures: Figures) -> str:
    """As the server stores them. The stray = lets servers before 3.7 read the first two."""
    rest = dict(figures)
    text = f"count={rest.pop(Limit.COUNT, UNLIMITED)},bytes={rest.pop(Limit.BYTES, UNLIMITED)}"
    return text + "=" * bool(rest) + "".join(f";{key}={rest[key]}" for key in sorted(rest))


def limits_path(path: str) -> str:
    return paths.join(_folder(path), _LIMITS)


def read(client: Client, path: str) -> Quota:
    _require_whole_tree(client)
    try:
        nodes = limits_path(path), paths.join(_folder(path), paths.QUOTA_USAGE)
        limits, usage = (_figures(node, client.get(node)[0]) for node in nodes)
    except NoNode:
        raise NoQuota(path) from None
    return Quota(path, limits, usage)


def read_all(client: Client, job: Job) -> tuple[list[Quota], list[str]]:
    """The quotas, and the paths of those whose nodes do not hold one."""
    _require_whole_tree(client)
    stored = {
        node.path: node.data
        for node in walk(client, paths.QUOTAS, Detail.DATA, job)
        if paths.name(node.path) in (_LIMITS, paths.QUOTA_USAGE)
    }
    found, damaged = [], []
    for folder in sorted(paths.parent(node) for node in stored if paths.name(node) == _LIMITS):
        path = paths.relative(folder, paths.QUOTAS)
        nodes = (paths.join(folder, name) for name in (_LIMITS, paths.QUOTA_USAGE))
        try:
            found.append(Quota(path, *(_figures(node, stored[node]) for node in nodes)))
        except (KeyError, ZkuiError):
            damaged.append(path)
    return found, damaged


def amounts(limit: Limit) -> range:
    """The server parses a limit on every write below the node, and a count into an int."""
    return range(1, 2**31) if limit in (Limit.COUNT, Limit.HARD_COUNT) else range(2**63)


def plan_set(client: Client, path: str, limits: Mapping[Limit, int], job: Job) -> Plan:
    """Limits that are not named stay as they are."""
    _require_whole_tree(client)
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
    plan, folder = Plan(f"setquota {path}"), _folder(path)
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
    _require_whole_tree(client)
    if not client.exists(limits_path(path)):
        raise NoQuota(path)
    plan, folder = Plan(f"delquota {path}"), _folder(path)
    if limit:
        plan.changes.append(_amend(read_node(client, limits_path(path)), {limit: UNLIMITED}))
        return plan
    names = client.children(folder)
    doomed = [paths.join(folder, name) for name in (_LIMITS, paths.QUOTA_USAGE) if name in names]
    emptied = len(doomed) == len(names)
    while emptied and folder != paths.QUOTAS:
        doomed.append(folder)
        folder = paths.parent(folder)
        emptied = len(client.children(folder)) == 1
    plan.changes += (Change.of(Action.DELETE, read_node(client, node)) for node in doomed)
    return plan


def _folder(path: str) -> str:
    return paths.under(paths.QUOTAS, paths.check(path))


def _figures(node: str, data: bytes | None) -> dict[str, int]:
    figures = dict.fromkeys((Limit.COUNT.value, Limit.BYTES.value), UNLIMITED)
    for pair in re.findall("[^,;]+", (data or b"").decode(errors="replace")):
        if not (figure := _FIGURE.fullmatch(pair)):
            raise ZkuiError(f"{printable(node)} does not hold a quota. `delquota` removes it.")
        figures[figure[1]] = int(figure[2])
    return figures


def _amend(old: Node, limits: Mapping[Limit, int]) -> Change:
    figures = _figures(old.path, old.data) | {key.value: value for key, value in limits.items()}
    return Change.of(Action.SET_DATA, old, spell(figures).encode())


def _refuse_nesting(client: Client, path: str, job: Job) -> None:
    """The server would accept it, and count each node towards just one of the two."""
    folder = _folder(path)
    below = walk(client, folder, Detail.NAMES, job) if client.exists(folder) else ()
    for node in below:
        if node.path != folder and _LIMITS in node.children:
            child = printable(paths.relative(node.path, paths.QUOTAS))
            raise Refused(f"{printable(path)} has a child {child} which has a quota")
    for parent in paths.ancestors(path):
        if parent != paths.ROOT and client.exists(limits_path(parent)):
            raise Refused(f"{printable(path)} has a parent {printable(parent)} which has a quota")


def _require_whole_tree(client: Client) -> None:
    if client.profile.chroot != paths.ROOT:
        raise Refused(
            f"Quotas are kept in {paths.QUOTAS}, outside the chroot. Connect without it, and "
            "give the node's whole path."
        )
