"""A folder of files as a source, and `export --files`."""

import json
import os
import signal
import subprocess
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.browser import browsing
from tests.support.commands import ZKUI
from tests.support.folders import files_of, make_folder
from tests.support.transfers import export_text, fail, succeed, tree_of
from tests.support.trees import OPS_ONLY, plant, plant_children
from tests.support.waiting import PATIENCE, eventually
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.folder.reader import FolderSource
from zkui.sources.folder.writer import write_folder
from zkui.sources.location import DiskLocation, parse_file
from zkui.sources.opening import is_directory, open_side
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.node import Node, tree_order

FILES = {
    "a.xml": b"<a/>",
    "lang/en.txt": b"the\n",
    "lang/zknode.data": b"languages",
    "empty": b"",
    ".git/HEAD": b"ref",
}
NODES = {"": b"", "/a.xml": b"<a/>", "/lang": b"languages", "/lang/en.txt": b"the\n", "/empty": b""}


@pytest.fixture
def conf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_folder(tmp_path / "conf", FILES)


@pytest.fixture
def there(server, root):
    return f"{server.address}:{root}"


def read(folder):
    return {n.path: n.data for n in walk(FolderSource(folder), "/", Detail.DATA, Job())}


def test_a_folder_is_imported_compared_and_undone(conf, server, other, root, there):
    assert "starts with a dot: .git" in succeed("import", "conf", there, "--dry-run").stdout
    succeed("import", "conf/", there, "--yes")
    assert {path: data or b"" for path, data in tree_of(other, root).items()} == NODES
    succeed("diff", "conf", there)
    (conf / "lang/en.txt").write_text("an\n")
    fail("diff", "conf:/lang", f"{there}/lang")
    succeed("copy", "conf:/lang/en.txt", f"{there}/lang/en.txt", "--yes")
    assert other.get(f"{root}/lang/en.txt")[0] == b"an\n"
    succeed("undo", server.address, "--yes")
    assert other.get(f"{root}/lang/en.txt")[0] == b"the\n"


def test_the_reading_commands_take_a_folder(conf):
    assert succeed("shell", "conf", "ls", "/").stdout == "[a.xml, empty, lang]\n"
    assert succeed("shell", "conf:/lang", "get", "en.txt").stdout.strip() == "the"
    assert "/lang/en.txt" in succeed("shell", "conf", "grep", "the", "/").stdout
    succeed("export", "conf", "-o", "conf.yaml")
    succeed("diff", "conf", "conf.yaml")
    assert "It is not in conf" in fail("export", "conf:/a.xml/below")
    assert "It is not in conf" in fail("export", "conf:/.git")
    assert "holds no snapshot" in fail("export", "conf@03:11")


def test_a_files_name_cannot_act_on_the_terminal(conf):
    (conf / "lang/\x1b[31m\n").touch()
    assert succeed("shell", "conf", "ls", "/lang").stdout == "[\\x1b[31m\\n, en.txt]\n"


async def test_the_browser_shows_a_folder_around_what_cannot_be_a_node(conf):
    os.mkfifo(conf / "pipe")
    (conf / "bad\x1b[31m").touch()
    (conf / os.fsdecode(b"caf\xe9")).touch()
    async with browsing(open_side(parse_file("conf"), Job()).source, "/lang/en.txt") as ui:
        await ui.shows("dataLength 4", "pipe", "a.xml")
        assert "\x1b" not in ui.text()


def test_prune_spares_hidden_nodes_and_a_parents_value(conf, other, root, there):
    other.set(root, b"trusted")
    plant(other, root, {"/a.xml": b"old", "/old": b"", "/lang/.state": b"1"})
    succeed("import", "conf", there, "--prune", "--yes")
    assert tree_of(other, root) == NODES | {"": b"trusted", "/lang/.state": b"1"}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("fresh", "fresh is empty, but for names that start with a dot"),
        (".", ". has no name in common"),
        ("conf:/lang", "no name in common"),
        ("conf:/hollow", "no name in common"),
        ("conf:/a.xml", "no name in common"),
        ("", "name of the file or folder is empty"),
        (":/conf", "name of the file or folder is empty"),
    ],
)
def test_a_wrong_folder_prunes_nothing(conf, other, root, there, word, message):
    make_folder(conf.parent / "fresh", {".gitkeep": b""})
    (conf / "hollow").mkdir()
    plant(other, root, {"/a.xml": b"kept", "/b.xml": b"kept"})
    before = tree_of(other, root)
    assert message in fail("import", word, there, "--prune", "--yes")
    assert tree_of(other, root) == before


def link_to(target):
    return lambda path: path.symlink_to(target)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("x", os.mkfifo, "conf/x is not a regular file"),
        ("x", link_to("../secret"), "conf/x is a link to ../secret, which is outside conf"),
        ("x", link_to(".."), "which is outside conf"),
        ("x", link_to(".git/HEAD"), "which is hidden"),
        ("x", link_to("gone"), "which is missing"),
        ("x", link_to("x"), "conf/x"),
        ("lang/x", link_to(".."), "conf/lang/x leads back"),
        ("x", lambda path: path.write_bytes(bytes(2**21)), "conf/x has 2,097,152 bytes"),
        ("x😀", lambda path: path.touch(), "does not allow U+1F600"),
        ("x\n", lambda path: path.mkdir(), "does not allow U+000A"),
        (os.fsdecode(b"x\xe9"), lambda path: path.touch(), "its name is not UTF-8"),
    ],
    ids=lambda value: ascii(value) if isinstance(value, str) else "",
)
def test_what_cannot_be_a_node_is_refused_by_name(conf, other, root, there, name, make, message):
    (conf.parent / "secret").write_text("key")
    make(conf / name)
    assert message in fail("import", "conf", there, "--yes")
    assert not other.get_children(root)
    if name == "x😀":
        succeed("import", "conf", there, "--yes", "--exclude", "x*")
        assert tree_of(other, root).keys() == NODES.keys()


def test_links_inside_the_folder_are_followed_as_in_a_config_map(tmp_path):
    mount = make_folder(tmp_path / "mount", {"..2027/url": b"db1", "..2027/sub/a": b"1"})
    for name, target in {"..data": "..2027", "url": "..data/url", "sub": "..data/sub"}.items():
        (mount / name).symlink_to(target)
    (tmp_path / "current").symlink_to("mount")
    assert read(tmp_path / "current") == {"/": b"", "/sub": b"", "/sub/a": b"1", "/url": b"db1"}


@pytest.mark.parametrize(
    ("files", "is_data"),
    [
        ({"version-2/snapshot.0": b""}, True),
        ({"version-2": None, "myid": b"1"}, True),
        ({"version-2/currentEpoch": b"1"}, True),
        ({"data/version-2/log.1": b""}, True),
        ({"log.1": b"ZKLG", "notes": b""}, True),
        ({"log.db": b"jdbc", "log.d/a": b"", "snapshot.1": b"on"}, False),
        ({"version-2/schema.xml": b"<a/>", "zoo.cfg": b"dataDir=."}, False),
    ],
)
def test_a_data_directory_is_told_from_a_folder(tmp_path, files, is_data):
    assert is_directory(DiskLocation(make_folder(tmp_path / "it", files))) == is_data


def test_an_export_is_private_and_matches_its_source(conf, other, root, there):
    plant(other, root, {"/null": None, "/a/b": b"\xff", "/Case": b"1", "/case": b"2"})
    other.set(f"{root}/a", b"both")
    other.create(f"{root}/lock", ephemeral=True)
    result = succeed("export", there, "--files", "out", "--json")
    assert json.loads(result.stdout) == {"nodes": 6, "bytes": 7, "folder": "out"}
    assert "Left out 1 ephemeral node" in result.stderr
    out = conf.parent / "out"
    files = {"null": b"", "a/b": b"\xff", "a/zknode.data": b"both", "Case": b"1", "case": b"2"}
    assert files_of(out) == files | {"a": None}
    assert {each.stat().st_mode & 0o777 for each in (out, *out.rglob("*"))} == {0o600, 0o700}
    succeed("diff", "out", there)


def test_an_export_fills_a_checkout_but_never_overwrites(conf):
    checkout = make_folder(conf.parent / "checkout", {".git/HEAD": b"mine"})
    succeed("export", conf, "--files", ".", cwd=checkout)
    expected = files_of(conf) | {".git/HEAD": b"mine"}
    assert files_of(checkout) == expected
    assert "checkout already holds a.xml" in fail("export", "conf:/lang", "--files", "checkout")
    assert files_of(checkout) == expected


@pytest.mark.parametrize("name", [".git", "zknode.data", "n" * 300], ids=lambda name: name[:11])
def test_what_a_folder_cannot_hold_is_refused_by_name(conf, other, root, there, name):
    plant(other, root, {"/a": b"1", f"/z/{name}": b"2"})
    out = make_folder(conf.parent / "parent", {})
    for target in out, out / "new":
        assert f"A folder cannot hold {root}/z/{name}:" in fail("export", there, "--files", target)
        assert not files_of(out)
    said = succeed("export", there, "--files", out, "--exclude", f"{root}/z/*").stderr
    assert "does not record what was left out" in said
    assert files_of(out) == {"a": b"1", "z": None}


def test_an_unreadable_node_is_left_out_only_when_asked(conf, other, root, there):
    other.create(f"{root}/secret", b"key", acl=OPS_ONLY)
    omitted = export_text("/app", "/: {data: x}", "/secret: {omitted: unreadable}")
    (conf.parent / "partial.yaml").write_text(omitted)
    for source in there, "partial.yaml":
        assert "/secret" in fail("export", source, "--files", "out")
    assert "/secret" in succeed("export", there, "--files", "out", "--skip-unreadable").stderr


@pytest.mark.parametrize("path", ["/..", "/../out", "/a/../../out", "//out", "/a\0", "/a"])
def test_no_name_escapes_or_replaces_a_sibling(tmp_path, path):
    """A damaged snapshot may hold such paths. `/a` twice is `/a` and `/A` where case is ignored."""
    parent = make_folder(tmp_path / "parent", {})
    with pytest.raises(InputError):
        write_folder(parent / "new", "/", [Node("/"), Node("/a", b"1"), Node(path, b"2")])
    assert not files_of(parent)


def test_a_terminated_export_leaves_nothing(tmp_path, other, root, there):
    plant_children(other, root, 2000)
    parent = make_folder(tmp_path / "parent", {})
    with subprocess.Popen(
        [*ZKUI, "export", there, "--files", parent / "out", "--rate", "1"]
    ) as job:
        try:
            eventually(lambda: any(parent.iterdir()))
            job.terminate()
            assert job.wait(PATIENCE) == -signal.SIGTERM
        finally:
            job.kill()
    assert not files_of(parent)


@pytest.mark.parametrize("flags", [["-o", "x"], ["--ephemeral"], ["--snapshot", "x"]])
def test_files_goes_with_no_other_output(conf, flags):
    assert "cannot go with" in fail("export", "conf", "--files", "out", *flags, status=2)


names = st.text("aA. -é\\*~", min_size=1, max_size=3).filter(lambda name: name[0] != ".")
node_paths = st.lists(names, min_size=1, max_size=3).map(lambda parts: "/" + "/".join(parts))


@given(st.dictionaries(node_paths, st.binary(max_size=4), min_size=1, max_size=8))
def test_any_tree_comes_back(tmp_path, values):
    tree = {above: b"" for path in values for above in paths.ancestors(path)} | values
    folder = tmp_path / uuid.uuid4().hex
    write_folder(folder, "/", [Node(path, tree[path]) for path in sorted(tree, key=tree_order)])
    assert read(folder) == tree
