"""zk-shell.json is what zk-shell 1.3.4 wrote for `cp /app json://…/app true`."""

import base64
import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.security import make_acl, make_digest_acl

from tests.support.releases import NULL
from tests.support.transfers import fail, succeed, tree_of
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export.reader import read_file
from zkui.sources.location import DiskLocation
from zkui.sources.opening import open_side

DUMP = Path(__file__).parent.parent / "fixtures" / "zk-shell.json"
EVERYTHING = ["create", "read", "write", "delete", "admin"]


def branch(path, data=b"", *children, permissions=EVERYTHING):
    acl = [{"scheme": "world", "id": "anyone", "permissions": permissions}]
    node = {"acl": acl, "path": path, "data": base64.b64encode(data).decode()}
    return {"h": node, "t": list(children)}


def compact(value):
    return json.dumps(value, separators=(",", ":"))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "dump").write_bytes(text.encode())
        return read_file(tmp_path / "dump", Job())

    return read


def test_a_zk_shell_dump_is_imported_compared_and_undone(server, other, root, here):
    succeed("import", DUMP, f"{here}/app", "--yes")
    assert tree_of(other, f"{root}/app") == {
        "": b"top",
        "/null": NULL,
        "/empty": b"",
        "/db": b"",
        "/db/größe": "10 €\n".encode(),
        "/binary": b"\xfe\xed\0\xff",
        "/guarded": b"007",
    }
    assert other.get_acls(f"{root}/app/guarded")[0] == [
        make_acl("world", "anyone", read=True, admin=True),
        make_digest_acl("ops", "pw", all=True),
    ]
    succeed("diff", DUMP, f"{here}/app")
    succeed("undo", server.address, "--yes")
    assert other.get_children(root) == []


def test_a_zk_shell_dump_belongs_at_its_paths_unless_it_was_filed_under_the_root(read):
    leaf = {"content": None}
    snapshot = read(compact({"/a/b/y": leaf, "/a/b/x": leaf}))
    assert (snapshot.root, snapshot.knows_root) == ("/a/b", True)
    assert not read(compact({"/": leaf, "/x": leaf})).knows_root


def test_a_dump_can_be_browsed():
    source, top = open_side(DiskLocation(DUMP), Job())
    assert (top, source.get("/app/guarded")[0]) == ("/app", b"007")


def test_a_zoonavigator_export_is_imported_with_a_warning(server, other, root, here, tmp_path):
    file = tmp_path / "export.gz"
    trees = [branch("/app", b"1", branch("/app/a", b"\xff", permissions=["read", "admin"]))]
    file.write_bytes(gzip.compress(compact(trees).encode()))
    assert "Give a path" in fail("import", file, server.address, "--yes")
    assert "does not mark ephemeral" in succeed("import", file, here, "--dry-run").stdout
    succeed("import", file, here, "--yes")
    assert tree_of(other, root) == {"": b"1", "/a": b"\xff"}
    assert other.get_acls(f"{root}/a")[0] == [make_acl("world", "anyone", read=True, admin=True)]
    succeed("diff", file, here)


def test_several_exported_nodes_become_children(other, root, here):
    other.set(root, b"kept")
    succeed("import", "-", here, "--yes", input=compact([branch("/b", b"2"), branch("/a", b"1")]))
    assert tree_of(other, root) == {"": b"kept", "/a": b"1", "/b": b"2"}


@given(data=st.binary(), indent=st.sampled_from([None, 2, "\t"]), bom=st.booleans())
def test_any_data_and_layout(read, data, indent, bom):
    for dump in [branch("/a", data)], {"/a": {"content": base64.b64encode(data).decode()}}:
        text = "\ufeff" * bom + json.dumps(dump, indent=indent).replace("\n", "\r\n")
        assert [(node.path, node.data) for node in read(text).nodes] == [("/a", data)]


def test_a_cut_dump_is_never_read(read):
    for text in DUMP.read_text(), compact([branch("/a", b"1", branch("/a/b"))]):
        for length in range(2, len(text), 7):
            with pytest.raises(InputError):
                read(text[:length])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"/a": {"content": "hunter2!"}}', "must be base64"),
        ('{"/a": {"acls": []}}', "needs 'content'"),
        ('{"/a": {"content": "", "acl": []}}', "unknown key 'acl'"),
        ('{"/a": {"content": ""}, "/a": {"content": ""}}', "duplicate node"),
        ('{"/a": {"content": ""}, "b": {"content": ""}}', "invalid path"),
        (DUMP.read_text().replace("17", "32"), "from 0 to 31"),
        (compact([branch("/a", permissions=["all"])]), "the permissions are"),
        (DUMP.read_text().replace("world", "World"), "'scheme' must be"),
        ("// backup\n[]", "must start with #"),
        ('[{"t": []}]', "a tree has two keys"),
        ("[" + '{"t":[' * 400, "limit of 300 levels"),
    ],
    ids=range(11),
)
def test_a_damaged_dump_is_refused_with_the_cause(read, text, problem):
    with pytest.raises(InputError, match=problem) as caught:
        read(text)
    assert "hunter2" not in str(caught.value)


def test_configuration_with_the_same_words_stays_plain(read):
    nodes = read('{"page": {"content": "dG9w"}, "h": "x"}').nodes
    assert ("/page/content", b"dG9w") in [(node.path, node.data) for node in nodes]
