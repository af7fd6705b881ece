"""`apps` on SolrCloud: a real cloud, judged by its CLUSTERSTATUS, and states that pass too fast."""

import json
from contextlib import ExitStack, suppress

import pytest
from kazoo.exceptions import NoNodeError

from tests.support.applications import json_of, rows_of
from tests.support.solr import Solr
from tests.support.trees import plant
from tests.support.waiting import eventually
from zkui.znodes.codecs.solr import wrap

_PATIENCE = 300
_WITH_EPHEMERALS = ("live_nodes", "overseer_elect", "collections")
SMALL_CONFIG = {
    "/solrconfig.xml": b"""<config>
        <luceneMatchVersion>9.0</luceneMatchVersion>
        <schemaFactory class="ClassicIndexSchemaFactory"/>
        <updateHandler class="solr.DirectUpdateHandler2"><updateLog/></updateHandler>
    </config>""",
    "/schema.xml": b"""<schema name="small" version="1.6">
        <fieldType name="string" class="solr.StrField"/>
        <fieldType name="long" class="solr.LongPointField" docValues="true"/>
        <field name="id" type="string"/>
        <field name="_version_" type="long"/>
        <uniqueKey>id</uniqueKey>
    </schema>""",
}
"""A core loads it much sooner than the one that Solr would upload."""


def solrs_view(solr):
    """The live nodes; and each replica's node, state and whether it leads, by its place."""
    cluster = solr.request("admin/collections", action="CLUSTERSTATUS")["cluster"]
    return set(cluster["live_nodes"]), {
        (collection, shard, name): (
            one["node_name"],
            one["state"],
            one.get("leader") == "true" and one["state"] == "active",
        )
        for collection, state in cluster["collections"].items()
        for shard, fields in state["shards"].items()
        for name, one in fields["replicas"].items()
    }


def our_view(parts):
    return {one["name"] for one in parts if (one["kind"], one["state"]) == ("node", "live")}, {
        (part["collection"], part["name"], one["replica"]): (
            one["node"],
            one["state"],
            one["leader"],
        )
        for part in parts
        if part["kind"] == "shard"
        for one in part["replicas"]
    }


def leaders(replicas):
    return [node for node, _, leads in replicas.values() if leads]


def parts_once(server, root, solr, is_settled):
    """zkui's parts, when Solr has settled and the two agree. Solr's view may trail ZooKeeper."""

    def agreed():
        if not is_settled(*(theirs := solrs_view(solr))):
            return None
        parts = json_of(server, "apps", root)[0]["parts"]
        return our_view(parts) == theirs and parts

    return eventually(agreed, _PATIENCE)


@pytest.mark.since("3.6")
def test_a_real_cloud_loses_a_node_and_changes_leaders(server, other, root, tmp_path):
    plant(other, f"{root}/configs/_default", SMALL_CONFIG)
    with ExitStack() as first, ExitStack() as second:
        nodes = {
            stack.enter_context(Solr(tmp_path / name, server.address + root)): stack
            for name, stack in {"first": first, "second": second}.items()
        }
        for solr in nodes:
            overseer = solr.request("admin/collections", action="OVERSEERSTATUS")["leader"]
        # The overseer stays, so that no work is lost with the other.
        goes, stays = sorted(nodes, key=lambda solr: solr.node_name == overseer)
        eventually(lambda: len(solrs_view(stays)[0]) == 2, _PATIENCE)
        for name, extra in {
            "plain": {},
            "separate": {"perReplicaState": "true"},
            "lone": {},
        }.items():
            settings = {"name": name, "numShards": 1, "createNodeSet": goes.node_name, **extra}
            settings["collection.configName"] = "_default"
            stays.request("admin/collections", action="CREATE", **settings)
        for name in ("plain", "separate"):
            settings = {"collection": name, "shard": "shard1", "node": stays.node_name}
            stays.request("admin/collections", action="ADDREPLICA", **settings)

        def all_active(_, replicas):
            states = [state for _, state, _ in replicas.values()]
            return states == ["active"] * 5 and leaders(replicas) == [goes.node_name] * 3

        parts = parts_once(server, root, stays, all_active)
        assert other.get_children(f"{root}/collections/separate/state.json")
        assert {part["condition"] for part in parts} == {"ok"}
        assert [part["node"] for part in parts if part["kind"] == "overseer"] == [overseer]

        session = other.exists(f"{root}/live_nodes/{goes.node_name}").ephemeralOwner
        nodes[goes].close()
        remove_ephemerals(other, root, session)

        def taken_over(live, replicas):
            return live == {stays.node_name} and leaders(replicas) == [stays.node_name] * 2

        parts = parts_once(server, root, stays, taken_over)
    assert {(p["kind"], p["group"], p["state"]) for p in parts if p["condition"] != "ok"} == {
        ("node", root, "down"),
        ("shard", "lone", "without leader"),
        *(("replica", name, "down") for name in ("lone", "plain", "separate")),
        *(("shard", name, "degraded") for name in ("plain", "separate")),
    }


def remove_ephemerals(kazoo, top, session):
    """What the server does when a killed node's session expires, without the wait."""
    expiry, unvisited = kazoo.transaction(), [f"{top}/{name}" for name in _WITH_EPHEMERALS]
    while unvisited:
        with suppress(NoNodeError):
            names, stat = kazoo.get_children(path := unvisited.pop(), include_data=True)
            unvisited += [f"{path}/{name}" for name in names]
            if stat.ephemeralOwner == session:
                expiry.delete(path)
    # This fails only if the session has expired by itself.
    expiry.commit()


def cloud(kazoo, root, nodes):
    overseer = json.dumps({"id": "-7-a-1:8983_solr-n_0000000003"}).encode()
    base = {
        "/collections": b"",
        "/live_nodes/a-1:8983_solr": b"",
        "/overseer_elect/leader": overseer,
    }
    plant(kazoo, root, base | nodes)


def state_of(collection, replicas, shard_state="active", **fields):
    described = {name: {"node_name": "a-1:8983_solr", **one} for name, one in replicas.items()}
    shard = {"state": shard_state, "replicas": described}
    return json.dumps({collection: {"shards": {"s": shard}, **fields}}).encode()


def test_the_newest_per_replica_state_wins(server, other, root):
    replicas = {name: {"state": "down"} for name in "abc"} | {"d": {"state": "active"}}
    file = "/collections/c/state.json"
    children = {f"{file}/{name}": b"" for name in ("a:9:D", "a:10:A:L", "b:1:R", "c:2:F", "junk")}
    cloud(other, root, {file: wrap(state_of("c", replicas, perReplicaState=True)), **children})
    assert rows_of(server, root) == [
        ("s c", "recovery failed"),
        ("s d", "down"),
        ("s", "degraded"),
        ("s b", "recovering"),
        ("overseer", "active"),
        ("a-1:8983_solr", "live"),
    ]


def test_a_split_shard_in_the_older_shared_file_is_no_trouble(server, other, root):
    state = state_of("c", {"a": {"state": "down"}}, "inactive")
    cloud(other, root, {"/collections/c": b"", "/clusterstate.json": state})
    (found,) = json_of(server, "apps", root)
    assert found["summary"] == "1 node, 1 collection, 1 shard: all active"
    assert found["parts"][-1]["state"] == "inactive"


def test_the_names_alone_are_not_solr(server, other, root):
    plant(other, root, {"/collections/c": b"", "/live_nodes/x": b"", "/overseer": b""})
    assert json_of(server, "apps", root) == json_of(server, "services", root) == []
