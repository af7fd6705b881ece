"""`apps` on trees as Kafka writes them."""

import json

from tests.support.applications import json_of, leaders_under, rows_of
from tests.support.cluster_trees import kafka_nodes, kafka_topic, plant_running
from tests.support.commands import run_zkui
from tests.support.trees import OPS_ONLY

WELL = [1, 2], 1, [1, 2]


def partitions_of(server, root):
    (found,) = json_of(server, "apps", root)
    return {part["name"]: part for part in found["parts"] if part["kind"] == "partition"}


def test_a_healthy_cluster_lists_no_partitions(server, other, root):
    plant_running(other, f"{root}/kafka", kafka_nodes([1, 2], 2) | kafka_topic("t", [WELL] * 3))
    (found,) = json_of(server, "apps", root)
    assert found["summary"] == "2 brokers, 1 topic, 3 partitions: all in sync"
    controller, first, _, topic = found["parts"]
    assert (controller["broker"], controller["epoch"], topic["partitions"]) == (2, 7, 3)
    assert (first["address"], first["leaderships"], first["partitions"]) == ("k1:9093", 3, 3)
    assert leaders_under(server, root) == ["broker 2"]


def test_trouble_comes_first_when_a_broker_is_down(server, other, root):
    orders = kafka_topic("orders", [WELL, ([3, 1], 1, [1]), ([3], -1, [3])])
    plant_running(other, root, kafka_nodes([1, 2]) | orders | kafka_topic("fine", [WELL]))
    assert rows_of(server, root) == [
        ("broker 3", "down"),
        ("topic orders", "offline"),
        ("orders-2", "offline"),
        ("orders-1", "under-replicated"),
        ("controller", "active"),
        ("broker 1", "up"),
        ("broker 2", "up"),
        ("topic fine", "in sync"),
    ]


def test_states_that_no_controller_has_updated_are_not_believed(server, other, root):
    topic = kafka_topic("t", [([1, 2], 1, [1, 2]), ([2, 1], 2, [2, 1])])
    plant_running(other, root, kafka_nodes([2], controller=None) | topic)
    expected = {"controller": "missing", "t-0": "offline", "t-1": "under-replicated"}
    assert dict(rows_of(server, root)).items() >= expected.items()


def test_a_reassignment_is_not_under_replication(server, other, root):
    partitions = [([2, 3, 1], 1, [1, 2]), ([2, 3, 1], 1, [1]), ([1, 2, 3], 1, [1, 2]), WELL]
    topic = kafka_topic("t", partitions, {0: [3], 1: [3]}, {0: [1], 1: [1]})
    request = {"version": 1, "partitions": [{"topic": "t", "partition": 2, "replicas": [3, 2]}]}
    older_way = {"/admin/reassign_partitions": json.dumps(request).encode()}
    plant_running(other, root, kafka_nodes([1, 2, 3]) | topic | older_way)
    assert {n: (p["state"], p["target"]) for n, p in partitions_of(server, root).items()} == {
        "t-0": ("reassigning", [2, 3]),
        "t-1": ("under-replicated", [2, 3]),
        "t-2": ("reassigning", [3, 2]),
    }


def test_a_topic_that_is_being_deleted_is_not_offline(server, other, root):
    nodes = kafka_topic("t", [([1], -1, [1])]) | {"/admin/delete_topics/t": b""}
    plant_running(other, root, kafka_nodes([1]) | nodes)
    assert rows_of(server, root)[:2] == [("topic t", "deleting"), ("controller", "active")]


def test_a_broker_that_has_moved_to_kraft_is_not_down(server, other, root):
    nodes = kafka_nodes([2], 3000, kraftControllerEpoch=4) | kafka_topic("t", [WELL])
    plant_running(other, root, nodes)
    expected = {"broker 1": "unknown", "topic t": "in sync"}
    assert dict(rows_of(server, root)).items() >= expected.items()


def test_what_cannot_be_read_is_not_down(server, other, root):
    plant_running(other, root, kafka_nodes([]) | kafka_topic("t", [WELL, WELL]))
    for path in ("brokers/ids", "brokers/topics/t/partitions/1/state"):
        other.set_acls(f"{root}/{path}", OPS_ONLY)
    result = run_zkui("shell", server.address, "apps", root, "--json")
    parts = json.loads(result.stdout)[0]["parts"]
    unknown = [part["name"] for part in parts if part["state"] == "unknown"]
    assert (unknown, result.returncode) == (["broker 1", "broker 2", "topic t", "t-1"], 1)


def test_the_names_alone_are_not_kafka(server, other, root):
    plant_running(other, root, {"/brokers/smith": b"", "/controller_epoch": b"spring"})
    assert json_of(server, "apps", root) == []
