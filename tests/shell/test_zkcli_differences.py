"""Where zkui differs from zkCli on purpose, and what it adds to zkCli's commands."""

import json

import pytest

from tests.support.commands import run_zkui
from tests.support.shells import run_lines
from zkui.connections.capabilities import Capability


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("set {a} two words", "Too many words"),
        ("create {a}/b two words", "scheme:id:permissions"),
        ("setAcl {a} world:anyone:rx", "unknown permission"),
        ("setAcl {a} digest:bob:hunter2:r", "not a password"),
        ("addauth digest hunter2", "user:password"),
        ("addauth digest -bob:hunter2", "Unrecognized option"),
        ('set "" x', "length must be > 0"),
        ('deleteall ""', "length must be > 0"),
        ("deleteall {a}/", "must not end with /"),
        ("set /{a} x", "empty node name"),
        pytest.param(
            "deleteall /zookeeper",
            "never deleted",
            marks=pytest.mark.zookeeper("It has no /zookeeper."),
        ),
        ("deleteall /", "cannot be deleted"),
        ("delete {a} 7", "version No is not valid"),
        ("set {a} x 7", "version No is not valid"),
        pytest.param(
            "setquota -n 5 /", "cannot keep a quota", marks=pytest.mark.needs(Capability.QUOTAS)
        ),
        pytest.param("listquota {a}", "does not exist", marks=pytest.mark.needs(Capability.QUOTAS)),
        ("printwatches ON", "on|off"),
        pytest.param("set {a} " + "x" * 2**20, "more than fit", id="too large"),
    ],
)
def test_refused_with_nothing_changed(server, other, root, line, cause):
    node = other.create(f"{root}/a", b"kept")
    before = other.get(node)
    result = run_lines(server.address, line.format(a=node), f"get {node}", "history")
    assert result.returncode == 1
    assert result.stdout.startswith("kept\n")
    assert cause in result.stderr
    assert "hunter2" not in result.stdout + result.stderr
    assert other.get(node) == before


def test_a_negative_number_is_data(server, other, root):
    assert run_lines(server.address, f"set {root} -1").returncode == 0
    assert other.get(root)[0] == b"-1"


def test_the_old_spellings(server, other, root):
    other.create(f"{root}/a/b", makepath=True)
    lines = f"set {root} x 0", f"setAcl {root} world:anyone:cdrw 0", f"ls2 {root}", f"rmr {root}/a"
    result = run_lines(server.address, *lines)
    assert result.returncode == 0
    assert result.stdout.startswith("[a]\ncZxid = ")
    assert "dataVersion = 1\naclVersion = 1\n" in result.stdout
    assert other.get_children(root) == []


def test_after_close_commands_fail(server):
    result = run_lines(server.address, "close", "ls /zookeeper", "connect", "sync /")
    assert (result.stdout, result.stderr) == ("Sync is OK\n", "Not connected\n")
    assert result.returncode == 1


@pytest.mark.since("3.6")
def test_ephemerals_under_a_chroot(server, root):
    lines = "create -e /apple", "create -e /pear", "getEphemerals /ap", "getEphemerals --json"
    by_prefix, everything = run_lines(server.address + root, *lines).stdout.splitlines()
    assert by_prefix == "[/apple]"
    assert sorted(json.loads(everything)) == ["/apple", "/pear"]


@pytest.mark.needs(Capability.QUOTAS)
def test_quotas_are_refused_under_a_chroot(server, other, root):
    result = run_lines(server.address + root, "create /a", "setquota -n 1 /a")
    assert "outside the chroot" in result.stderr
    assert other.get_children(root) == ["a"]


@pytest.mark.needs(Capability.QUOTAS)
def test_json(server, other, root):
    other.create(f"{root}/a", b"abc")
    reads = f"listquota {root}", "printwatches", "version"
    lines = f"setquota -n 5 {root}", *reads, f"delquota {root}"
    result = run_lines(server.address, *lines, options=["--json"])
    quota, printing, version = map(json.loads, result.stdout.splitlines())
    assert (quota["limits"]["count"], quota["usage"]) == (5, {"count": 2, "bytes": 3})
    assert printing == {"printwatches": True}
    assert run_zkui("--version").stdout == f"zkui {version['zkui']}\n"


@pytest.mark.since("3.7")
def test_json_of_the_newer_commands(server, other, root):
    other.create(f"{root}/a")
    lines = "addauth digest bob:pw", f"getAllChildrenNumber {root}", "whoami", "config"
    result = run_lines(server.address, *lines, options=["--json"])
    count, identities, config = map(json.loads, result.stdout.splitlines())
    assert count["descendants"] == 1
    assert {"scheme": "digest", "user": "bob"} in identities
    assert config["members"] == []
