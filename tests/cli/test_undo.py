import json

from tests.support.servers import Server
from tests.support.transfers import (
    data_and_acl,
    export_text,
    fail,
    save_profiles,
    succeed,
    tree_of,
)
from tests.support.trees import OPS_ONLY, plant
from tests.support.witness import witness


def write(location, text, *flags):
    return succeed("import", "-", location, "--yes", *flags, input=text)


def test_it_shows_its_plan_and_restores_data_acls_and_subtrees(server, other, root, here):
    plant(other, root, {"/value": None, "/acl": b"", "/gone/a/b": b"\xff"})
    other.set_acls(f"{root}/gone/a", other.get_acls(root)[0] + OPS_ONLY)
    before = tree_of(other, root, data_and_acl)
    nodes = ["/value: new", "/new/x: n", "/acl: {data: '', acl: ['world:anyone:ra']}"]
    said = write(here, export_text(root, *nodes), "--prune").stderr
    assert f"`zkui undo {server.address}`" in said
    after = tree_of(other, root, data_and_acl)
    assert f"+ {root}/gone/a/b" in succeed("undo", server.address, "--dry-run").stdout
    assert "--yes" in fail("undo", server.address)
    assert tree_of(other, root, data_and_acl) == after != before
    succeed("undo", server.address, "--yes")
    assert tree_of(other, root, data_and_acl) == before


def test_each_undo_goes_one_change_further_back(server, other, root, here):
    write(here, "k: 1")
    write(here, "k: 2")
    succeed("undo", server.address, "--yes")
    assert other.get(f"{root}/k")[0] == b"1"
    succeed("undo", server.address, "--yes")
    assert other.get_children(root) == []
    fail("undo", server.address, "--yes")


def test_it_refuses_where_someone_has_written_since(server, other, root, here):
    plant(other, root, {"/a": b"old", "/b": b"old"})
    write(here, "a: new\nb: new")
    other.set(f"{root}/b", b"theirs")
    assert f"{root}/b" in fail("undo", server.address, "--yes")
    assert tree_of(other, root) == {"": b"", "/a": b"new", "/b": b"theirs"}
    succeed("undo", server.address, "--yes", "--skip-changed")
    assert tree_of(other, root) == {"": b"", "/a": b"old", "/b": b"theirs"}


def test_list_and_id(server, other, root, here):
    assert succeed("undo", server.address, "--list").stdout == ""
    write(f"{here}/a", "k: secret")
    write(f"{here}/b", "k: secret")
    table = succeed("undo", server.address, "--list").stdout
    assert (table.count("2 nodes created\n"), "secret" in table) == (2, False)
    entries = json.loads(succeed("undo", server.address, "--list", "--json").stdout)
    (first,) = (entry for entry in entries if entry["description"].endswith("/a"))
    assert first["counts"] == {"create": 2}
    succeed("undo", server.address, "--id", first["id"], "--yes")
    assert other.get_children(root) == ["b"]
    assert "undone" in succeed("undo", server.address, "--list").stdout
    assert "999" in fail("undo", server.address, "--id", 999, "--yes")


def test_recording_can_be_skipped(server, other, root, here, config_file):
    save_profiles(config_file, server, bare="undo: false")
    assert "zkui undo" not in write(here, "a: 1", "--no-undo").stderr
    assert "zkui undo" not in write(f"bare:{root}", "b: 1").stderr
    for target in server.address, "bare":
        assert succeed("undo", target, "--list").stdout == ""
        fail("undo", target, "--yes")
    assert sorted(other.get_children(root)) == ["a", "b"]


def test_the_journal_is_private(here, tmp_path):
    write(here, "a: 1")
    files = [path for path in (tmp_path / "xdg").rglob("*") if path.is_file()]
    assert files
    assert all(path.stat().st_mode & 0o077 == 0 for file in files for path in (file, file.parent))


def test_another_ensemble_at_the_same_address_is_left_alone():
    with Server() as server:
        write(f"{server.address}:/a", "k: 1")
        server.restart(wipe=True)
        write(f"{server.address}:/a", "k: 1", "--no-undo")
        fail("undo", server.address, "--yes")
        with witness(server) as kazoo:
            assert kazoo.get("/a/k")[0] == b"1"
