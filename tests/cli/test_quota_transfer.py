"""Quotas travel with their subtree. Plain kazoo sets them as zkCli does, and reads the result."""

import pytest
from kazoo.exceptions import QuotaExceededError
from kazoo.security import OPEN_ACL_UNSAFE, make_acl

from tests.support.commands import run_zkui
from tests.support.servers import Server
from tests.support.transfers import succeed, tree_of
from tests.support.witness import witness
from zkui.connections.capabilities import Capability

pytestmark = pytest.mark.needs(Capability.QUOTAS)

QUOTAS = "/zookeeper/quota"
TEN = "count=10,bytes=-1"
HARD = "count=10,bytes=-1=;byteHardLimit=-1;countHardLimit=3"


def set_quota(kazoo, path, limits=TEN):
    kazoo.create(f"{QUOTAS}{path}/zookeeper_limits", limits.encode(), makepath=True)
    kazoo.create(f"{QUOTAS}{path}/zookeeper_stats", b"count=0,bytes=0")


def quotas(kazoo, top, node="zookeeper_limits"):
    """The first figure of each quota's limits or usage, by its path from `top`."""
    stored = tree_of(kazoo, QUOTAS + top) if kazoo.exists(QUOTAS + top) else {}
    return {
        path.removesuffix(f"/{node}"): data.decode().split(",")[0]
        for path, data in stored.items()
        if path.endswith(node)
    }


@pytest.fixture(autouse=True)
def source(other, root):
    for path in "/from", "/from/a", "/from/a/x", "/from/b":
        other.create(root + path, b"12345")
    set_quota(other, f"{root}/from/a")
    yield
    other.delete(QUOTAS + root, recursive=True)


@pytest.fixture(params=["no chroot", "chroot"])
def place(request, server, root):
    """The target, and the path that the test's own node has there."""
    return (server.address + root, "") if request.param == "chroot" else (server.address, root)


@pytest.fixture(scope="module")
def enforcing(classpath_39):
    with Server(classpath=classpath_39, java_options=["-Dzookeeper.enforceQuota=true"]) as server:
        yield server


def test_export_import_and_undo(place, other, root, tmp_path):
    (target, top), file = place, tmp_path / "from.yaml"
    succeed("export", f"{target}:{top}/from", "-o", file)
    assert "quotas:\n  /a: {count: 10}\n" in file.read_text()
    before = tree_of(other, QUOTAS + root)
    succeed("import", file, f"{target}:{top}/to", "--yes")
    assert quotas(other, f"{root}/to") == {"/a": "count=10"}
    assert quotas(other, f"{root}/to", "zookeeper_stats") == {"/a": "count=2"}
    assert "Nothing to change" in succeed("import", file, f"{target}:{top}/to", "--yes").stderr
    succeed("undo", target, "--yes")
    assert tree_of(other, QUOTAS + root) == before
    assert not other.exists(f"{root}/to")


def test_a_move_leaves_no_quota_behind_and_is_undone(place, other, root):
    target, top = place
    before = tree_of(other, QUOTAS + root)
    succeed("shell", target, input=f"mv -y {top}/from {top}/to")
    assert other.get_children(QUOTAS + root) == ["to"]
    assert quotas(other, root) == {"/to/a": "count=10"}
    assert quotas(other, root, "zookeeper_stats") == {"/to/a": "count=2"}
    succeed("undo", target, "--yes")
    assert tree_of(other, QUOTAS + root) == before


def test_a_move_between_two_names_for_one_ensemble(server, other, root):
    succeed("shell", server.address, input=f"mv -y {root}/from {server.address}{root}:/to")
    assert quotas(other, root) == {"/to/a": "count=10"}


def test_diff_prune_and_exclude(server, other, root):
    ends = f"{server.address}:{root}/from", f"{server.address}:{root}/to"
    succeed("copy", *ends, "--exclude", "a", "--yes")
    assert quotas(other, f"{root}/to") == {}
    set_quota(other, f"{root}/to/b")
    succeed("copy", *ends, "--prune", "--exclude", "b", "--yes")
    assert quotas(other, f"{root}/to") == {"/a": "count=10", "/b": "count=10"}

    diffed = succeed("diff", *ends)
    assert "The quota of /b differs" in diffed.stdout + diffed.stderr
    assert "No differences" not in diffed.stdout + diffed.stderr

    other.set(f"{QUOTAS}{root}/from/a/zookeeper_limits", b"count=20,bytes=-1")
    succeed("copy", *ends, "--prune", "--yes")
    assert quotas(other, f"{root}/to") == {"/a": "count=20"}
    assert other.get_children(f"{QUOTAS}{root}/to") == ["a"]


def test_a_quota_is_never_nested(server, other, root):
    set_quota(other, f"{root}/to")
    ends = f"{server.address}:{root}/from", f"{server.address}:{root}/to"
    assert "which has a quota" in succeed("copy", *ends, "--yes").stderr
    assert quotas(other, f"{root}/to") == {"": "count=10"}
    succeed("copy", *ends, "--prune", "--yes")
    assert quotas(other, f"{root}/to") == {"/a": "count=10"}


def test_a_locked_quota_folder_does_not_hold_up_the_data(server, other, root):
    other.set_acls(QUOTAS + root, [make_acl("world", "anyone", read=True, admin=True)])
    result = run_zkui(
        "copy", *(f"{server.address}:{root}/{end}" for end in ("from", "to")), "--yes"
    )
    other.set_acls(QUOTAS + root, OPEN_ACL_UNSAFE)
    assert (result.returncode, "Not set: the quota of" in result.stderr) == (0, True)
    assert tree_of(other, f"{root}/to") == tree_of(other, f"{root}/from")


def test_a_hard_quota_is_set_after_the_data_and_then_holds(server, enforcing, other, root):
    other.set(f"{QUOTAS}{root}/from/a/zookeeper_limits", HARD.encode())
    for name in "yz":
        other.create(f"{root}/from/a/{name}")
    succeed("copy", f"{server.address}:{root}/from", enforcing.address, "--yes")
    with witness(enforcing) as kazoo:
        assert sorted(kazoo.get_children(f"{root}/from/a")) == ["x", "y", "z"]
        with pytest.raises(QuotaExceededError):
            kazoo.create(f"{root}/from/a/more")

        other.set(f"{QUOTAS}{root}/from/a/zookeeper_limits", f"{HARD}0".encode())
        other.create(f"{root}/from/a/more")
        succeed("copy", f"{server.address}:{root}/from", enforcing.address, "--yes")
        assert kazoo.exists(f"{root}/from/a/more")


def test_an_old_server_gets_the_soft_limits_alone(server, server_34, other, root):
    other.set(f"{QUOTAS}{root}/from/a/zookeeper_limits", HARD.encode())
    said = succeed("copy", f"{server.address}:{root}/from", server_34.address, "--yes").stderr
    assert "Not set: countHardLimit=3" in said
    with witness(server_34) as kazoo:
        stored = kazoo.get(f"{QUOTAS}{root}/from/a/zookeeper_limits")[0]
        kazoo.create(f"{root}/from/a/counted")
        usage = quotas(kazoo, root, "zookeeper_stats")
        kazoo.delete(QUOTAS + root, recursive=True)
    assert stored.startswith(TEN.encode())
    assert b"=3" not in stored
    assert usage == {"/from/a": "count=3"}


def test_a_server_whose_quotas_cannot_be_read(server, other, root, tmp_path):
    with Server() as bare, witness(bare) as kazoo:
        kazoo.set_acls(QUOTAS, [make_acl("world", "anyone", admin=True)])
        said = succeed("copy", f"{server.address}:{root}/from", bare.address, "--yes").stderr
        assert f"{QUOTAS} is missing there, or may not be read" in said
        assert "quotas: null\n" in succeed("export", f"{bare.address}:{root}/from").stdout
        succeed("copy", f"{bare.address}:{root}/from", server.address, "--prune", "--yes")
    assert quotas(other, root) == {"/from/a": "count=10"}
