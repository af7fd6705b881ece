"""Hadoop's automatic failover: the active name node of HDFS, and resource manager of YARN.

The active one holds a lock. It also leaves a breadcrumb, which it removes if it steps down in good
order; otherwise its successor fences it first. Standbys write nothing.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zkui.applications.instances import host_and_port
from zkui.applications.overview import Condition, Overview, Part, problems
from zkui.applications.scan import Listed, Scan
from zkui.applications.system import System, TreeLayout
from zkui.job import Job
from zkui.znodes import paths, units
from zkui.znodes.codecs import protobuf
from zkui.znodes.node import Node
from zkui.znodes.values import as_text

_LOCK, _BREADCRUMB = "ActiveStandbyElectorLock", "ActiveBreadCrumb"
_NAME_NODE, _RESOURCE_MANAGER = "name node", "resource manager"
_USUAL_PARENTS = {"hadoop-ha": _NAME_NODE, "yarn-leader-election": _RESOURCE_MANAGER}
_NOTE = "Hadoop's standbys write nothing to ZooKeeper, so they are not listed."


class _Daemon(NamedTuple):
    kind: str
    id: str
    address: str | None = None

    def label(self) -> str:
        return f"{self.id} at {self.address}" if self.address else self.id


def _claim(path: str, names: Sequence[str]) -> Sequence[str]:
    """A usual parent is a root too, since an election that all have left is an empty node."""
    if paths.name(path) in _USUAL_PARENTS:
        return names
    return [name for name in (_LOCK, _BREADCRUMB) if name in names]


def _leader_key(path: str, names: Sequence[str]) -> str | None:
    return _LOCK if _LOCK in names else None


def _leader_label(node: Node) -> str | None:
    return daemon.label() if (daemon := _daemon(node)) else None


def _read(scan: Scan, roots: list[Listed], job: Job) -> Overview | None:
    elections = set()
    for path, names in roots:
        is_parent = _LOCK not in names and _BREADCRUMB not in names
        elections |= {paths.join(path, name) for name in names} if is_parent else {path}
    listed = dict(scan.list_children(elections, job))
    nodes = scan.read((paths.join(p, key) for p in elections for key in (_LOCK, _BREADCRUMB)), job)
    parts: list[Part] = []
    for path in sorted(elections):
        lock, breadcrumb = (nodes.get(paths.join(path, key)) for key in (_LOCK, _BREADCRUMB))
        # An election has no other children: YARN's Curator elector keeps a latch here instead.
        if lock or breadcrumb or listed.get(path) == []:
            parts += _election_part(path, lock, breadcrumb)
    if not parts:
        return None
    summary = f"{units.count(len(parts), 'election')}: {problems(parts) or 'each has an active'}"
    return Overview(summary, parts, [_NOTE])


def _election_part(path: str, lock: Node | None, breadcrumb: Node | None) -> Iterator[Part]:
    """Nothing, unless the election's place or its data shows that it is Hadoop's."""
    active, last = _daemon(lock), _daemon(breadcrumb)
    known = active or last
    if not (kind := known.kind if known else _USUAL_PARENTS.get(paths.name(paths.parent(path)))):
        return
    before = f"; the last was {last.label()}" if last else ""
    if lock is None:
        state, condition, summary = "missing", Condition.TROUBLE, f"no active {kind}{before}"
    elif active is None:
        state, condition, summary = "unknown", Condition.WARNING, "The lock cannot be read."
    else:
        summary = f"{kind} at {active.address}" if active.address else kind
        state, condition = "active", Condition.OK
        if breadcrumb is None or (last and last != active):
            state, condition, summary = "taking over", Condition.WARNING, summary + before
    facts = {
        "kind": kind,
        "address": active.address if active else None,
        "lastActive": last.id if last else None,
    }
    name, where = active.id if active else "-", lock.path if lock else path
    yield Part(paths.name(path), name, state, condition, summary, where, facts)


def _daemon(node: Node | None) -> _Daemon | None:
    """From HDFS's ActiveNodeInfo, or YARN's ActiveRMInfoProto."""
    match protobuf.by_number(node.data if node else None):
        case {1: bytes(), 2: bytes(name), 3: bytes(host), 4: int(port)} if text := as_text(name):
            return _Daemon(_NAME_NODE, text, host_and_port(as_text(host), port))
        case {1: bytes(), 2: bytes(name), **rest} if not rest and (text := as_text(name)):
            return _Daemon(_RESOURCE_MANAGER, text)
    return None


SYSTEM = System(
    "Hadoop", layout=TreeLayout(_claim, _read), leader_key=_leader_key, leader_label=_leader_label
)
