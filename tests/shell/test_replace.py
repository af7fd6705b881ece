import gzip
import io
import json
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import run_zkui
from tests.support.transfers import fail, finish, on_terminal, save_profiles, stat, succeed, tree_of
from tests.support.trees import OPS_ONLY, plant
from zkui.shell.runner import holds_secret
from zkui.trees.search import Pattern
from zkui.znodes.node import Node


def java_string(body):
    return b"\xac\xed\x00\x05\x74" + len(body).to_bytes(2) + body


def named_gzip(content):
    packed = io.BytesIO()
    with gzip.GzipFile("app.conf", "wb", fileobj=packed, mtime=1_700_000_000) as file:
        file.write(content)
    return packed.getvalue()


def solr(content):
    return zlib.compress(content, 1) + struct.pack("!II", len(content), len(content) ^ 2018370979)


@pytest.fixture
def place(server, root):
    return f"{server.address}:{root}"


def test_encoded_values_are_one_plan_and_one_undo(server, other, root, place):
    old, new = (b"\xef\xbb\xbfa=%s \r\nb=%s\xc3\xa9" % (h, h) for h in (b"db1", b"db.two"))
    nodes = {"/plain": old, "/gzip": named_gzip(old), "/zlib": zlib.compress(old, 9)}
    nodes |= {"/solr": solr(old), "/deep/java": gzip.compress(java_string(old))}
    plant(other, root, nodes | {"/db1": gzip.compress(b"db2"), "/null": None})
    before = tree_of(other, root)

    plan = succeed("replace", "db1", "db.two", place, "--dry-run").stdout
    assert "5 values to change, 4 unchanged" in plan
    assert "Add --yes" in fail("replace", "db1", "db.two", place)
    assert tree_of(other, root) == before

    succeed("replace", "db1", "db.two", place, "--yes")
    after = tree_of(other, root)
    assert after["/plain"] == gzip.decompress(after["/gzip"]) == new
    assert after["/gzip"][:19] == before["/gzip"][:19]
    assert (after["/zlib"], after["/solr"]) == (zlib.compress(new, 9), solr(new))
    assert gzip.decompress(after["/deep/java"]) == java_string(new)
    written = {path for path, found in tree_of(other, root, stat).items() if found.version}
    assert written == set(nodes)

    succeed("undo", server.address, "--yes")
    assert tree_of(other, root) == before


def test_what_could_be_damaged_is_named_and_left(other, root, place):
    packed = gzip.compress(b"db1")
    left = {
        "/binary": b"\0\0\0\3db1",
        "/cut": gzip.compress(b"z" * 100)[:-3],
        "/extra": packed[:3] + b"\4" + packed[4:10] + b"\4\0BC\0\0" + packed[10:],
        "/gbk": "你好 db1".encode("gbk"),
        "/hbase": b"PBUF\x0a\x03db1",
        "/object": b"\xac\xed\x00\x05\x73\x72\x00\x01A db1",
        "/protobuf": b"\x0a\x03db1\x10\x01",
        "/respelt": java_string("db1 😀".encode()),
    }
    quiet = {"/no-match": b"\0\xff", "/thing": b"\xac\xed\x00\x05\x73\x72\x00\x01A"}
    plant(other, root, left | quiet | {"/text": b"db1"})
    said = fail("replace", "db1", "db22", place, "--yes")
    assert tree_of(other, root) == {"": b"", "/text": b"db22"} | left | quiet
    assert {path for path in left | quiet if f"{root}{path} is left as it is" in said} == set(left)
    assert "8 values cannot be changed safely" in said
    succeed("replace", "db1", "db22", place, *(f"--exclude={path}" for path in left))


def test_a_named_charset(other, root, place):
    # The second byte of 表 in Shift_JIS is that of a backslash.
    plant(other, root, {"/sjis": "表\\".encode("sjis"), "/utf8": "é\\".encode(), "/ascii": b"\\"})
    plan = run_zkui("replace", "\\", "😀", place, "--charset", "sjis", "--dry-run")
    assert (plan.returncode, plan.stdout.count("has no '😀'")) == (1, 2)
    succeed("replace", "\\", "示", place, "--charset", "sjis", "--yes")
    wanted = {
        "/sjis": "表示".encode("sjis"),
        "/utf8": "é示".encode(),
        "/ascii": "示".encode("sjis"),
    }
    assert tree_of(other, root) == {"": b""} | wanted


@pytest.mark.parametrize(
    ("words", "after"),
    [
        ([".", r"\1$&"], b"db1\\1$&X\nDB2\n"),
        (["-i", "db", ""], b"1.X\n2\n"),
        (["-Ei", r"^db(\d)(z)?", r"\1\2-\g<0>"], b"1-db1.X\n2-DB2\n"),
        (["-E", r"(?P<n>\d)$", r"<\g<n>>"], b"db1.X\nDB<2>\n"),
        (["-E", ".*", "new"], b"new\nnew\n"),
        (["-E", "^", "# "], b"# db1.X\n# DB2\n"),
    ],
)
def test_text_and_patterns(server, other, root, words, after):
    other.set(root, b"db1.X\nDB2\n")
    succeed("shell", server.address, "replace", "--yes", *words, root)
    assert other.get(root)[0] == after


@given(st.text("ab.\\\r\né"), st.text("ab.\\\né", min_size=1), st.text("ab\\1"))
def test_plain_text_is_replaced_as_python_does_it(text, old, new):
    pieces = Pattern(old, is_regex=False, any_case=False).replaced(text, new, Node("/"))
    assert "".join(pieces) == text.replace(old, new)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["", "x"], "is empty"),
        (["-E", "(", "x"], "Not a regular expression"),
        (["-E", "a", r"\1"], "Not a replacement"),
        (["-E", "(a)", r"\g<name>"], "Not a replacement"),
        (["-E", "(a)", "$1"], r"as \1, not $1"),
        (["a", "\udcff"], "UTF-8"),
        (["a", "x" * 40_000], "limit of 32"),
        (["a", "x" * 2_000], "bytes"),
        (["a", "b", "--charset", "nope"], "not a charset"),
    ],
)
def test_bad_input_changes_nothing(server, other, root, words, cause):
    other.set(root, b"a" * 1000)
    assert cause in fail("shell", server.address, "replace", "--yes", *words, root)
    assert other.exists(root).version == 1


@pytest.mark.zookeeper("Keeper's own node has another name")
def test_the_path_must_be_given_and_not_be_the_servers_own(server):
    assert "Give the subtree's path" in run_zkui("replace", "a", "b", server.address).stderr
    assert "server itself" in fail("replace", "a", "b", f"{server.address}:/zookeeper", "--dry-run")


def test_a_write_during_the_question_is_not_reverted(other, root, place):
    plant(other, root, {"/a": b"db1", "/b": b"db1"})
    child = on_terminal("replace", "db1", "db2", place)
    child.expect_exact("[y/N]")
    other.set(f"{root}/b", b"theirs")
    child.sendline("y")
    assert finish(child)[0] == 1
    assert tree_of(other, root) == {"": b"", "/a": b"db1", "/b": b"theirs"}


def test_an_import_does_revert_a_write_made_since_its_export(other, root, place):
    plant(other, root, {"/a": b"db1", "/b": b"old"})
    export = succeed("export", place).stdout
    other.set(f"{root}/b", b"theirs")
    plan = succeed("import", "-", place, "--yes", input=export.replace("a: db1", "a: db2")).stderr
    assert "- theirs" in plan
    assert tree_of(other, root) == {"": b"", "/a": b"db2", "/b": b"old"}


def test_ephemeral_and_unreadable_nodes_take_a_flag(other, root, place):
    other.create(f"{root}/live", b"db1", ephemeral=True)
    other.create(f"{root}/locked", b"db1", acl=OPS_ONLY)
    words = "replace", "db1", "db2", place, "--yes"
    assert "--skip-unreadable" in fail(*words)
    said = succeed(*words, "--skip-unreadable").stderr
    assert f"though they match: {root}/live" in said
    assert f"unreadable: {root}/locked" in said
    assert other.get(f"{root}/live")[0] == b"db1"
    succeed(*words, "--skip-unreadable", "--ephemeral")
    assert other.get(f"{root}/live")[0] == b"db2"


def test_stopping_partway_warns_against_a_second_run(other, root, place):
    plant(other, root, {f"/{name}": b"db1" + b"." * 600_000 for name in "abc"})
    child = on_terminal("replace", "db1", "db10", place)
    child.expect_exact("[y/N]")
    other.set(f"{root}/c", b"theirs")
    child.sendline("y")
    status, said = finish(child)
    assert (status, other.get(f"{root}/c")[0]) == (1, b"theirs")
    assert "a second run would change them again" in said


def test_the_json_plan_notes_a_broken_value(server, other, root, config_file):
    save_profiles(config_file, server, ro="read_only: true")
    other.set(root, b'{"host": "db1"}')
    words = "replace", "db1", 'db"2', f"ro:{root}"
    plan = json.loads(succeed(*words, "--dry-run", "--json").stdout)
    assert plan["changes"][0]["data"] == '{"host": "db"2"}'
    assert plan["notes"] == [f"No longer valid JSON, XML or YAML: {root}."]
    assert "read-only" in fail(*words, "--yes")


def test_a_password_stays_out_of_the_history():
    assert holds_secret(["replace", "old", "new", "/db/password"])
