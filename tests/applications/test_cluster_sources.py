"""`apps` on Solr, Kafka, HBase and Hadoop: in a file, at a past moment, and with damaged values."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cluster_trees as trees
from tests.support.mutations import mutated, mutated_json
from tests.support.servers import Server
from tests.support.transfers import succeed
from tests.support.witness import witness
from zkui.applications.scan import Scan
from zkui.job import Job
from zkui.reports.apps import apps_report
from zkui.sources.export.contents import FileContents
from zkui.sources.export.file_source import FileSource
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence, tree_order

REPLICA = {"node_name": "s:1_solr", "state": "active", "leader": "true", "type": "NRT"}
STATE = {"c": {"shards": {"s": {"state": "active", "replicas": {"r": REPLICA}}}}}
MOVE = {"partitions": [{"topic": "t", "partition": 1, "replicas": [2]}]}
NODES = {
    **trees.kafka_nodes([1, 2]),
    **trees.kafka_topic("t", [([1, 2], 1, [1]), ([1, 2], 2, [1, 2])], {0: [2]}),
    **trees.hbase_nodes("m,1,1", ["n,1,1"], ["r,1,1"], "r,1,1"),
    "/admin/reassign_partitions": json.dumps(MOVE).encode(),
    "/hadoop-ha/prod/ActiveStandbyElectorLock": trees.name_node("nn1"),
    "/hadoop-ha/prod/ActiveBreadCrumb": trees.name_node("nn1"),
    "/solr/live_nodes/s:1_solr": b"",
    "/solr/overseer_elect/leader": b'{"id": "7-s:1_solr-n_0000000000"}',
    "/solr/collections/c/state.json": json.dumps(STATE).encode(),
}
SYSTEMS = {"HBase", "Hadoop", "Kafka", "Solr"}


@pytest.mark.zookeeper("Keeper's files are another format.")
def test_a_file_and_a_past_moment_say_what_the_server_did(tmp_path):
    def apps(source):
        return json.loads(succeed("shell", source, "apps", "/", "--json").stdout)

    with Server() as server, witness(server) as kazoo:
        trees.plant_running(kazoo, "", NODES)
        moment = kazoo.set("/brokers", b"").mzxid
        live = apps(server.address)
        succeed("export", f"{server.address}:/", "--ephemeral", "-o", tmp_path / "all.yaml")
        for path in ("/brokers/ids/1", "/master", "/solr/live_nodes/s:1_solr"):
            kazoo.delete(path)
        shutil.copytree(server.folder / "data", tmp_path / "data")
    assert {system["system"] for system in live} == SYSTEMS
    assert apps(tmp_path / "all.yaml") == apps(f"{tmp_path}/data@{moment:#x}") == live


def _damaged(data):
    if data.startswith(b"{"):
        return mutated_json(json.loads(data)).map(lambda value: json.dumps(value).encode())
    return mutated(data) if data else st.just(data)


@given(st.fixed_dictionaries({path: st.just(v) | _damaged(v) for path, v in NODES.items()}))
def test_damaged_values_still_give_a_report(damaged):
    values = {above: b"" for path in damaged for above in paths.ancestors(path)} | damaged
    nodes = [Node(path, values[path]) for path in sorted(values, key=tree_order)]
    nodes[-1].presence = Presence.EPHEMERAL
    report = apps_report(Scan(FileSource(FileContents("f", "/", nodes=nodes)), "/"), Job())
    assert {system["system"] for system in json.loads(json.dumps(report.json()))} == SYSTEMS
    assert "\x1b" not in "".join(report.plain())
