"""Containers and TTL nodes through import, export and undo. A node's type shows in its removal."""

import json
import struct

import pytest

from tests.support.commands import run_zkui
from tests.support.data_directories import HOUR
from tests.support.servers import Server
from tests.support.transfers import export_text, fail, succeed, tree_of
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections.capabilities import Capability

pytestmark = pytest.mark.needs(Capability.TTL_NODES)

YEAR = 365 * 86_400_000
TYPED = (
    "/: ''",
    "/box: {data: b, container: true, sequence: 9}",
    "/box/item: i",
    f"/lease: {{data: l, ttl: {YEAR}}}",
    "/plain: {data: p, sequence: 3}",
)


def run_import(server, root, *nodes, flags=("--yes",)):
    return succeed("import", "-", server.address, *flags, input=export_text(root, *nodes))


def times_logged(server, ttl):
    logs = (server.folder / "data" / "version-2").glob("log.*")
    return sum(log.read_bytes().count(struct.pack(">q", ttl)) for log in logs)


def assert_is_container(kazoo, path):
    kazoo.create(f"{path}/last")
    for name in kazoo.get_children(path):
        kazoo.delete(f"{path}/{name}")
    eventually(lambda: not kazoo.exists(path))


def test_an_import_shows_and_keeps_the_types(server, other, root):
    before = times_logged(server, YEAR)
    plan = run_import(server, root, *TYPED).stderr
    assert f"+ {root}/box  (container)" in plan
    assert f"+ {root}/lease  (TTL {YEAR:,} ms)" in plan
    assert times_logged(server, YEAR) == before + 1
    assert "Nothing to change" in run_import(server, root, *TYPED).stderr
    assert other.create(f"{root}/box/n-", sequence=True).endswith("0009")
    assert_is_container(other, f"{root}/box")
    assert tree_of(other, root) == {"": b"", "/lease": b"l", "/plain": b"p"}


def test_the_types_come_back_from_a_data_directory(recording_of, server, other, root):
    recording = recording_of("3.9")
    moment, target = f"{recording.path}@{recording.marks['types']:#x}", f"{server.address}:{root}"
    before = times_logged(server, 1000 * HOUR)
    succeed("import", f"{moment}:/container", f"{target}/container", "--yes")
    succeed("copy", f"{moment}:/ttl", f"{target}/ttl", "--yes")
    assert tree_of(other, f"{root}/container") == {"": b"container", "/child": b""}
    assert times_logged(server, 1000 * HOUR) == before + 1
    assert_is_container(other, f"{root}/container")
    succeed("undo", server.address, "--yes")
    assert other.get_children(root) == []
    assert f"    ttl: {1000 * HOUR}\n" in succeed("export", f"{moment}:/ttl").stdout


def test_an_export_of_an_export_and_a_diff_keep_the_types(server, root, tmp_path):
    (file := tmp_path / "typed.yaml").write_text(export_text(root, *TYPED))
    text = succeed("export", file).stdout
    assert "    container: true\n" in text
    assert f"    ttl: {YEAR}\n" in text
    changes = json.loads(run_zkui("diff", f"{server.address}:{root}", file, "--json").stdout)
    by_path = {change["path"]: change for change in changes["changes"]}
    assert (by_path["/box"]["container"], by_path["/lease"]["ttl"]) == (True, YEAR)


def test_an_empty_container_is_not_made_to_vanish_by_its_counter(server, other, root):
    nodes = (
        "/lock: {data: '', container: true, sequence: 5000}",
        "/lock/a: {data: '', ephemeral: true}",
    )
    result = run_import(server, root, *nodes)
    assert f"counters are not restored: {root}/lock" in result.stderr
    assert "Nothing to change" in run_import(server, root, *nodes).stderr
    assert other.exists(f"{root}/lock").cversion == 0
    assert_is_container(other, f"{root}/lock")


def test_a_parent_that_may_expire_is_created_with_its_first_child(server, other, root):
    nodes = "/a: {data: '', ttl: 1}", "/a/b: {data: '', container: true}", "/a/b/c: ''", "/z: ''"
    run_import(server, root, *nodes, flags=("--yes", "--rate", 3))
    made = {path: other.exists(root + path).czxid for path in ("/a", "/a/b", "/a/b/c", "/z")}
    assert made["/a"] == made["/a/b"] == made["/a/b/c"] < made["/z"]


def test_a_node_that_expires_before_its_counter_is_restored_stops_nothing(server, other, root):
    nodes = [f"/n{n}: ''" for n in range(6)]
    nodes += "/a: {data: '', ttl: 1, sequence: 3}", "/z: {data: '', sequence: 2}"
    run_import(server, root, *nodes, flags=("--yes", "--rate", 6))
    assert other.create(f"{root}/z/n-", sequence=True).endswith("0002")
    eventually(lambda: not other.exists(f"{root}/a"))


def test_undo_goes_on_when_the_server_removes_an_emptied_container_first(server, other, root):
    nodes = "/a: ''", "/b: {data: '', container: true}", "/b/c: {data: '', container: true}"
    run_import(server, root, *nodes, "/b/c/d: ''")
    succeed("undo", server.address, "--yes", "--rate", 2)
    assert other.get_children(root) == []


def test_undo_restores_the_types_of_nodes_that_zkui_created(server, other, root):
    run_import(server, root, *TYPED)
    script = f"create -c {root}/c\ncreate -s -t {YEAR + 1} {root}/s-\ncreate {root}/p\n"
    succeed("shell", server.address, input=script)
    before, logged = tree_of(other, root), [times_logged(server, YEAR + n) for n in (0, 1)]
    succeed("shell", server.address, "deleteall", root)
    succeed("undo", server.address, "--yes")

    assert tree_of(other, root) == before
    assert [times_logged(server, YEAR + n) - 1 for n in (0, 1)] == logged
    other.delete(other.create(f"{root}/p/child"))
    assert_is_container(other, f"{root}/c")
    assert_is_container(other, f"{root}/box")
    assert other.exists(f"{root}/p")


def test_undo_does_not_take_a_later_node_for_the_container_that_zkui_created(server, other, root):
    succeed("shell", server.address, "create", "-c", f"{root}/c")
    other.delete(f"{root}/c")
    other.create(f"{root}/c")
    succeed("shell", server.address, "delete", f"{root}/c")
    assert f"+ {root}/c\n" in succeed("undo", server.address, "--yes").stderr


def test_a_server_without_the_types_gets_persistent_nodes_and_a_note(server_34):
    result = run_import(server_34, "/typed", *TYPED)
    for noun in "container", "TTL node":
        assert f"1 {noun} will be persistent" in result.stderr
    with witness(server_34) as kazoo:
        assert set(tree_of(kazoo, "/typed")) == {"", "/box", "/box/item", "/lease", "/plain"}
        kazoo.delete("/typed", recursive=True)


@pytest.mark.zookeeper("It has extendedTypesEnabled.")
def test_ttl_nodes_that_are_switched_off_are_noticed_in_the_plan():
    with Server({"extendedTypesEnabled": "false"}) as server, witness(server) as kazoo:
        kazoo.create("/app")
        text, target = export_text("/", *TYPED), f"{server.address}/app:/"
        result = succeed("import", "-", target, "--yes", input=text)
        assert "lacks extendedTypesEnabled=true: /lease" in result.stderr
        assert kazoo.get("/app/lease")[0] == b"l"
        assert sorted(kazoo.get_children("/zookeeper")) == ["config", "quota"]
        assert_is_container(kazoo, "/app/box")


@pytest.mark.parametrize(
    ("details", "error"),
    [
        ("ttl: 0", "'ttl' must be a whole number from 1 to 1099511627775"),
        ("ttl: 1099511627776", "'ttl' must be a whole number"),
        ("container: perhaps", "'container' must be true or false"),
        ("container: true, ttl: 5", "only one of ephemeral, container and ttl"),
        ("ttl: 5, ephemeral: true", "only one of ephemeral, container and ttl"),
    ],
)
def test_a_bad_type_is_refused(details, error):
    assert error in fail("export", "-", input=export_text("/a", f"/: {{data: '', {details}}}"))
