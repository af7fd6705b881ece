"""`apps` on trees as HBase and Hadoop write them."""

import pytest

from tests.support.applications import json_of, leaders_under, rows_of
from tests.support.cluster_trees import hbase_nodes, message, name_node, plant_running

M1, M2 = "m1,16000,1700000000001", "m2,16000,1700000000002"
R1, R2 = "r1,16020,1700000000003", "r2,16020,1700000000004"
LOCK, BREADCRUMB = "ActiveStandbyElectorLock", "ActiveBreadCrumb"


def test_hbases_servers_are_listed(server, other, root):
    others = {f"/draining/{R2}": b"", f"/replication/rs/{M1}": b""}
    plant_running(other, f"{root}/hbase", hbase_nodes(M1, [M2], [R1, R2], R1) | others)
    assert rows_of(server, root) == [
        ("r2:16020", "draining"),
        ("m1:16000", "active"),
        ("m2:16000", "standby"),
        ("hbase:meta", "open"),
        ("r1:16020", "up"),
    ]
    assert [one["address"] for one in json_of(server, "services", root)] == ["r1:16020", "r2:16020"]
    assert leaders_under(server, root) == [M1]


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (hbase_nodes(None, [M2], [R1], R1), "1 master, 1 region server: 1 master missing"),
        (hbase_nodes(M1, [], [R1[:-1] + "9"], R1), "server: 1 region on a dead server"),
        (hbase_nodes(M1, [], [R1], R1, meta_state=2), "server: 1 region opening"),
        (hbase_nodes(M1, [], [], R1), "1 region server missing"),
    ],
    ids=["no master", "restarted", "in transition", "no region server"],
)
def test_hbases_trouble(server, other, root, nodes, expected):
    plant_running(other, root, nodes)
    (found,) = json_of(server, "apps", root)
    assert found["condition"] == "trouble"
    assert found["summary"].endswith(expected)


def test_each_step_of_a_hadoop_failover(server, other, root):
    first, second, manager = name_node("nn1"), name_node("nn2"), message(b"yarn", b"rm2")
    elections = {
        "/hadoop-ha/a": (first, first),
        "/hadoop-ha/b": (None, first),
        "/hadoop-ha/c": (second, first),
        "/hadoop-ha/d": (None, None),
        "/elsewhere/e": (manager, manager),
    }
    for path, values in elections.items():
        keys = zip((LOCK, BREADCRUMB), values, strict=True)
        plant_running(other, root, {path: b""} | {f"{path}/{k}": data for k, data in keys if data})
    (found,) = json_of(server, "apps", root)
    keys = "group", "kind", "name", "state", "address", "lastActive"
    assert [tuple(map(part.get, keys)) for part in found["parts"]] == [
        ("b", "name node", "-", "missing", None, "nn1"),
        ("d", "name node", "-", "missing", None, None),
        ("c", "name node", "nn2", "taking over", "nn2.example:8020", "nn1"),
        ("e", "resource manager", "rm2", "active", None, "rm2"),
        ("a", "name node", "nn1", "active", "nn1.example:8020", "nn1"),
    ]
    assert leaders_under(server, root) == [
        "rm2",
        "nn1 at nn1.example:8020",
        "nn2 at nn2.example:8020",
    ]


def test_the_names_alone_are_neither(server, other, root):
    nodes = {"/a/hbaseid": b"1", "/a/rs/x": b"", f"/b/{LOCK}": b"me", "/hadoop-ha/c/notes": b""}
    plant_running(other, root, nodes)
    assert json_of(server, "apps", root) == []
