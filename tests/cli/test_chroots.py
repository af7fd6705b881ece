"""Where an export, a copy or a move lands when its two ends have different chroots."""

import shutil

import pytest

from tests.support.releases import ON_KEEPER, SYSTEM_NAME
from tests.support.servers import Server
from tests.support.transfers import export_text, fail, save_profiles, succeed, tree_of
from tests.support.witness import witness
from zkui.job import Job
from zkui.sources.location import DiskLocation
from zkui.sources.opening import open_side

TREE = {"": b"", "/hbase": b"", "/hbase/meta": b"h", "/kafka": b"", "/kafka/topic": b"t"}


@pytest.fixture(autouse=True)
def applications(other, root):
    for path in list(TREE)[1:]:
        other.create(root + path, TREE[path])


@pytest.fixture
def backup(server, root, tmp_path):
    file = tmp_path / "kafka.yaml"
    succeed("export", f"{server.address}{root}/kafka", "-o", file)
    return file


@pytest.fixture(scope="module")
def spare():
    """A server whose root may be pruned."""
    with Server() as server:
        if ON_KEEPER:
            with witness(server) as kazoo:
                kazoo.delete("/clickhouse", recursive=True)
        yield server


def test_the_file_has_the_path_on_the_server(backup, root):
    assert f"root: {root}/kafka\nchroot: {root}/kafka\n" in backup.read_text()
    source, top = open_side(DiskLocation(backup), Job())
    assert (top, source.get(f"{root}/kafka/topic")[0]) == (f"{root}/kafka", b"t")


@pytest.mark.parametrize("chroot", ["", "{root}", "{root}/kafka"])
def test_a_bare_target_restores_the_same_place(server, other, root, backup, chroot):
    target = server.address + chroot.format(root=root)
    other.set(f"{root}/kafka/topic", b"drifted")
    other.create(f"{root}/kafka/stray")
    succeed("import", backup, target, "--prune", "--yes")
    assert tree_of(other, root) == TREE
    succeed("diff", backup, target)


def test_another_chroot_must_be_asked_for(server, other, root, backup):
    target = f"{server.address}{root}/hbase"
    assert f"give the path: {target}:/." in fail("import", backup, target, "--prune", "--yes")
    assert tree_of(other, root) == TREE
    said = succeed("import", backup, f"{target}:/", "--yes").stderr
    assert f"was at {root}/kafka on its server, and goes to {root}/hbase" in said
    assert other.get(f"{root}/hbase/topic")[0] == b"t"


def test_a_recorded_glob_does_not_match_the_chroot(server, other, root, tmp_path):
    file = tmp_path / "kafka.yaml"
    succeed("export", f"{server.address}{root}/kafka", "--exclude", "*kafka*", "-o", file)
    other.delete(f"{root}/kafka/topic")
    succeed("import", file, server.address, "--yes")
    assert tree_of(other, root) == TREE


def test_version_1_prunes_no_other_application_unasked(spare, tmp_path):
    file = tmp_path / "old.yaml"
    file.write_text(export_text("/", "/: ''", "/topic: t").replace("zkui: 2", "zkui: 1"))
    with witness(spare) as kazoo:
        kazoo.create("/hbase/meta", makepath=True)
        assert "would delete /hbase" in fail("import", file, spare.address, "--prune", "--yes")
        assert sorted(kazoo.get_children("/")) == ["hbase", SYSTEM_NAME]

        said = succeed("import", file, f"{spare.address}:/", "--prune", "--yes").stderr
        assert "is a version 1 export. It holds no quotas" in said
        kazoo.create("/topic/stray")
        succeed("import", file, spare.address, "--prune", "--yes")
        assert set(kazoo.get_children("/")) == {"topic", SYSTEM_NAME}
        assert kazoo.get_children("/topic") == []
    diffed = succeed("diff", file, spare.address)
    assert "is a version 1 export" in diffed.stdout + diffed.stderr


def test_a_copy_out_of_a_chroot_needs_its_path(server, spare, root):
    said = fail("copy", f"{server.address}{root}/kafka", spare.address, "--prune", "--yes")
    assert f"{spare.address}:{root}/kafka is the same place" in said


def test_a_path_below_a_chroot_is_copied_to_a_bare_target(server, other, root):
    other.create(f"{root}/staging{root}/orders", b"o", makepath=True)
    said = succeed("copy", f"{server.address}{root}/staging:{root}/orders", server.address, "--yes")
    assert f"and goes to {root}/orders on this one" in said.stderr
    assert other.get(f"{root}/orders")[0] == b"o"


def test_a_copy_between_two_chroots_keeps_its_path(server, other, root):
    here = server.address + root
    succeed("copy", f"{here}/kafka:/topic", f"{here}/hbase", "--yes")
    assert other.get(f"{root}/hbase/topic")[0] == b"t"


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("mv -y {root}/kafka twin:", "the same node"),
        ("mv -y {root}/kafka inner:/", "the same node"),
        ("mv -y inner:/topic {root}/kafka/topic", "the same node"),
        ("mv -y {root} inner:/new", "into itself"),
        ("mv -y {root}/kafka/topic inner:/", "already exists and holds"),
        ("mv -y {root}/kafka twin:/", "already exists and holds"),
        ("cp -y {root}/kafka twin:", "the same node"),
        ("cp -y {root}/kafka inner:/", "the same node"),
        ("cp -y --prune inner:/ {root}", "its own source"),
    ],
)
def test_one_node_is_known_under_any_name(server, other, root, config_file, line, why):
    save_profiles(config_file, server, twin="", inner=f"chroot: {root}/kafka")
    said = fail("shell", server.address, input=line.format(root=root))
    assert why in said
    assert "deleteall" not in said
    assert tree_of(other, root) == TREE


@pytest.mark.zookeeper("It copies a data directory.")
def test_an_ensemble_is_told_from_its_clone(spare, config_file):
    save_profiles(config_file, spare, twin="")
    with Server() as clone, witness(spare) as kazoo:
        kazoo.create("/cloned")
        clone.stop()
        ours, theirs = (next(each.folder.rglob("version-2")) for each in (spare, clone))
        shutil.rmtree(theirs)
        shutil.copytree(ours, theirs)
        clone.start()
        for number in range(20):
            kazoo.set("/cloned", b"%d" % number)
        assert "the same node" in fail("copy", spare.address, "twin", "--yes")
        succeed("copy", f"{spare.address}:/cloned", clone.address, "--yes")
        with witness(clone) as copied:
            data, stat = copied.get("/cloned")
        assert (data, stat.czxid) == (b"19", kazoo.exists("/cloned").czxid)
        kazoo.delete("/cloned")


def test_the_remedy_names_the_ensemble_of_the_move(server, root, config_file):
    save_profiles(config_file, server, far=f"chroot: {root}")
    said = fail("shell", server.address, input="mv -y far:/kafka far:/hbase")
    assert "`cp far:/kafka far:/hbase` and then `deleteall /kafka` on far" in said
