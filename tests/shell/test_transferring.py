import json
import re
import signal

import pytest
from kazoo.security import READ_ACL_UNSAFE, make_acl

from tests.support.extras import failing_script, running, script
from tests.support.transfers import fail, finish, on_terminal, succeed, tree_of
from tests.support.trees import plant, plant_children
from tests.support.waiting import eventually
from tests.support.witness import witness

TREE = {"": b"", "/x": b"1", "/y": b"", "/y/z": b"\xff"}


@pytest.fixture(autouse=True)
def source(other, root):
    plant(other, f"{root}/a", {"/x": b"1", "/y/z": b"\xff"})


def test_cp_and_mv_take_relative_paths_and_are_undone(server, other, root):
    for line in "cp a b --yes", "mv -y b deep/c":
        script(server, f"cd {root}", line)
    assert tree_of(other, f"{root}/deep/c") == TREE
    assert not other.exists(f"{root}/b")
    listed = json.loads(script(server, "undo --list --json").stdout)
    assert [entry["description"].split()[0] for entry in listed] == ["move", "copy"]
    script(server, "undo --yes")
    assert tree_of(other, f"{root}/b") == TREE
    assert not other.exists(f"{root}/deep")


@pytest.mark.parametrize("line", ["cp a b", "mv a b", "undo", "import in.yaml b"])
def test_with_no_terminal_they_need_yes(server, other, root, tmp_path, line):
    (tmp_path / "in.yaml").write_text("k: v\n")
    script(server, f"set {root} x")
    before = tree_of(other, root)
    assert "Add --yes" in failing_script(server, f"cd {root}", line, cwd=tmp_path)
    assert tree_of(other, root) == before


def test_mv_shows_its_plan_and_asks(server, other, root):
    child = on_terminal("shell", server.address, "mv", f"{root}/a", f"{root}/b")
    child.expect("4 nodes to create, 4 nodes to delete. Go ahead")
    other.set(f"{root}/a/x", b"theirs")
    child.sendline("y")
    assert finish(child)[0] == 1
    assert tree_of(other, f"{root}/a") == TREE | {"/x": b"theirs"}


@pytest.mark.parametrize(
    ("destination", "why"), [("a/y/in", "into itself"), (".", "never overwrites")]
)
def test_mv_refuses(server, other, root, destination, why):
    assert why in failing_script(server, f"cd {root}", f"mv -y a {destination}")
    assert tree_of(other, f"{root}/a") == TREE


@pytest.mark.parametrize("deleting", [False, True])
def test_an_interrupted_mv_says_what_finishes_it(server, other, root, deleting):
    plant_children(other, f"{root}/a/y", 60)
    before = tree_of(other, f"{root}/a")
    with running(server, "mv", "-y", "--rate", 40, f"{root}/a", f"{root}/b") as process:
        if deleting:
            eventually(lambda: not other.exists(f"{root}/a/y/z"))
        else:
            eventually(lambda: other.exists(f"{root}/b"))
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert tree_of(other, f"{root}/a") | tree_of(other, f"{root}/b") == before
    copy, delete = re.search("`(cp .*)` and then `(deleteall .*)` finishes", said).groups()
    script(server, f"{copy} --yes", delete)
    assert tree_of(other, f"{root}/b") == before
    assert not other.exists(f"{root}/a")


def test_the_remedy_for_a_move_quotes_names_with_spaces(server, other, root):
    plant(other, root, {"/a b/x": b"1", '/c "d"': b""})
    said = failing_script(server, f"mv -y '{root}/a b' '{root}/c \"d\"'")
    copy, delete = re.search("`(cp .*)` and then `(deleteall .*)`", said).groups()
    script(server, f"{copy} --yes", delete)
    assert other.get(f'{root}/c "d"/x')[0] == b"1"
    assert not other.exists(f"{root}/a b")
    assert tree_of(other, f"{root}/a") == TREE


@pytest.mark.parametrize("closed", ["", "/a/y"])
def test_mv_copies_nothing_that_it_may_not_delete(server, other, root, closed):
    other.set_acls(root + closed, [make_acl("world", "anyone", read=True, create=True, admin=True)])
    assert "permission" in failing_script(server, f"mv -y {root}/a {root}/b")
    assert tree_of(other, f"{root}/a") == TREE
    assert not other.exists(f"{root}/b")


def test_mv_takes_the_flags_that_its_refusals_name(server, other, root):
    other.set_acls(f"{root}/a/x", [make_acl("digest", "ops:hash", all=True), *READ_ACL_UNSAFE])
    assert "--acl" in failing_script(server, f"mv -y {root}/a {root}/b")
    other.delete(other.create(f"{root}/a/y/n-", sequence=True))
    script(server, f"mv -y --acl world:anyone:ra --skip-counter y {root}/a {root}/b")
    assert tree_of(other, f"{root}/b") == TREE
    assert [entry.id.scheme for entry in other.get_acls(f"{root}/b/x")[0]] == ["world"]


def test_mv_keeps_the_counter_of_an_empty_parent(server, other, root):
    for _ in range(3):
        other.delete(other.create(f"{root}/a/x/n-", sequence=True))
    script(server, f"mv -y {root}/a {root}/b")
    assert other.create(f"{root}/b/x/n-", sequence=True).endswith("n-0000000003")


def test_across_ensembles(server, server_34, other, root):
    there = f"{server_34.address}:"
    said = script(server, f"cd {root}", f"cp -y a {there}", f"diff a {there}").stderr
    assert "No differences." in said
    script(server, f"mv -y {root}/a {there}{root}/moved")
    assert not other.exists(f"{root}/a")
    with witness(server_34) as far:
        assert tree_of(far, f"{root}/moved") == TREE
        far.create(f"{root}/shut", acl=[make_acl("world", "anyone", read=True)])
        failing_script(server, f"mv -y {root} {there}{root}/shut/in")
    assert other.exists(root)


def test_export_diff_and_import(server, other, root, tmp_path):
    top_level = succeed("export", f"{server.address}:{root}/a").stdout
    printed = script(server, f"cd {root}", "export a", "export a -o a.yaml", cwd=tmp_path).stdout
    nodes = top_level[top_level.index("nodes:") :]
    assert printed.endswith(nodes)
    assert (tmp_path / "a.yaml").read_text().endswith(nodes)
    other.set(f"{root}/a/x", b"2")
    found = json.loads(script(server, f"diff --json a.yaml {root}/a", cwd=tmp_path).stdout)
    assert found["changes"] == [{"action": "set_data", "path": "/x", "old_data": "1", "data": "2"}]
    assert "+ 2" in script(server, f"diff @a.yaml {root}/a", cwd=tmp_path).stdout
    script(server, "import a.yaml --yes", cwd=tmp_path)
    succeed("shell", server.address, "import", "-", f"{root}/b", "-y", input=printed)
    assert tree_of(other, f"{root}/a") == tree_of(other, f"{root}/b") == TREE
    assert json.loads(script(server, f"export --json {root}/a").stdout)["nodes"] == 4


def test_diff_fails_only_on_trouble(server, root, tmp_path):
    succeed("shell", server.address, "diff", f"{root}/a", f"{root}/a/y")
    assert "does not exist" in fail("shell", server.address, "diff", root, f"{root}/none")
    (tmp_path / "a").touch()
    assert "both a file and a node" in failing_script(
        server, f"cd {root}", "diff a .", cwd=tmp_path
    )
