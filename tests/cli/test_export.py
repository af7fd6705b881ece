import gzip
import os

import pytest
import yaml

from tests.support.commands import run_zkui
from tests.support.releases import since
from tests.support.servers import Server
from tests.support.transfers import fail, finish, on_terminal, succeed, tree_of
from tests.support.trees import OPS_ONLY, plant, plant_children
from tests.support.witness import witness
from zkui.connections.capabilities import Capability


def exported(*args):
    return yaml.safe_load(succeed("export", *args).stdout)


@pytest.mark.needs(Capability.NULL_DATA, Capability.QUOTAS)
def test_stdout_holds_only_the_file(other, root, here):
    plant(other, root, {"/a": b"no", "/a/b": None})
    result = succeed("export", here)
    assert yaml.safe_load(result.stdout) == {
        "zkui": 2,
        "root": root,
        "acl": ["world:anyone:cdrwa"],
        "nodes": {"/": "", "/a": "no", "/a/b": None},
        "complete": True,
    }
    assert result.stderr == f"Exported 3 nodes (2 B) from {here}.\n"


def test_a_file_is_private_and_gzipped_by_its_ending(other, root, here, tmp_path):
    plant(other, root, {"/a": b"1"})
    plain, packed = tmp_path / "a.yaml", tmp_path / "a.yaml.gz"
    plain.write_text("old")
    for file in plain, packed:
        assert succeed("export", here, "-o", file).stdout == ""
        assert file.stat().st_mode & 0o777 == 0o600
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()
    succeed("import", packed, f"{here}/again", "--yes")
    assert other.get(f"{root}/again/a")[0] == b"1"


def test_exclude_depth_and_no_acl(other, root, here):
    plant(other, root, {"/a/b/c": b"", "/locks/x": b"", "/a/old.bak": b""})
    file = exported(here, "--exclude", "locks", "--exclude", "*.bak", "--depth", 2, "--no-acl")
    assert list(file["nodes"]) == ["/", "/a", "/a/b"]
    assert "acl" not in file


def test_the_root_leaves_out_the_servers_own_nodes(server):
    nodes = exported(server.address, "--depth", 1, "--skip-unreadable")["nodes"]
    assert "/" in nodes
    assert "/zookeeper" not in nodes


def test_ephemerals_are_counted_and_never_restored(other, root, here):
    other.create(f"{root}/a/lock", b"me", ephemeral=True, makepath=True)
    result = succeed("export", f"{here}/a")
    assert "lock" not in result.stdout
    assert "1 ephemeral node" in result.stderr
    marked = succeed("export", f"{here}/a", "--ephemeral").stdout
    assert yaml.safe_load(marked)["nodes"]["/lock"] == {"data": "me", "ephemeral": True}
    succeed("import", "-", f"{here}/b", "--yes", input=marked)
    assert other.get_children(f"{root}/b") == []


def test_an_unreadable_node_fails_by_name_and_leaves_no_whole_file(other, root, here, tmp_path):
    plant_children(other, f"{root}/many", 3000)
    other.create(f"{root}/secret", acl=OPS_ONLY)
    result = run_zkui("export", here)
    assert result.returncode == 1
    assert f"{root}/secret" in result.stderr
    assert "complete" not in result.stdout
    fail("import", "-", f"{here}/b", "--yes", input=result.stdout)
    assert not other.exists(f"{root}/b")

    (tmp_path / "out").mkdir()
    (file := tmp_path / "out" / "a.yaml").write_text("old")
    fail("export", here, "-o", file)
    assert (file.read_text(), list(file.parent.iterdir())) == ("old", [file])


def test_prune_spares_what_the_export_left_out(other, root, here):
    plant(other, root, {"/a/kept": b"", "/b/secret/key": b"k", "/b/logs/1": b"", "/b/extra": b""})
    other.create(f"{root}/a/secret", acl=OPS_ONLY)
    result = succeed("export", f"{here}/a", "--skip-unreadable", "--exclude", "logs")
    assert f"{root}/a/secret" in result.stderr
    succeed("import", "-", f"{here}/b", "--prune", "--yes", input=result.stdout)
    assert set(tree_of(other, f"{root}/b")) == {
        *("", "/kept", "/secret", "/secret/key", "/logs", "/logs/1")
    }


def test_a_missing_node_or_folder_is_named(root, here, tmp_path):
    assert f"{root}/nothing" in fail("export", f"{here}/nothing")
    assert "no/a.yaml" in fail("export", here, "-o", tmp_path / "no" / "a.yaml")


def test_a_closed_pipe_ends_it_quietly(other, root, here):
    plant(other, root, {f"/{n}": b"x\n" * 200_000 for n in range(3)})
    child = on_terminal("export", here, script='("$@" 2>&1; echo "status $?" >&2) | head -n 1')
    assert sorted(finish(child)[1].splitlines()) == ["status 141", "zkui: 2"]


def test_progress_shows_and_ctrl_c_keeps_the_old_file(other, root, here, tmp_path):
    plant_children(other, root, 3000)
    (tmp_path / "out").mkdir()
    (file := tmp_path / "out" / "a.yaml").write_text("old")
    child = on_terminal("export", here, "-o", file, "--rate", 30)
    # Before 3.6, no server counts a subtree.
    child.expect(r"\d+ of 3,001, \d+ a second, \d+ \w+ left" if since("3.6") else r"\d+ a second")
    child.sendintr()
    status, output = finish(child)
    assert (status, "Cancelled" in output) == (130, True)
    assert (file.read_text(), list(file.parent.iterdir())) == ("old", [file])


def test_large_values_among_small_ones_fit_a_768_mb_heap(tmp_path):
    with Server(heap_mb=768) as server, witness(server) as kazoo:
        plant_children(kazoo, "/a", 10_000)
        value = os.urandom(1_000_000)
        for number in range(5000, 5150):
            kazoo.set(f"/a/n{number:05}", value)
        for flags in [], ["--no-acl"]:
            result = succeed("export", f"{server.address}:/a", "-o", os.devnull, *flags)
            assert "10,001 nodes (150.0 MB)" in result.stderr
        succeed("diff", f"{server.address}:/a", f"{server.address}:/a")
        assert kazoo.get("/a/n05149")[0] == value
