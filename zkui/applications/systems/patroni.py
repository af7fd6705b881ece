"""Patroni's NAMESPACE/SCOPE: a PostgreSQL cluster's leader and members, as `patronictl list`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from zkui.applications.instances import UP, Instance, fields_of
from zkui.applications.overview import Condition, Overview, Part, problems
from zkui.applications.scan import Listed, Scan, text_of
from zkui.applications.system import Registry, System, TreeLayout
from zkui.job import Job
from zkui.znodes import paths, units
from zkui.znodes.node import Node

_NAME = "Patroni"
_KEYS = frozenset(
    {
        "config",
        "failover",
        "failsafe",
        "history",
        "initialize",
        "leader",
        "optime",
        "status",
        "sync",
    }
)
_FEWEST_KEYS = 2
_READ = ("config", "failover", "leader", "optime/leader", "status", "sync")
# With an @ after the host, part of a password could pass for the host, so such a URL is not taken.
_URL = re.compile(r"postgres(?:ql)?://(?:[^/?]*@)?([\w.-]+|\[[\w:.%]+\])(:[0-9]+)?(?:[/?][^@]*)?")
_MOST_LAG = 1_048_576
"""The default of `maximum_lag_on_failover`."""
_REPORTS_STREAMING = (3, 0, 4)
_LONGEST_SLOT_NAME = 63

_Fields = Mapping[str, Any]


class _PostgresCluster(NamedTuple):
    path: str
    keys: Mapping[str, Node]
    """Those of `_READ` that exist."""
    members: Mapping[str, _Fields]
    config: _Fields
    leader: str | None
    optime: int | None
    """How far the leader has written."""
    synchronous: Sequence[str]

    def fields(self, key: str) -> _Fields:
        return fields_of(self.keys[key]) if key in self.keys else {}

    def own_part(self, key: str, state: str, condition: Condition, summary: str) -> Part:
        path = paths.join(self.path, key) if key in self.keys else self.path
        return Part(self.path, "-", state, condition, summary, path, {"kind": "cluster"})


def _claim(path: str, names: Sequence[str]) -> set[str]:
    if "members" in names and len(keys := _KEYS.intersection(names)) >= _FEWEST_KEYS:
        return {"members", *keys}
    return set()


def _leader_key(path: str, names: Sequence[str]) -> str | None:
    return "leader" if {"leader", "initialize"} <= _claim(path, names) else None


def _read(scan: Scan, roots: list[Listed], job: Job) -> Overview | None:
    keys = scan.read((paths.join(path, key) for path, _ in roots for key in _READ), job)
    listed = dict(scan.list_children((paths.join(path, "members") for path, _ in roots), job))
    nodes = scan.read((paths.join(p, name) for p, names in listed.items() for name in names), job)
    clusters = []
    for path, _ in sorted(roots):
        names = sorted(listed.get(folder := paths.join(path, "members"), ()))
        members = {n: fields_of(node) for n in names if (node := nodes.get(f"{folder}/{n}"))}
        own = {key: node for key in _READ if (node := keys.get(paths.join(path, key)))}
        cluster = _cluster(path, own, members)
        if (
            any(map(_is_member, members.values()))
            or cluster.optime
            or "loop_wait" in cluster.config
        ):
            clusters.append(cluster)
    if not clusters:
        return None
    parts = [part for one in clusters for part in (*_own_parts(one), *_member_parts(one))]
    members_in_all = units.count(sum(len(one.members) for one in clusters), "member")
    verdict = problems(parts) or "all running"
    return Overview(f"{units.count(len(clusters), 'cluster')}, {members_in_all}: {verdict}", parts)


def _is_member(fields: _Fields) -> bool:
    return fields.keys() >= {"conn_url", "api_url"}


def _number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch("[0-9]{1,20}", str(value)) else None


def _cluster(
    path: str, keys: Mapping[str, Node], members: Mapping[str, _Fields]
) -> _PostgresCluster:
    config, status, sync = (
        fields_of(keys[key]) if key in keys else {} for key in ("config", "status", "sync")
    )
    leader, older_optime = (
        text_of(keys[key]) if key in keys else None for key in ("leader", "optime/leader")
    )
    in_use = _is_on(config.get("synchronous_mode")) and sync.get("leader")
    standbys = str(sync.get("sync_standby") or "").lower().split(",") if in_use else []
    optime = _number(status.get("optime", older_optime))
    return _PostgresCluster(
        path, keys, members, config, leader, optime, [*map(str.strip, standbys)]
    )


def _is_on(setting: object) -> bool:
    return str(setting).lower() in ("true", "on", "yes", "1", "quorum")


def _own_parts(cluster: _PostgresCluster) -> Iterator[Part]:
    """What is amiss with the cluster as a whole, and the members that have left."""
    trouble, warning = Condition.TROUBLE, Condition.WARNING
    if cluster.leader is None:
        yield cluster.own_part("leader", "without leader", trouble, "No member holds the key.")
    elif cluster.leader not in cluster.members:
        why = "The leader's key or its member cannot be read."
        yield cluster.own_part("leader", "unknown", warning, why)
    if _is_on(cluster.config.get("pause")):
        yield cluster.own_part("config", "paused", warning, "There is no automatic failover.")
    if failover := cluster.fields("failover"):
        words = {"leader": "from", "member": "to", "scheduled_at": "at"}
        plan = " ".join(f"{word} {failover[k]}" for k, word in words.items() if failover.get(k))
        yield cluster.own_part("failover", "switching over", warning, plan)
    slots = cluster.fields("status").get("retain_slots")
    if isinstance(slots, list) and (cluster.members or cluster.leader is None):
        for slot in sorted(set(map(str, slots)) - set(map(_slot_name, cluster.members))):
            why = "It has left, and its replication slot is still kept."
            part = cluster.own_part("status", "gone", trouble, why)
            yield part._replace(name=slot, facts={"kind": "slot"})


def _slot_name(member: str) -> str:
    name = re.sub("[-.]", "_", member.lower())
    return re.sub("[^a-z0-9_]", lambda other: f"u{ord(other[0]):04d}", name)[:_LONGEST_SLOT_NAME]


def _member_parts(cluster: _PostgresCluster) -> list[Part]:
    names = sorted(cluster.members, key=lambda name: name != cluster.leader)
    return [_member_part(cluster, name) for name in names]


def _role(cluster: _PostgresCluster, name: str) -> str:
    if name == cluster.leader:
        source = cluster.config.get("standby_cluster")
        ways = ("host", "port", "restore_command")
        follows = isinstance(source, dict) and any(map(source.get, ways))
        return "standby leader" if follows else "leader"
    if name.lower() in cluster.synchronous:
        by_quorum = str(cluster.config["synchronous_mode"]).lower() == "quorum"
        return "quorum standby" if by_quorum else "sync standby"
    return "replica"


def _lag(cluster: _PostgresCluster, name: str, key: str) -> int | None:
    fields = cluster.members[name]
    position = _number(fields.get(key, fields.get("xlog_location")))
    if name == cluster.leader or not position or cluster.optime is None:
        return None
    return max(cluster.optime - position, 0)


def _member_part(cluster: _PostgresCluster, name: str) -> Part:
    fields, role = cluster.members[name], _role(cluster, name)
    replication = None if role == "leader" else fields.get("replication_state")
    reported = str(replication or fields.get("state") or "unknown")
    timeline, lag = _number(fields.get("timeline")), _lag(cluster, name, "replay_lsn")
    state, condition, details = _judged(cluster, name, reported, lag)
    figures = [role]
    if name != cluster.leader:
        figures.append(f"lag {'?' if lag is None else units.size(lag)}")
    figures.append(f"timeline {timeline or '?'}")
    if needs_restart := bool(fields.get("pending_restart")):
        figures.append("pending restart")
    if address := _address(fields):
        figures.append(address)
    facts = {
        "kind": "member",
        "role": role,
        "reportedState": reported,
        "address": address,
        "timeline": timeline,
        "lagBytes": lag,
        "receiveLagBytes": _lag(cluster, name, "receive_lsn"),
        "pendingRestart": needs_restart,
    }
    path = paths.join(cluster.path, f"members/{name}")
    return Part(cluster.path, name, state, condition, ", ".join(figures), path, facts, details)


def _judged(
    cluster: _PostgresCluster, name: str, reported: str, lag: int | None
) -> tuple[str, Condition, list[str]]:
    """The state to show, how bad it is, and why."""
    fields, warning = cluster.members[name], Condition.WARNING
    if reported in ("stopped", "crashed") or reported.endswith("failed"):
        return reported, Condition.TROUBLE, []
    if reported not in ("running", "streaming", "in archive recovery"):
        return reported, warning, []
    if name == cluster.leader:
        return reported, Condition.OK, []
    version = tuple(map(int, re.findall("[0-9]{1,9}", str(fields.get("version")))))
    if reported == "running" and version >= _REPORTS_STREAMING:
        return "not streaming", warning, ["PostgreSQL runs, but receives nothing."]
    own = _number(fields.get("timeline"))
    leaders = _number(cluster.members.get(cluster.leader or "", {}).get("timeline"))
    if own and leaders and own != leaders:
        return "on another timeline", warning, [f"The leader is on timeline {leaders}."]
    most = _number(cluster.config.get("maximum_lag_on_failover")) or _MOST_LAG
    if (lag or 0) > most:
        return "behind", warning, [f"maximum_lag_on_failover is {units.size(most)}."]
    return reported, Condition.OK, []


def _address(fields: _Fields) -> str | None:
    """The host and port of `conn_url`, which may hold a password."""
    found = _URL.fullmatch(str(fields.get("conn_url")))
    return found[1] + (found[2] or ":5432") if found else None


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return names if paths.name(parent) == "members" else ()


def _describe(node: Node) -> Instance | None:
    if not _is_member(fields := fields_of(node)):
        return None
    scope = paths.name(paths.parent(paths.parent(node.path)))
    reported = str(fields.get("state") or "unknown")
    state = UP if reported == "running" else reported
    return Instance(_NAME, scope, _address(fields), node, state=state)


SYSTEM = System(
    _NAME,
    layout=TreeLayout(_claim, _read),
    registry=Registry(_candidates, _describe),
    leader_key=_leader_key,
)
