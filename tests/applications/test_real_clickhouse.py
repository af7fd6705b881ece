"""Two real ClickHouse replicas, of which one lags and stops. Their system tables are the judges."""

import json

import pytest

from tests.support.applications import json_of, parts_under
from tests.support.clickhouse import PROGRAM, ClickHouse
from tests.support.clients import client_of
from tests.support.servers import Server
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="ClickHouse is not unpacked.")

TABLE = "/clickhouse/tables/01/events"
PATIENCE = 120


def rows(clickhouse, query):
    return list(map(json.loads, clickhouse.query(f"{query} FORMAT JSONEachRow")))


def own_view(clickhouse):
    (row,) = rows(clickhouse, "SELECT * FROM system.replicas")
    return {key: int(value) if str(value).isdigit() else value for key, value in row.items()}


def insert(clickhouse, *numbers):
    for number in numbers:
        clickhouse.query(f"INSERT INTO events VALUES ({number})")


def test_a_replica_that_lags_and_stops(tmp_path):
    cluster = one, two = ClickHouse(tmp_path / "one"), ClickHouse(tmp_path / "two")
    with (
        Server() as server,
        client_of(server.endpoint) as client,
        one.running(server, "", cluster),
    ):
        with two.running(server, "", cluster):
            for name, clickhouse in {"one": one, "two": two}.items():
                # A partition for each row leaves nothing to merge, so the log is predictable.
                engine = f"ReplicatedMergeTree('{TABLE}', '{name}') PARTITION BY n ORDER BY n"
                clickhouse.query(f"CREATE TABLE events (n UInt32) ENGINE = {engine}")
                eventually(lambda it=clickhouse: not own_view(it)["is_readonly"], PATIENCE)
            insert(one, 0)
            eventually(lambda: two.query("SELECT count() FROM events") == ["1"], PATIENCE)
            eventually(lambda: parts_under(client, "/")["two"]["queue"] == 0, PATIENCE)
            (system,) = json_of(server, "apps", "/")
            assert system["summary"] == "1 table, 2 replicas: all active"

            two.query("SYSTEM STOP FETCHES events")
            insert(one, 1, 2, 3)
            eventually(lambda: own_view(two)["queue_size"] == 3, PATIENCE)
            theirs, ours = own_view(two), parts_under(client, "/")["two"]
            assert (ours["group"], ours["path"]) == (TABLE, theirs["replica_path"])
            assert (ours["queue"], ours["logPointer"]) == (3, theirs["log_pointer"])
            assert ours["lag"] == theirs["log_max_index"] + 1 - theirs["log_pointer"] == 0
            entry = rows(two, "SELECT * FROM system.replication_queue ORDER BY node_name")[0]
            assert ours["oldest"] | {"ageSeconds": 0} == {
                "path": f"{ours['path']}/queue/{entry['node_name']}",
                "ageSeconds": 0,
                "createTime": entry["create_time"],
                "sourceReplica": entry["source_replica"],
                "action": "get",
                "part": entry["new_part_name"],
            }

            locks = json_of(server, "locks", "/")
            assert {(lock["library"], lock["kind"]) for lock in locks} == {
                ("ClickHouse", "election"),
                ("ClickHouse", "queue"),
            }
            assert json_of(server, "services", "/") == []

            # This stops the replica at once, where a killed one is active until its session ends.
            two.query("DETACH TABLE events")
            eventually(lambda: own_view(one)["active_replicas"] == 1, PATIENCE)
            two.kill()

        insert(one, 4, 5)
        theirs, parts = own_view(one), parts_under(client, f"{TABLE}/replicas/one")
        assert [part["active"] for part in parts.values()] == [False, True]
        assert (theirs["total_replicas"], theirs["active_replicas"]) == (2, 1)
        stopped = parts["two"]
        assert (stopped["state"], stopped["queue"]) == ("inactive", 3)
        assert stopped["lag"] == theirs["log_max_index"] + 1 - stopped["logPointer"] == 2

        ddl = "CREATE TABLE notes ON CLUSTER everyone (s String DEFAULT 'hunter2') ENGINE = Memory"
        eventually(lambda: client.exists("/clickhouse/task_queue/ddl"), PATIENCE)
        one.query(ddl, distributed_ddl_task_timeout=0)
        waited_for = [f"127.0.0.1:{two.tcp_port.number}"]

        def task():
            return parts_under(client, "/").get("query-0000000000")

        eventually(lambda: task()["unfinished"] == waited_for, PATIENCE)
        assert one.query("EXISTS TABLE notes") == ["1"]
        assert "notes ON CLUSTER everyone" in task()["query"] and "hunter2" not in str(task())

        with two.running(server, "", cluster):
            eventually(lambda: task() is None, PATIENCE)
            assert two.query("EXISTS TABLE notes") == ["1"]
            eventually(lambda: two.query("SELECT count() FROM events") == ["6"], PATIENCE)
            eventually(lambda: parts_under(client, "/")["two"]["queue"] == 0, PATIENCE)
            assert parts_under(client, "/")["two"]["state"] == "active"
            two.kill()
        one.kill()
