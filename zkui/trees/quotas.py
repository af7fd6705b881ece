"""Reads quotas, which are ordinary nodes under /zookeeper/quota."""

import contextlib
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode, Refused
from zkui.errors import ZkuiError
from zkui.trees.job import Job
from zkui.trees.nodes import Node, Presence
from zkui.trees.walk import Detail, walk, walk_each
from zkui.znodes import paths
from zkui.znodes.printable import printable

UNLIMITED = -1

LIMITS_NODE = "zookeeper_limits"
_FIGURE = re.compile(r"(\w+)=(-?[0-9]{1,19})=?")

Figures = Mapping[str, int]


class Limit(StrEnum):
    """Past a soft limit the server only logs a warning. Hard ones need its enforceQuota."""

    COUNT = "count"
    BYTES = "bytes"
    HARD_COUNT = "countHardLimit"
    HARD_BYTES = "byteHardLimit"


HARD = Limit.HARD_COUNT, Limit.HARD_BYTES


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


class DamagedQuota(ZkuiError):
    def __init__(self, node: str) -> None:
        super().__init__(f"{printable(node)} does not hold a quota. `delquota` removes it.")


def spell(figures: Figures) -> str:
    """As the server stores them. The stray = lets servers before 3.7 read the first two."""
    rest = dict(figures)
    text = f"count={rest.pop(Limit.COUNT, UNLIMITED)},bytes={rest.pop(Limit.BYTES, UNLIMITED)}"
    return text + "=" * bool(rest) + "".join(f";{key}={rest[key]}" for key in sorted(rest))


def limits_path(path: str) -> str:
    return paths.join(folder_of(path), LIMITS_NODE)


def read(client: Client, path: str) -> Quota:
    require_whole_tree(client)
    try:
        nodes = limits_path(path), paths.join(folder_of(path), paths.QUOTA_USAGE)
        limits, usage = (parse_figures(node, client.get(node)[0]) for node in nodes)
    except NoNode:
        raise NoQuota(path) from None
    return Quota(path, limits, usage)


def read_all(client: Client, job: Job) -> tuple[list[Quota], list[str]]:
    """The quotas, and the paths of those whose nodes do not hold one."""
    require_whole_tree(client)
    stored = {
        node.path: node.data
        for node in walk(client, paths.QUOTAS, Detail.DATA, job)
        if paths.name(node.path) in (LIMITS_NODE, paths.QUOTA_USAGE)
    }
    found, damaged = [], []
    for folder in sorted(paths.parent(node) for node in stored if paths.name(node) == LIMITS_NODE):
        path = paths.relative(folder, paths.QUOTAS)
        nodes = (paths.join(folder, name) for name in (LIMITS_NODE, paths.QUOTA_USAGE))
        try:
            found.append(Quota(path, *(parse_figures(node, stored[node]) for node in nodes)))
        except (KeyError, DamagedQuota):
            damaged.append(path)
    return found, damaged


def read_folders(client: Client, whole: str, job: Job) -> dict[str, Node] | None:
    """The nodes that keep the quotas under a path's top-level node. All are whole paths.

    None if those on, above or below the path may not be read, or the server keeps no quotas.
    """
    try:
        names = client.call(requests.quota_tops())
    except (NoAuth, NoNode):
        return None
    top = paths.outside(client.profile.chroot, paths.QUOTAS)
    wanted = [
        paths.join(top, n) for n in names if whole == paths.ROOT or n == paths.first_name(whole)
    ]
    nodes = list(walk_each(client, sorted(wanted), Detail.ACL, job)) if wanted else []
    found = {paths.on_server(paths.ROOT, node.path): node for node in nodes}
    folder = folder_of(whole)
    hidden = (path for path, node in found.items() if node.presence is Presence.UNREADABLE)
    if any(paths.is_within(path, folder) or paths.is_within(folder, path) for path in hidden):
        return None
    return found


def limits_below(folders: Mapping[str, Node], whole: str) -> dict[str, Figures]:
    """The limits that are set on a path and below it, by relative paths, less damaged ones."""
    found: dict[str, Figures] = {}
    top = folder_of(whole)
    for path, node in folders.items():
        if paths.name(path) == LIMITS_NODE and paths.is_within(folder := paths.parent(path), top):
            with contextlib.suppress(DamagedQuota):
                figures = parse_figures(path, node.data)
                found[paths.relative(folder, top)] = {
                    key.value: figures[key] for key in Limit if 0 <= figures.get(key, -1) < 2**63
                }
    return found


def read_limits(client: Client, top: str, job: Job) -> dict[str, Figures] | None:
    """The `limits_below` a node, whatever the chroot. None if they cannot be read."""
    whole = paths.under(client.profile.chroot, top)
    folders = read_folders(client, whole, job)
    return None if folders is None else limits_below(folders, whole)


def amounts(limit: Limit) -> range:
    """The server parses a limit on every write below the node, and a count into an int."""
    return range(1, 2**31) if limit in (Limit.COUNT, Limit.HARD_COUNT) else range(2**63)


def folder_of(path: str) -> str:
    return paths.under(paths.QUOTAS, paths.check(path))


def parse_figures(node: str, data: bytes | None) -> dict[str, int]:
    figures = dict.fromkeys((Limit.COUNT.value, Limit.BYTES.value), UNLIMITED)
    for pair in re.findall("[^,;]+", (data or b"").decode(errors="replace")):
        if not (figure := _FIGURE.fullmatch(pair)):
            raise DamagedQuota(node)
        figures[figure[1]] = int(figure[2])
    return figures


def require_whole_tree(client: Client) -> None:
    if client.profile.chroot != paths.ROOT:
        raise Refused(
            f"Quotas are kept in {paths.QUOTAS}, outside the chroot. Connect without it, and "
            "give the node's whole path."
        )
