"""`find --delete`, `--idle`, `--path` and `--values`."""

import gzip
import json
import time

import pytest

from tests.support.commands import run_zkui
from tests.support.releases import ON_KEEPER
from tests.support.shells import run_here
from tests.support.trees import OPS_ONLY, plant, plant_children
from tests.support.waiting import PATIENCE, eventually
from tests.support.witness import witness
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.job import Job
from zkui.shell import conditions
from zkui.trees.idle import find_idle
from zkui.trees.walk import Detail, walk


@pytest.fixture
def shell(server, root):
    return lambda line: run_zkui("shell", server.address + root, *line.split())


def below(other, top):
    names = sorted(other.get_children(top))
    return [f"/{name}{rest}" for name in names for rest in ("", *below(other, f"{top}/{name}"))]


@pytest.fixture
def jobs(other, root):
    plant(other, root, {"/jobs/a.tmp": b"a", "/jobs/b.tmp/log": b"b", "/jobs/c/d.tmp": b"d"})
    other.create(f"{root}/jobs/e.tmp/owner.tmp", ephemeral=True, makepath=True)
    return below(other, root)


@pytest.mark.parametrize(
    ("flags", "gone", "note"),
    [
        ("--name *.tmp", "a.tmp c/d.tmp", "a node below stays: /jobs/b.tmp, /jobs/e.tmp"),
        ("--name *.tmp -R", "a.tmp b.tmp b.tmp/log c/d.tmp", "ephemeral: /jobs/e.tmp/owner.tmp"),
        ("--name *.tmp -R --depth 1", "a.tmp b.tmp b.tmp/log", "unreadable: /jobs/e.tmp"),
        ("--name *.tmp -R --exclude log", "a.tmp c/d.tmp", "unreadable: /jobs/b.tmp"),
        ("--path /jobs/b*", "b.tmp b.tmp/log", "Done: 2 nodes deleted"),
        ("--name jobs -R", "", "Kept /jobs, where the search starts"),
    ],
)
def test_what_goes_and_what_stays_and_one_undo(shell, other, root, jobs, flags, gone, note):
    result = shell(f"find /jobs {flags} --delete --yes")
    assert (result.returncode, result.stdout) == (0, "")
    assert note in result.stderr
    assert {*jobs} - {*below(other, root)} == {f"/jobs/{path}" for path in gone.split()}
    if gone:
        assert shell("undo --yes").returncode == 0
    assert below(other, root) == jobs
    assert other.get(f"{root}/jobs/b.tmp/log")[0] == b"b"


def test_ephemerals_go_only_when_named(shell, other, root, jobs):
    assert "undo cannot restore" in shell("find /jobs --type ephemeral --delete --yes").stderr
    assert below(other, root) == jobs[:-1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("find /jobs --name a.tmp --delete", "Add --yes"),
        ("find /jobs --delete --yes", "needs a path and a test"),
        ("find --name a.tmp --delete --yes", "needs a path and a test"),
        ("find /jobs --idle -3d --delete --yes", "--idle is like 30d"),
        ("find /jobs --path jobs/* --delete --yes", "begins with / or *"),
        ("find /jobs --name a.tmp --dry-run", "goes with --delete"),
    ],
)
def test_refusals(shell, other, root, jobs, line, said):
    result = shell(line)
    assert (result.returncode, below(other, root)) == (1, jobs)
    assert said in result.stderr


def test_a_file_is_searched_but_not_deleted_from(tmp_path):
    (file := tmp_path / "plain.yaml").write_text("a: x\n")
    assert run_zkui("shell", file, "find", "--path", "/a", "--values").stdout == "/a\tx\n"
    assert "does not record" in run_zkui("shell", file, "find", "--idle", "1d").stderr
    refused = run_zkui("shell", file, "find", "/", "--name", "a", "--delete")
    assert refused.stderr.startswith("find --delete needs a server")


def test_a_dry_run_gives_the_plan_as_json(shell, other, root, jobs):
    plan = json.loads(shell("find /jobs --path */c* --delete --dry-run --json").stdout)
    assert [change["path"] for change in plan["changes"]] == ["/jobs/c/d.tmp", "/jobs/c"]
    assert below(other, root) == jobs


def test_an_unreadable_node_keeps_its_parent(shell, other, root, jobs):
    other.set_acls(f"{root}/jobs/b.tmp/log", OPS_ONLY)
    result = shell("find /jobs --name [ab].tmp -R --delete --yes")
    assert result.returncode == 1
    assert sorted(other.get_children(f"{root}/jobs")) == ["b.tmp", "c", "e.tmp"]


def test_the_servers_own_nodes_are_left_out(server, client):
    line = f"find / --path {client.system_node}* --exclude test-* --delete --dry-run"
    assert run_zkui("shell", server.address, *line.split()).stdout == (
        "find / --delete: no changes\n"
    )


def test_a_transaction_takes_find_but_not_its_delete(server, root, other, jobs):
    script = "txn\nfind /jobs --name c\nfind /jobs --name a.tmp --delete --yes\ncommit\n"
    result = run_zkui("shell", server.address + root, input=script)
    assert (result.returncode, result.stdout, below(other, root)) == (1, "/jobs/c\n", jobs)


def test_values_are_decoded_and_on_one_line(shell, other, root):
    plant(other, root, {"/v/text": b"a\tb\n\x1b", "/v/zip": gzip.compress(b"in"), "/v/null": None})
    assert shell("find /v --type leaf --values").stdout.splitlines() == [
        "/v/null\t",
        "/v/text\ta\\tb\\n\\x1b",
        "/v/zip\tin",
    ]
    found = json.loads(shell("find --path /v/t* --values --json").stdout)
    assert found == [{"path": "/v/text", "data": "a\tb\n\x1b"}]


MEANWHILE = {
    "set": lambda other, path: other.set(path, b"new"),
    "new ACL": lambda other, path: other.set_acls(path, other.get_acls(path)[0]),
    "new child": lambda other, path: other.create(f"{path}/child"),
    "passing child": lambda other, path: other.delete(other.create(f"{path}/child")),
    "made again": lambda other, path: (other.delete(path), other.create(path)),
}


@pytest.mark.parametrize("what", MEANWHILE)
def test_a_node_that_changes_after_the_plan_stays(client, other, root, capsys, what):
    plant(other, root, {"/a": b"", "/b": b""})
    line = f"find {root} --type leaf --delete"
    assert run_here(client, line, lambda: MEANWHILE[what](other, f"{root}/a")).failed
    assert f"{root}/a changed after the plan was made" in capsys.readouterr().err
    assert sorted(other.get_children(root)) == ["a", "b"]


def test_a_node_that_goes_after_the_plan_is_passed_over(client, other, root, capsys):
    plant_children(other, root, 1_100)
    line = f"find {root} --name n* --delete"
    assert not run_here(client, line, lambda: other.delete(f"{root}/n00005")).failed
    assert "Done: 1,099 nodes deleted" in capsys.readouterr().err
    assert other.get_children(root) == []


def later_time(other, path):
    """A time in ms that is after every write so far, and not after any later one."""
    before = other.set(path, b"").mtime
    eventually(lambda: other.set(path, b"").mtime > before)
    return other.exists(path).mtime


@pytest.fixture
def aged(other, root, monkeypatch):
    """A tree in which `stale` alone has been idle for an hour, by the clock that find reads."""
    names = "stale", "set", "grown", "shrunk", "held"
    plant(other, root, {f"/t/{name}/deep/leaf": b"" for name in names} | {"/clock": b""})
    other.create(f"{root}/t/held/deep/lock", ephemeral=True)
    if not ON_KEEPER:
        other.delete(other.create(f"{root}/t/stale/deep/long-gone"))
    other.create(f"{root}/t/stale/last")
    since = later_time(other, f"{root}/clock")
    other.set(f"{root}/t/set/deep/leaf", b"new")
    other.create(f"{root}/t/grown/deep/new")
    other.delete(f"{root}/t/shrunk/deep/leaf")
    clock = type("Clock", (), {"time": staticmethod(lambda: (since - 0.5) / 1000 + 3600)})
    monkeypatch.setattr(conditions, "time", clock)
    return f"{root}/t"


@pytest.mark.parametrize("flags", ["", "--exclude deep"])
def test_idle_looks_below_the_depth_and_into_what_is_excluded(client, aged, capsys, flags):
    assert not run_here(client, f"find {aged} --idle 1h --depth 1 {flags}").failed
    assert capsys.readouterr().out == f"{aged}/stale\n"


@pytest.mark.parametrize("test", ["--idle 1h", "--age +1h"])
def test_an_old_parent_of_live_children_is_not_deleted(client, other, aged, test):
    before = below(other, aged)
    assert not run_here(client, f"find {aged} {test} --depth 1 -R --delete").failed
    assert below(other, aged) == [path for path in before if not path.startswith("/stale")]


@pytest.mark.zookeeper("Keeper dates no deletion.")
def test_a_deletion_counts_as_recent_until_another_write_dates_it(client, other, root):
    plant(other, root, {"/t/lock": b"", "/clock": b""})
    other.delete(other.create(f"{root}/t/lock/holder"))
    nodes = list(walk(client, f"{root}/t", Detail.STAT, Job()))
    both, since = {f"{root}/t", f"{root}/t/lock"}, (time.time() + 3600) * 1000
    with Client(client.profile._replace(chroot=root)) as inside:
        assert find_idle(inside, nodes, since, Job(), ephemerals_live=True) == (set(), both)
        other.set(f"{root}/clock", b"")
        assert find_idle(inside, nodes, since, Job(), ephemerals_live=True) == (both, set())


def test_on_keeper_a_node_that_lost_a_child_is_never_idle(keeper):
    with witness(keeper) as other:
        top = other.create("/idle-", sequence=True)
        plant(other, top, {"/lock/holder": b"", "/quiet/leaf": b""})
        other.delete(f"{top}/lock/holder")
    with Client(Profile("keeper", (keeper.endpoint,), connect_timeout=PATIENCE)) as client:
        nodes, since = list(walk(client, top, Detail.STAT, Job())), (time.time() + 3600) * 1000
        idle = find_idle(client, nodes, since, Job(), ephemerals_live=True)
    assert idle == ({f"{top}/quiet", f"{top}/quiet/leaf"}, {top, f"{top}/lock"})
