"""A Kafka cluster that keeps its metadata in ZooKeeper: its controller, brokers and partitions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from zkui.applications.instances import Instance, fields_of, host_and_port
from zkui.applications.overview import Condition, Overview, Part, problems
from zkui.applications.scan import Listed, Scan
from zkui.applications.system import Registry, System, TreeLayout
from zkui.job import Job
from zkui.znodes import paths, units
from zkui.znodes.node import Node

_NAME = "Kafka"
_NUMBER = re.compile(r"[0-9]{1,10}")
_CONDITIONS = {
    "offline": Condition.TROUBLE,
    "under-replicated": Condition.WARNING,
    "unknown": Condition.WARNING,
    "reassigning": Condition.WARNING,
    "in sync": Condition.OK,
}
"""A partition's states, the worst first."""
_KRAFT_NOTE = (
    "A KRaft controller has taken over {}. Brokers that have moved to KRaft are not listed, and "
    "once the migration is finalised these partitions are out of date."
)


class _Partition(NamedTuple):
    topic: str
    number: str
    path: str
    state: str
    leader: int | None
    replicas: Sequence[int]
    isr: Sequence[int]
    target: Sequence[int] | None
    """The replicas that a reassignment will leave it with."""


class _Assignment(NamedTuple):
    """What a topic's own node says, by the partitions' numbers."""

    replicas: Mapping[str, Sequence[int]]
    adding: Mapping[str, Sequence[int]]
    removing: Mapping[str, Sequence[int]]


def _claim(path: str, names: Sequence[str]) -> Sequence[str]:
    if "brokers" in names and "controller_epoch" in names:
        return "brokers", "controller", "controller_epoch", "isr_change_notification"
    return ()


def _leader_key(path: str, names: Sequence[str]) -> str | None:
    return "controller" if _claim(path, names) and "controller" in names else None


def _leader_label(node: Node) -> str | None:
    broker = fields_of(node).get("brokerid")
    return f"broker {broker}" if isinstance(broker, int) else None


def _read(scan: Scan, roots: list[Listed], job: Job) -> Overview | None:
    clusters = (_KafkaCluster(scan, path, job) for path, _ in sorted(roots))
    if not (found := [cluster for cluster in clusters if cluster.is_kafka]):
        return None
    parts = [part for cluster in found for part in cluster.parts()]
    topics = [part for part in parts if part.facts["kind"] == "topic"]
    totals = (
        units.count(sum(part.facts["kind"] == "broker" for part in parts), "broker"),
        units.count(len(topics), "topic"),
        units.count(sum(cluster.partition_count for cluster in found), "partition"),
    )
    notes = [_KRAFT_NOTE.format(cluster.path) for cluster in found if cluster.is_migrating]
    return Overview(f"{', '.join(totals)}: {problems(parts) or 'all in sync'}", parts, notes)


class _KafkaCluster:
    def __init__(self, scan: Scan, path: str, job: Job) -> None:
        self._scan, self._job, self.path = scan, job, path
        keys = "controller", "controller_epoch", "admin/reassign_partitions"
        self._keys = scan.read(map(self._at, keys), job)
        folders = "brokers/ids", "brokers/topics", "admin/delete_topics"
        self._listed = dict(scan.list_children(map(self._at, folders), job))
        epoch = self._keys.get(self._at("controller_epoch"))
        text = (epoch.data or b"").decode(errors="replace") if epoch else ""
        self._epoch = int(text) if _NUMBER.fullmatch(text) else None
        both_lists = all(self._at(folder) in self._listed for folder in folders[:2])
        self.is_kafka = both_lists or self._epoch is not None
        kraft_epoch = self._fields("controller").get("kraftControllerEpoch")
        self.is_migrating = isinstance(kraft_epoch, int) and kraft_epoch >= 0
        self._registered = set(map(int, filter(_NUMBER.fullmatch, self._names("brokers/ids"))))
        self._knows_brokers = not (self.is_migrating or self._at("brokers/ids") in scan.unreadable)
        self.partition_count = 0

    def _at(self, relative: str) -> str:
        return paths.join(self.path, relative)

    def _names(self, folder: str) -> Sequence[str]:
        return self._listed.get(self._at(folder), ())

    def _fields(self, key: str) -> dict[str, Any]:
        return fields_of(node) if (node := self._keys.get(self._at(key))) else {}

    def parts(self) -> Iterator[Part]:
        """A part for each broker and topic, but only for those partitions that are not in sync."""
        folder, deleting = self._at("brokers/topics"), set(self._names("admin/delete_topics"))
        wanted = (f"{folder}/{name}" for name in self._names("brokers/topics"))
        nodes = self._scan.read(wanted, self._job)
        assignments = {path: _assignment(nodes[path]) for path in sorted(nodes)}
        kept = {path: one for path, one in assignments.items() if paths.name(path) not in deleting}
        topics = self._partitions(kept)
        partitions = [partition for each in topics.values() for partition in each]
        self.partition_count = len(partitions)
        yield self._controller()
        yield from self._brokers(partitions)
        yield from (self._topic(path, topics.get(path)) for path in assignments)
        yield from (self._partition(one) for one in partitions if one.state != "in sync")

    def _partitions(self, assignments: dict[str, _Assignment]) -> dict[str, list[_Partition]]:
        wanted = (
            f"{path}/partitions/{number}/state"
            for path, assignment in assignments.items()
            for number in assignment.replicas
        )
        states, requested = self._scan.read(wanted, self._job), self._requested_moves()
        topics: dict[str, list[_Partition]] = {}
        for path, (assigned, all_adding, all_removing) in assignments.items():
            topic, topics[path] = paths.name(path), []
            for number, replicas in assigned.items():
                target, factor = requested.get((topic, number)), len(replicas)
                adding, removing = all_adding.get(number, ()), all_removing.get(number, ())
                if adding or removing:
                    target = [broker for broker in replicas if broker not in removing]
                    factor -= len(adding)
                elif target:
                    # Before Kafka 2.4, the replicas of a moving partition are the old and the new.
                    factor = min(factor, len(target))
                node = states.get(f"{path}/partitions/{number}/state")
                state, leader, isr = self._judged(node, factor, target is not None)
                where = node.path if node else path
                topics[path].append(
                    _Partition(topic, number, where, state, leader, replicas, isr, target)
                )
        return topics

    def _judged(
        self, node: Node | None, factor: int, is_moving: bool
    ) -> tuple[str, int | None, list[int]]:
        """A partition's state, leader and in-sync replicas."""
        if node is None:
            return "offline", None, []
        fields = fields_of(node)
        leader, isr = fields.get("leader"), _ids(fields.get("isr"))
        if not isinstance(leader, int) or isr is None:
            return "unknown", None, []
        if self._knows_brokers and not self._registered.issuperset(isr):
            # Only a controller takes a dead broker out of the state, and there may be none.
            isr = [broker for broker in isr if broker in self._registered]
        if leader < 0 or (self._knows_brokers and leader not in self._registered):
            return "offline", None, isr
        if len(isr) < factor:
            return "under-replicated", leader, isr
        return "reassigning" if is_moving else "in sync", leader, isr

    def _requested_moves(self) -> dict[tuple[str, str], list[int] | None]:
        moves = self._fields("admin/reassign_partitions").get("partitions")
        return {
            (str(move.get("topic")), str(move.get("partition"))): _ids(move.get("replicas"))
            for move in (moves if isinstance(moves, list) else ())
            if isinstance(move, dict)
        }

    def _controller(self) -> Part:
        path, broker = self._at("controller"), self._fields("controller").get("brokerid")
        if path not in self._keys:
            why = "No partition gets a new leader."
            state, condition, path, broker = "missing", Condition.TROUBLE, self.path, None
        elif not isinstance(broker, int):
            why = "Its node cannot be read."
            state, condition, broker = "unknown", Condition.WARNING, None
        else:
            why = f"{'KRaft node' if self.is_migrating else 'broker'} {broker}"
            why += "" if self._epoch is None else f", epoch {self._epoch}"
            state, condition = "active", Condition.OK
        facts = {"kind": "controller", "broker": broker, "epoch": self._epoch}
        return Part(self.path, "controller", state, condition, why, path, facts)

    def _brokers(self, partitions: list[_Partition]) -> Iterator[Part]:
        folder = self._at("brokers/ids")
        nodes = self._scan.read((f"{folder}/{broker}" for broker in self._registered), self._job)
        held = Counter(broker for one in partitions for broker in one.replicas)
        led = Counter(one.leader for one in partitions)
        for broker in sorted(self._registered | held.keys()):
            fields = fields_of(node) if (node := nodes.get(f"{folder}/{broker}")) else {}
            address, rack = _address(fields), fields.get("rack")
            rack = rack if isinstance(rack, str) else None
            if broker in self._registered:
                state, condition = "up", Condition.OK
            elif self._knows_brokers:
                state, condition = "down", Condition.TROUBLE
            else:
                state, condition = "unknown", Condition.WARNING
            load = f"leads {led[broker]:,} of its {units.count(held[broker], 'partition')}"
            summary = ", ".join(filter(None, [address, rack and f"rack {rack}", load]))
            facts = {"kind": "broker", "broker": broker, "address": address, "rack": rack}
            facts |= {"partitions": held[broker], "leaderships": led[broker]}
            path = node.path if node else folder
            yield Part(self.path, f"broker {broker}", state, condition, summary, path, facts)

    def _topic(self, path: str, partitions: list[_Partition] | None) -> Part:
        counts = Counter(one.state for one in partitions or ())
        if partitions is None:
            state, condition, summary = "deleting", Condition.WARNING, ""
        elif not partitions:
            state, condition, summary = "unknown", Condition.WARNING, "Its node cannot be read."
        else:
            state = next(state for state in _CONDITIONS if counts[state])
            unwell = [f"{counts[s]:,} {s}" for s in _CONDITIONS if counts[s] and s != "in sync"]
            summary = ", ".join([units.count(len(partitions), "partition"), *unwell])
            condition = _CONDITIONS[state]
        facts = {
            "kind": "topic",
            "topic": paths.name(path),
            "partitions": counts.total(),
            "offline": counts["offline"],
            "underReplicated": counts["under-replicated"],
            "reassigning": sum(one.target is not None for one in partitions or ()),
        }
        return Part(self.path, f"topic {paths.name(path)}", state, condition, summary, path, facts)

    def _partition(self, one: _Partition) -> Part:
        summary = f"replicas {_listed(one.replicas)}"
        if one.state != "unknown":
            leader = "no leader" if one.leader is None else f"leader {one.leader}"
            summary = f"{leader}, {summary}, in sync {_listed(one.isr)}"
        if one.target is not None:
            summary += f", moving to {_listed(one.target)}"
        facts = {
            "kind": "partition",
            "topic": one.topic,
            "partition": int(one.number),
            "leader": one.leader,
            "replicas": one.replicas,
            "isr": one.isr,
            "target": one.target,
        }
        name = f"{one.topic}-{one.number}"
        return Part(self.path, name, one.state, _CONDITIONS[one.state], summary, one.path, facts)


def _listed(brokers: Sequence[int]) -> str:
    return ",".join(map(str, brokers)) or "none"


def _ids(value: object) -> list[int] | None:
    return value if isinstance(value, list) and set(map(type, value)) <= {int} else None


def _assignment(topic: Node) -> _Assignment:
    fields = fields_of(topic)
    keys = "partitions", "adding_replicas", "removing_replicas"
    return _Assignment(*(_ids_by_partition(fields.get(key)) for key in keys))


def _ids_by_partition(value: object) -> dict[str, list[int]]:
    """In the order of the numbers. It is empty if any entry is malformed."""
    if not isinstance(value, dict):
        return {}
    if not all(_NUMBER.fullmatch(n) and _ids(ids) is not None for n, ids in value.items()):
        return {}
    return {number: value[number] for number in sorted(value, key=int)}


def _address(fields: Mapping[str, Any]) -> str | None:
    # The host is null unless there is a PLAINTEXT listener.
    if isinstance(endpoints := fields.get("endpoints"), list) and endpoints:
        return ",".join(str(endpoint).rpartition("://")[2] for endpoint in endpoints)
    return host_and_port(fields.get("host"), fields.get("port"))


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return list(filter(_NUMBER.fullmatch, names)) if parent.endswith("/brokers/ids") else ()


def _describe(node: Node) -> Instance:
    return Instance(_NAME, f"broker {paths.name(node.path)}", _address(fields_of(node)), node)


SYSTEM = System(
    _NAME,
    layout=TreeLayout(_claim, _read),
    registry=Registry(_candidates, _describe),
    leader_key=_leader_key,
    leader_label=_leader_label,
)
