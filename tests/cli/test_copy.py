from kazoo.security import OPEN_ACL_UNSAFE

from tests.support.releases import NULL, SYSTEM_NODE
from tests.support.transfers import data_and_acl, fail, save_profiles, succeed, tree_of
from tests.support.trees import OPS_ONLY, plant, plant_children
from tests.support.witness import witness


def test_it_shows_the_plan_and_makes_missing_parents(other, root, here):
    plant(other, root, {"/a/k": b"1", "/a/null": None})
    assert f"+ {root}/x/y/k" in succeed("copy", f"{here}/a", f"{here}/x/y", "--dry-run").stdout
    assert "--yes" in fail("copy", f"{here}/a", f"{here}/x/y")
    assert not other.exists(f"{root}/x")
    succeed("copy", f"{here}/a", f"{here}/x/y", "--yes")
    assert tree_of(other, f"{root}/x/y") == {"": b"", "/k": b"1", "/null": NULL}


def test_a_copy_into_itself_ends(other, root, here):
    plant(other, root, {"/k": b"1"})
    succeed("copy", here, f"{here}/backup", "--yes")
    assert tree_of(other, root) == {"": b"", "/k": b"1", "/backup": b"", "/backup/k": b"1"}


def test_prune_spares_ephemerals_and_what_is_excluded(other, root, here):
    plant(other, root, {"/a/k": b"", "/a/local": b"a", "/b/local": b"b", "/b/extra/x": b""})
    other.create(f"{root}/a/theirs", ephemeral=True)
    other.create(f"{root}/b/lock", ephemeral=True)
    succeed("copy", f"{here}/a", f"{here}/b", "--prune", "--exclude", "local", "--yes")
    assert tree_of(other, f"{root}/b") == {"": b"", "/k": b"", "/local": b"b", "/lock": b""}


def test_an_unreadable_source_writes_nothing(other, root, here):
    plant(other, root, {"/a/k": b""})
    other.create(f"{root}/a/secret", acl=OPS_ONLY)
    assert f"{root}/a/secret" in fail("copy", f"{here}/a", f"{here}/b", "--yes")
    assert not other.exists(f"{root}/b")
    succeed("copy", f"{here}/a", f"{here}/b", "--yes", "--skip-unreadable")
    assert other.get_children(f"{root}/b") == ["k"]


def test_acls_are_copied_unless_no_acl(server, other, root, config_file):
    save_profiles(config_file, server, ops="digest: {user: ops, password: pw}")
    other.add_auth("digest", "ops:pw")
    other.create(f"{root}/a/k", acl=OPS_ONLY, makepath=True)
    succeed("copy", f"ops:{root}/a", f"ops:{root}/b", "--yes")
    succeed("copy", f"ops:{root}/a", f"ops:{root}/c", "--yes", "--no-acl")
    assert other.get_acls(f"{root}/b/k")[0] == OPS_ONLY
    assert other.get_acls(f"{root}/c/k")[0] == OPEN_ACL_UNSAFE


def test_between_chroots(server, other, root):
    plant(other, root, {"/a/k": b"1", "/b": b""})
    succeed("copy", f"{server.address}{root}/a", f"{server.address}{root}/b", "--yes")
    assert tree_of(other, f"{root}/b") == {"": b"", "/k": b"1"}


def test_to_and_from_a_server_without_multi_read(server_34, other, root, here):
    plant_children(other, f"{root}/a/many", 1200)
    plant(other, root, {"/a/null": None, "/a/large": b"\xff" * 900_000})
    expected = tree_of(other, f"{root}/a", data_and_acl)
    succeed("copy", f"{here}/a", server_34.address, "--yes")
    with witness(server_34) as old:
        assert tree_of(old, f"{root}/a", data_and_acl) == expected
        succeed("copy", f"{server_34.address}:{root}/a", f"{here}/b", "--yes")
        assert tree_of(other, f"{root}/b", data_and_acl) == expected
        succeed("undo", server_34.address, "--yes")
        assert not old.exists(root)


def test_a_copy_onto_an_ancestor_never_changes_its_source(server, other, root, here):
    plant(other, root, {"/a/b/k": b"1", "/a/b/local": b"only here", "/a/old": b""})
    before = tree_of(other, root)
    for source in f"{here}/a/b", f"{server.address}{root}/a:/b":
        said = fail("copy", source, f"{here}/a", "--prune", "--exclude", "/local", "--yes")
        assert f"would change its own source, at {root}/a/b" in said
    assert tree_of(other, root) == before
    succeed("copy", f"{here}/a/b", f"{here}/a", "--prune", "--exclude", "b", "--yes")
    assert sorted(other.get_children(f"{root}/a")) == ["b", "k", "local"]


def test_nested_paths_on_two_ensembles_do_not_overlap(server_34, other, root, here):
    plant(other, root, {"/b/k": b"1"})
    with witness(server_34) as old:
        plant(old, root, {"/b/k": b"2"})
        succeed("copy", f"{here}/b", f"{server_34.address}:{root}", "--prune", "--yes")
        assert tree_of(old, root) == {"": b"", "/k": b"1"}
        old.delete(root, recursive=True)


def test_a_top_that_cannot_be_copied_is_an_error(other, root, here):
    plant(other, root, {"/kept/k": b""})
    other.create(f"{root}/ephemeral", ephemeral=True)
    other.create(f"{root}/unreadable", acl=OPS_ONLY)
    for kind, destination in ("ephemeral", "kept"), ("unreadable", "new/parent/top"):
        options = "--prune", "--skip-unreadable", "--yes"
        assert f"is {kind}." in fail("copy", f"{here}/{kind}", f"{here}/{destination}", *options)
    assert other.exists(f"{root}/kept/k")
    assert not other.exists(f"{root}/new")


def test_a_node_named_like_the_system_node_is_not_dropped_in_silence(server, other, root, here):
    plant(other, root, {f"{SYSTEM_NODE}/url": b"zk1"})
    plan = succeed("copy", here, f"{server.address}:/", "--dry-run").stdout
    assert f"Left out: {SYSTEM_NODE}, which belongs to the server itself." in plan


def test_a_glob_describes_the_source(other, root, here, tmp_path):
    plant_children(other, f"{root}/app", 100)
    plant(other, root, {"/app/old-backup": b"source's"})
    glob, file = ("--exclude", "*backup*"), tmp_path / "app.yaml"
    succeed("export", f"{here}/app", "-o", file, *glob)
    for name, command in ("app-backup", ("copy", f"{here}/app")), ("backup-2", ("import", file)):
        target, flags = f"{here}/{name}", glob if command[0] == "copy" else ()
        succeed(*command, target, "--yes", *flags)
        assert len(tree_of(other, f"{root}/{name}")) == 101
        succeed("diff", command[1], target, *flags)

        plant(other, f"{root}/{name}", {"/stale": b"", "/own-backup/k": b"kept"})
        for sides in (command[1], target), (target, command[1]):
            fail("diff", *sides, *flags, status=1)
        succeed(*command, target, "--yes", "--prune", *flags)
        assert not other.exists(f"{root}/{name}/stale")
        assert other.get(f"{root}/{name}/own-backup/k")[0] == b"kept"


def test_a_full_path_on_either_side_is_neither_written_nor_pruned(other, root, here):
    plant(other, root, {"/a/k": b"", "/a/x": b"a", "/a/y": b"a", "/b/x": b"b", "/b/z": b"b"})
    flags = [word for path in ("a/x", "b/y", "b/z") for word in ("--exclude", f"{root}/{path}")]
    succeed("copy", f"{here}/a", f"{here}/b", "--prune", "--yes", *flags)
    assert tree_of(other, f"{root}/b") == {"": b"", "/k": b"", "/x": b"b", "/z": b"b"}
    succeed("diff", f"{here}/a", f"{here}/b", *flags)


def test_a_glob_for_all_of_the_target_only_spares_it(other, root, here):
    plant(other, root, {"/a/k": b"new", "/b/k": b"old", "/b/own": b""})
    succeed("copy", f"{here}/a", f"{here}/b", "--prune", "--yes", "--exclude", f"{root}/b/*")
    assert tree_of(other, f"{root}/b") == {"": b"", "/k": b"new", "/own": b""}
