"""The states that the real programs are slow to reach, other sources, and what is not a system."""

import json
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.applications import json_of, parts_under
from tests.support.browser import browsing
from tests.support.commands import run_zkui
from tests.support.mutations import mutated, mutated_json
from tests.support.servers import Server
from tests.support.transfers import fail, succeed
from tests.support.trees import OPS_ONLY, plant
from tests.support.witness import witness
from zkui.applications.scan import Scan
from zkui.ensemble.sessions import SessionDirectory
from zkui.job import Job
from zkui.reports.apps import apps_report
from zkui.reports.locks import locks_report
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.export.contents import FileContents
from zkui.sources.export.file_source import FileSource
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence, tree_order

GET = "format version: 4\nsource replica: a\nblock_id: \nget\nall_1_1_0\n"
MERGE = GET.replace("get\n", "merge\nall_0_0_0\n") + "into\nall_0_1_1\ndeduplicate: 0\n"
TASK = (
    "version: 1\nquery: DROP TABLE t ON CLUSTER c\nhosts: ['a%2Ex:9000','b:9000']\ninitiator: a\n"
)
MEMBER = {
    "conn_url": "postgres://db:5432/postgres",
    "api_url": "http://db:8008/patroni",
    "state": "running",
    "version": "4.1.0",
    "timeline": 2,
    "xlog_location": 9_000_000,
}
STREAMING = MEMBER | {"replication_state": "streaming"}


def table(kazoo, top, entries=3, **replicas):
    """Each replica is active and level with the log, but for the nodes that it is given."""
    empty = dict.fromkeys(["/columns", "/log", "/block_numbers", "/replicas"], b"")
    plant(kazoo, top, {"/metadata": b"metadata format version: 1\n", **empty})
    for _ in range(entries):
        kazoo.create(f"{top}/log/log-", GET.encode(), sequence=True)
    for name, own in replicas.items():
        nodes = {"log_pointer": str(entries), "is_lost": "0", "queue": "", "is_active": "1"} | own
        for key, text in nodes.items():
            if text is not None:
                path = f"{top}/replicas/{name}/{key}"
                kazoo.create(path, text.encode(), ephemeral=key == "is_active", makepath=True)


def cluster(kazoo, top, members, leader="a", **keys):
    keys = {"initialize": 7, "config": {"loop_wait": 10}, "status": {"optime": 9_000_000}} | keys
    plant(kazoo, top, {f"/{key}": json.dumps(value).encode() for key, value in keys.items()})
    kazoo.create(f"{top}/members")
    for name, fields in members.items():
        kazoo.create(f"{top}/members/{name}", json.dumps(fields).encode(), ephemeral=True)
    if leader:
        kazoo.create(f"{top}/leader", leader.encode(), ephemeral=True)


def states(source, top):
    return {name: part["state"] for name, part in parts_under(source, top).items()}


def test_trouble_comes_first_across_systems(server, other, root):
    stopped = {"is_active": None, "log_pointer": "1"}
    merging = {"queue/queue-0000000007": MERGE, "queue/queue-0000000009": GET}
    table(other, f"{root}/t", a=merging, b=stopped, c=stopped | {"is_lost": "1", "log_pointer": ""})
    plant(other, root, {"/ddl/query-0000000000": TASK.encode()})
    plant(other, root, {"/ddl/query-0000000000/finished/a%2Ex:9000": b"0\n"})
    cluster(other, f"{root}/pg", {"a": MEMBER, "z": MEMBER | {"state": "crashed"}})
    lines = succeed("shell", server.address, "apps", root).stdout.splitlines()
    assert lines[:2] == [
        "# ClickHouse: 1 table, 3 replicas: 1 replica inactive, 1 replica lost, "
        "1 unfinished DDL task",
        "# Patroni: 1 cluster, 2 members: 1 member crashed",
    ]
    rows = [line.split("\t") for line in lines if line[0] != "#"]
    assert [row[2] for row in rows] == ["b", "c", "z", "query-0000000000", "a", "a"]
    assert [rows[0][4][:14], rows[1][4][:14]] == ["lag 2, queue 0", "lag 3, queue 0"]
    assert rows[3][4].endswith("for b:9000: DROP TABLE t ON CLUSTER c")
    assert rows[4][4].endswith(": merge all_0_1_1")


def test_only_what_tells_the_state_is_read(client, other, root, monkeypatch):
    table(other, f"{root}/t", a={"parts/all_1_1_0": ""})
    listed, child_names = [], client.child_names
    monkeypatch.setattr(
        client,
        "child_names",
        lambda wanted, *rest: listed.extend(wanted) or child_names(wanted, *rest),
    )
    assert states(client, root) == {"a": "active"}
    assert set(listed) - {"/"} == {root, f"{root}/t", f"{root}/t/replicas"}


def test_a_counter_that_has_run_ahead_is_not_lag(client, other, root):
    table(other, f"{root}/t", a={})
    other.delete(other.create(f"{root}/t/log/log-", sequence=True))
    assert parts_under(client, root)["a"]["lag"] == 0


def test_an_unreadable_replica_is_not_called_well(server, other, root):
    table(other, f"{root}/t", a={})
    other.set_acls(f"{root}/t/replicas/a/log_pointer", OPS_ONLY)
    done = run_zkui("shell", server.address, "apps", root)
    assert done.returncode == 1 and "a\tunknown\tlag ?" in done.stdout


def test_services_does_not_call_a_crashed_postgres_up(server, other, root):
    cluster(other, f"{root}/pg", {"a": MEMBER, "b": MEMBER | {"state": "crashed"}})
    found = {paths.name(one["path"]): one["state"] for one in json_of(server, "services", root)}
    assert found == {"a": "up", "b": "crashed"}


def test_the_states_of_patronis_members(client, other, root):
    members = {
        "a": MEMBER,
        "Sync": STREAMING,
        "idle": MEMBER,
        "old": MEMBER | {"version": "2.1.4"},
        "forked": STREAMING | {"timeline": 1},
        "slow": STREAMING | {"replay_lsn": 1_000_000},
    }
    keys = {
        "config": {"synchronous_mode": True, "pause": True},
        "sync": {"leader": "a", "sync_standby": "sync"},
        "status": {"optime": 9_000_000, "retain_slots": ["a", "sync", "db_9"]},
    }
    cluster(other, f"{root}/pg", members, **keys)
    assert list(states(client, root).items()) == [
        ("db_9", "gone"),
        ("-", "paused"),
        ("forked", "on another timeline"),
        ("idle", "not streaming"),
        ("slow", "behind"),
        ("a", "running"),
        ("Sync", "streaming"),
        ("old", "running"),
    ]
    parts = parts_under(client, root)
    assert (parts["slow"]["lagBytes"], parts["slow"]["receiveLagBytes"]) == (8_000_000, 0)
    assert parts["Sync"]["role"] == "sync standby"


def test_a_cluster_that_is_all_down_is_still_found(client, other, root):
    cluster(other, f"{root}/pg", {}, leader=None)
    assert states(client, root) == {"-": "without leader"}


def test_no_password_is_shown(server, other, root):
    urls = {
        "postgres://rep:hunter2@db:6432/postgres": "db:6432",
        "postgres://rep:hun@hunter2@[::1]/postgres": "[::1]:5432",
        "postgres://db/postgres?password=hunter2": "db:5432",
        "postgres://db?password=x@hunter2": None,
        "postgres://hunter2:12/x@db/postgres": None,
        "host=db password=hunter2": None,
    }
    members = {str(n): MEMBER | {"conn_url": url, "api_url": url} for n, url in enumerate(urls)}
    cluster(other, f"{root}/service/pg", members, leader="0")
    (system,) = json_of(server, "apps", root)
    by_name = sorted(system["parts"], key=lambda part: part["name"])
    assert [part["address"] for part in by_name] == list(urls.values())
    script = "".join(f"{c} {root}{f}\n" for c in ("apps", "services") for f in ("", " --json"))
    shown = succeed("shell", server.address, input=script).stdout
    assert shown.count("db:6432") == 4 and "hunter2" not in shown


def test_names_alone_are_no_evidence(server, other, root):
    names = "metadata", "columns", "log", "replicas", "block_numbers"
    plant(other, root, {f"/t/{name}": b"x" for name in names})
    plant(other, root, {f"/club/{name}": b"{}" for name in ("members/ann", "config", "status")})
    plant(other, root, {"/q/query-0000000001": b"select 1", "/jobs/queue-0000000000": b"job"})
    plant(other, root, {"/curator/queue-0000000000": b"\0\1\0\1\1\0\0\0\1x\2"})
    other.create(f"{root}/services/pay/master", b"host-1", ephemeral=True, makepath=True)
    assert json_of(server, "apps", root) == json_of(server, "services", root) == []
    assert [lock["library"] for lock in json_of(server, "locks", root)] == ["Curator", "plain"]


def test_an_export_needs_its_ephemerals(server, other, root, tmp_path):
    table(other, f"{root}/t", a={}, b={"is_active": None, "log_pointer": "1"})
    whole, partial = tmp_path / "whole.yaml", tmp_path / "partial.yaml"
    succeed("export", f"{server.address}:{root}", "--ephemeral", "-o", whole)
    succeed("export", f"{server.address}:{root}", "-o", partial)
    (system,) = json.loads(succeed("shell", whole, "apps", "/", "--json").stdout)
    stopped, well = system["parts"]
    assert (stopped["state"], stopped["lag"], well["state"]) == ("inactive", 2, "active")
    assert stopped["oldest"]["ageSeconds"] is None
    assert "--ephemeral" in fail("shell", partial, "apps", "/")


@pytest.mark.zookeeper("Keeper's files are another format.")
def test_a_past_moment_is_judged_by_its_own_clock(tmp_path):
    with Server() as server, witness(server) as kazoo:
        table(kazoo, "/t", a={}, b={"queue/queue-0000000000": GET})
        cluster(kazoo, "/pg", {"x": MEMBER, "y": STREAMING}, leader="x")
        queued, before = (
            kazoo.exists("/t/replicas/b/queue/queue-0000000000"),
            kazoo.exists("/pg/leader"),
        )
        kazoo.delete("/t/replicas/a/is_active")
        kazoo.delete("/pg/leader")
        after = kazoo.exists("/pg").pzxid
        shutil.copytree(server.folder / "data", tmp_path / "data")
    directory = DataDirectory(tmp_path / "data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: before.ctime / 1000 + 86_400)
        earlier, later = (parts_under(directory.tree(z), "/") for z in (before.czxid, after))
        tree = directory.tree(before.czxid)
        _, election = sorted(
            locks_report(Scan(tree, "/"), SessionDirectory(tree), Job()).json(),
            key=lambda lock: lock["library"],
        )
    assert election["contenders"][0]["ageSeconds"] == 0
    assert earlier["b"]["oldest"]["ageSeconds"] == (before.ctime - queued.ctime) // 1000
    assert (earlier["a"]["state"], earlier["x"]["role"]) == ("active", "leader")
    assert (later["a"]["state"], later["-"]["state"]) == ("inactive", "without leader")


def test_an_old_entry_makes_a_replica_behind(client, other, root, monkeypatch):
    first = "queue/queue-0000000000"
    table(other, f"{root}/t", a={first: GET}, b={first: MERGE}, c={"log_pointer": "2"}, d={})
    monkeypatch.setattr(Scan, "seconds_since", lambda *_: 60)
    assert states(client, root) == {"a": "behind", "b": "active", "c": "behind", "d": "active"}


async def test_the_screen_follows_a_failover_and_the_tree_marks_the_leader(client, other, root):
    cluster(other, f"{root}/pg", {"a": MEMBER, "b": STREAMING})
    async with browsing(client, f"{root}/pg/leader") as ui:
        await ui.until(lambda: "★" in (ui.row("leader") or ()))
        await ui.press("9")
        await ui.shows("Patroni: 1 cluster, 2 members: all running", "leader, timeline 2")
        other.delete(f"{root}/pg/leader")
        await ui.shows("1 cluster without leader")


def _json_bytes(*samples):
    return mutated_json(*samples).map(json.dumps)


_DAMAGED = {
    "/t/metadata": st.just("metadata format version: 1"),
    "/t/columns": st.just(""),
    "/t/block_numbers": st.just(""),
    "/t/log/log-0000000004": mutated(GET),
    "/t/replicas/a/log_pointer": mutated("4"),
    "/t/replicas/a/queue/queue-0000000001": mutated(MERGE),
    "/ddl/query-0000000001": mutated(TASK),
    "/pg/leader": mutated("a"),
    "/pg/members/a": _json_bytes(MEMBER),
    "/pg/members/b": _json_bytes(STREAMING),
    "/pg/config": _json_bytes(
        {"loop_wait": 1, "synchronous_mode": 1, "standby_cluster": {"port": 1}}
    ),
    "/pg/status": _json_bytes({"optime": 5, "retain_slots": ["a"]}),
    "/pg/sync": _json_bytes({"leader": "a", "sync_standby": "b"}),
    "/pg/failover": _json_bytes({"leader": "a", "member": "b"}),
}


@given(st.fixed_dictionaries(_DAMAGED))
def test_damaged_values_still_give_a_report(texts):
    values = {above: "" for path in texts for above in paths.ancestors(path)} | texts
    nodes = [Node(p, values[p].encode(errors="replace")) for p in sorted(values, key=tree_order)]
    nodes[-1].presence = Presence.EPHEMERAL
    report = apps_report(Scan(FileSource(FileContents("f", "/", nodes=nodes)), "/"), Job())
    assert "ClickHouse" in json.dumps(report.json())
    assert "\x1b" not in "".join(report.plain())
