"""SolrCloud's live nodes, and its collections' shards and replicas, as CLUSTERSTATUS has them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from zkui.applications.instances import Instance, fields_of
from zkui.applications.overview import Condition, Overview, Part, problems
from zkui.applications.scan import Listed, Scan
from zkui.applications.system import Registry, System, TreeLayout
from zkui.job import Job
from zkui.znodes import paths, units
from zkui.znodes.node import Node

_NAME = "Solr"
_NODE_NAME = re.compile(r"(.+?:[0-9]+)_.*")
_OVERSEER_ID = re.compile(r"-?[0-9]+-(.+)-n_-?[0-9]+")
_REPLICA_STATE = re.compile(r"([^:]+):([0-9]{1,10}):([ADRF])(:L)?")
_LETTERS = {"A": "active", "D": "down", "R": "recovering", "F": "recovery failed"}
_OTHER_NAMES = frozenset({"aliases.json", "clusterstate.json", "overseer", "overseer_elect"})
_CONDITIONS = {
    "active": Condition.OK,
    "down": Condition.TROUBLE,
    "recovery failed": Condition.TROUBLE,
}


class _SolrReplica(NamedTuple):
    name: str
    core: str
    node: str
    type: str
    state: str
    leads: bool

    def facts(self) -> dict[str, object]:
        return {
            "replica": self.name,
            "core": self.core,
            "node": self.node,
            "type": self.type,
            "state": self.state,
            "leader": self.leads,
        }

    def sentence(self) -> str:
        return f"{self.name}: {'leader' if self.leads else self.state}, {self.type} on {self.node}"


class _Shard(NamedTuple):
    collection: str
    name: str
    path: str
    state: str
    """Only an active one serves. A split leaves the parent inactive."""
    replicas: Sequence[_SolrReplica]


def _claim(path: str, names: Sequence[str]) -> Collection[str]:
    if "live_nodes" in names and "collections" in names and not _OTHER_NAMES.isdisjoint(names):
        return {"live_nodes", "collections", *_OTHER_NAMES}
    return ()


def _read(scan: Scan, roots: list[Listed], job: Job) -> Overview | None:
    parts: list[Part] = []
    collections = 0
    for path, _ in sorted(roots):
        cloud = _Cloud(scan, path, job, is_alone=len(roots) == 1)
        own = list(cloud.parts())
        if any(part.facts["kind"] == "shard" or _NODE_NAME.fullmatch(part.name) for part in own):
            parts += own
            collections += len(cloud.collections)
    if not parts:
        return None
    kinds = Counter(part.facts["kind"] for part in parts)
    totals = (
        units.count(kinds["node"], "node"),
        units.count(collections, "collection"),
        units.count(kinds["shard"], "shard"),
    )
    return Overview(f"{', '.join(totals)}: {problems(parts) or 'all active'}", parts)


class _Cloud:
    def __init__(self, scan: Scan, path: str, job: Job, *, is_alone: bool) -> None:
        self._scan, self._job, self._path, self._is_alone = scan, job, path, is_alone
        listed = dict(scan.list_children(map(self._at, ("live_nodes", "collections")), job))
        live = listed.get(self._at("live_nodes"))
        self._live = None if live is None else set(live)
        self.collections = sorted(listed.get(self._at("collections"), ()))

    def _at(self, relative: str) -> str:
        return paths.join(self._path, relative)

    def _group(self, collection: str) -> str:
        return collection if self._is_alone else f"{collection} in {self._path}"

    def parts(self) -> Iterator[Part]:
        """A part for each node and shard, but only for those replicas that are not active."""
        files = {name: self._at(f"collections/{name}/state.json") for name in self.collections}
        overseer, shared = self._at("overseer_elect/leader"), self._at("clusterstate.json")
        nodes = self._scan.read([overseer, shared, *files.values()], self._job)
        # Before Solr 9, collections could share one file.
        older = fields_of(nodes[shared]) if shared in nodes else {}
        states = {
            name: _object(fields_of(nodes[file]) if file in nodes else older, name)
            for name, file in files.items()
        }
        separate = {files[n] for n, state in states.items() if _is_true(state, "perReplicaState")}
        listed = dict(self._scan.list_children(separate, self._job))
        shards: list[_Shard] = []
        for name, state in states.items():
            file = files[name]
            if "shards" not in state or (file in separate and file not in listed):
                why, facts = "Its state cannot be read.", {"kind": "collection", "collection": name}
                where = file if file in nodes else paths.parent(file)
                yield Part(self._group(name), "-", "unknown", Condition.WARNING, why, where, facts)
            else:
                where = file if file in nodes else shared
                shards += self._shards(name, where, state, listed.get(file))
        yield self._overseer(nodes.get(overseer))
        yield from self._nodes([replica for shard in shards for replica in shard.replicas])
        for shard in shards:
            yield from self._shard_parts(shard)

    def _shards(
        self, collection: str, path: str, state: Mapping[str, Any], children: Sequence[str] | None
    ) -> Iterator[_Shard]:
        own_states, shards = _replica_states(children or ()), _object(state, "shards")
        for shard in shards:
            described, replicas = _object(shards[shard], "replicas"), []
            for name in described:
                fields = _object(described, name)
                if children is None:
                    reported, leads = _state(fields, "unknown"), _is_true(fields, "leader")
                else:
                    reported, leads = own_states.get(name, ("down", False))
                node, core = str(fields.get("node_name", "")), str(fields.get("core", ""))
                if self._live is None:
                    reported = "unknown"
                elif node and node not in self._live:
                    # A node that is killed leaves its replicas' states as they were.
                    reported = "down"
                kind, leads = str(fields.get("type", "NRT")), leads and reported == "active"
                replicas.append(_SolrReplica(name, core, node, kind, reported, leads))
            yield _Shard(
                collection, shard, path, _state(_object(shards, shard), "active"), replicas
            )

    def _overseer(self, node: Node | None) -> Part:
        found = _OVERSEER_ID.fullmatch(str(fields_of(node).get("id"))) if node else None
        if found:
            state, condition, summary = "active", Condition.OK, found[1]
        elif node:
            state, condition, summary = "unknown", Condition.WARNING, "Its node cannot be read."
        else:
            state, condition, summary = "missing", Condition.WARNING, "No node is the overseer."
        facts = {"kind": "overseer", "node": found and found[1]}
        path = node.path if node else self._path
        return Part(self._path, "overseer", state, condition, summary, path, facts)

    def _nodes(self, replicas: list[_SolrReplica]) -> Iterator[Part]:
        held = Counter(replica.node for replica in replicas if replica.node)
        led = Counter(replica.node for replica in replicas if replica.leads)
        for name in sorted(held.keys() | (self._live or ())):
            path = self._at("live_nodes")
            if self._live is None:
                state, condition = "unknown", Condition.WARNING
            elif name in self._live:
                state, condition, path = "live", Condition.OK, f"{path}/{name}"
            else:
                state, condition = "down", Condition.TROUBLE
            summary = f"{units.count(held[name], 'replica')}, {units.count(led[name], 'leader')}"
            facts = {"kind": "node", "replicas": held[name], "leaders": led[name]}
            yield Part(self._path, name, state, condition, summary, path, facts)

    def _shard_parts(self, shard: _Shard) -> Iterator[Part]:
        leader = next((replica for replica in shard.replicas if replica.leads), None)
        unwell = [replica for replica in shard.replicas if replica.state != "active"]
        count = len(shard.replicas)
        summary = f"{count - len(unwell):,} of {units.count(count, 'replica')} active"
        if shard.state == "inactive":
            state, condition, unwell = shard.state, Condition.OK, []
        elif shard.state != "active":
            state, condition = shard.state, Condition.WARNING
        elif leader:
            state, condition = (
                ("degraded", Condition.WARNING) if unwell else ("active", Condition.OK)
            )
        elif any(replica.state == "unknown" for replica in unwell):
            state, condition = "unknown", Condition.WARNING
        else:
            state, condition = "without leader", Condition.TROUBLE
        if leader:
            summary += f", leader {leader.name} on {leader.node}"
        group, place = self._group(shard.collection), {"collection": shard.collection}
        facts: dict[str, object] = {"kind": "shard", **place, "leader": leader and leader.name}
        facts["replicas"] = [replica.facts() for replica in shard.replicas]
        details = [replica.sentence() for replica in shard.replicas]
        yield Part(group, shard.name, state, condition, summary, shard.path, facts, details)
        for one in unwell:
            name, summary = f"{shard.name} {one.name}", f"{one.type} on {one.node or 'no node'}"
            facts = {"kind": "replica", **place, "shard": shard.name, **one.facts()}
            condition = _CONDITIONS.get(one.state, Condition.WARNING)
            yield Part(group, name, one.state, condition, summary, shard.path, facts)


def _object(parent: object, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def _is_true(fields: Mapping[str, Any], key: str) -> bool:
    return fields.get(key) in (True, "true")


def _state(fields: Mapping[str, Any], default: str) -> str:
    state = fields.get("state", default)
    is_word = isinstance(state, str) and re.fullmatch(r"[A-Za-z_]{1,20}", state)
    return state.lower().replace("_", " ") if is_word else "unknown"


def _replica_states(names: Sequence[str]) -> dict[str, tuple[str, bool]]:
    """Each replica's state and whether it leads, from state.json's children. The newest wins."""
    found = sorted(filter(None, map(_REPLICA_STATE.fullmatch, names)), key=lambda m: int(m[2]))
    return {one[1]: (_LETTERS[one[3]], bool(one[4])) for one in found}


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return names if paths.name(parent) == "live_nodes" else ()


def _describe(node: Node) -> Instance:
    found = _NODE_NAME.fullmatch(paths.name(node.path))
    cluster = paths.name(paths.parent(paths.parent(node.path)))
    return Instance(_NAME, cluster or "solr", found[1] if found else None, node, is_guess=not found)


SYSTEM = System(_NAME, layout=TreeLayout(_claim, _read), registry=Registry(_candidates, _describe))
