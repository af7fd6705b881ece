"""What the writer writes is what the reader, and any other YAML parser, reads."""

import gzip
import io
import json
import sys

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.export_v1 import FIXTURE, FIXTURE_NODES, FIXTURE_SCOPE, OPS
from tests.support.transfers import save_export
from zkui.errors import InputError
from zkui.job import Cancelled, Job
from zkui.sources.export.reader import read_file
from zkui.sources.export.writer import ExportSummary, write_export
from zkui.znodes import paths
from zkui.znodes.acl import OPEN, AclEntry
from zkui.znodes.node import Node, Presence, tree_order

RETYPED = [
    *("no", "y", "N", "On", "TRUE", "null", "Null", "~", "=", "<<", ".inf", ".NaN", "_1", "+1"),
    *("010", "0o7", "0x1F", "1e3", "1_000", "1.10", "12:30", "2027-01-04"),
]

PIECES = [*" \n\n\t\r#:-'\"\\|>a\x85\u2028\u2029\ufeff\xa0é😀\x1b", "---", "...", "complete: true"]
texts = st.text() | st.lists(st.sampled_from(PIECES)).map("".join) | st.sampled_from(RETYPED)
values = st.none() | st.binary(max_size=200) | texts.map(str.encode)
letters = st.characters(min_codepoint=32, max_codepoint=0xD7FF, exclude_categories=["Cc"])
names = st.text(letters | st.sampled_from(" :#.-\u2028\ufeff"), min_size=1, max_size=8).filter(
    lambda name: "/" not in name and name not in (".", "..")
)
entries = st.builds(AclEntry, st.sampled_from(["x509", "sasl"]), texts, st.integers(0, 31))
acls = st.sampled_from([OPEN, OPS, None]) | st.lists(entries, min_size=1, max_size=3).map(tuple)
sequences = st.just(0) | st.integers(-(2**31), 2**31 - 1)


@st.composite
def trees(draw):
    found = [draw(st.sampled_from(["/", "/app"]))]
    for name in draw(st.lists(names, max_size=8, unique=True)):
        found.append(paths.join(draw(st.sampled_from(found)), name))
    found.sort(key=tree_order)
    return [Node(path, draw(values), draw(acls), sequence=draw(sequences)) for path in found]


def written(nodes, *scope, **options):
    stream = io.BytesIO()
    write_export(stream, nodes[0].path, nodes, *scope, **options)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "export").write_bytes(content)
        return read_file(tmp_path / "export", Job())

    return read


AS_VERSION_2 = FIXTURE.read_bytes().replace(b"zkui: 1", b"zkui: 2")


def test_what_version_1_could_hold_is_written_as_it_was():
    assert written(FIXTURE_NODES, FIXTURE_SCOPE, ephemeral=True) == AS_VERSION_2


@given(nodes=trees())
@example(nodes=[Node("/", b"a\n\n"), Node("/" + "long name " * 2000, b" a\n b")])
def test_any_tree_comes_back(read, nodes):
    assert read(written(nodes)).nodes == nodes


@settings(max_examples=300)
@given(name=names, data=values)
def test_other_parsers_read_the_same(name, data):
    ruamel = pytest.importorskip("ruamel.yaml")
    content = written([Node("/", data), Node(f"/{name}", data)])
    for load in yaml.safe_load, ruamel.YAML(typ="safe", pure=True).load:
        value = load(content)["nodes"][f"/{name}"]
        assert (value.encode() if isinstance(value, str) else value) == data


@pytest.mark.parametrize("text", RETYPED)
def test_what_a_parser_might_retype_is_quoted(text):
    assert f"  /: '{text}'\n".encode() in written([Node("/", text.encode())])


def test_a_deep_tree_and_large_values_come_back(read):
    nodes = [Node("/n" * depth, b"") for depth in range(1, 3000)]
    nodes[1].data, nodes[2].data = bytes(range(256)) * 4000, b"word " * 200_000
    assert read(written(nodes)).nodes == nodes


def test_without_acls_the_file_has_none(read):
    content = written([Node("/a", b""), Node("/a/b", b"x")])
    assert b"acl" not in content
    assert [node.acl for node in read(content).nodes] == [None, None]


def test_the_summary_counts_what_was_left_out():
    stream = io.BytesIO()
    nodes = [*FIXTURE_NODES, Node("/config/x.tmp", presence=Presence.EXCLUDED)]
    assert write_export(stream, "/config", nodes) == ExportSummary(10, 97, 1, ["/config/vault"])
    assert b"leader" not in stream.getvalue()
    assert b"x.tmp" not in stream.getvalue()


def test_an_ephemeral_root_is_no_empty_export():
    with pytest.raises(InputError, match="--ephemeral"):
        written([Node("/lock", b"", OPEN, Presence.EPHEMERAL)])


def test_gzip_is_private_and_the_same_under_any_name(tmp_path):
    first, second = tmp_path / "a.yaml.gz", tmp_path / "B.GZ"
    for file in first, second:
        save_export(file, "/config", FIXTURE_NODES, FIXTURE_SCOPE, ephemeral=True)
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes()[3:8] == bytes(5)
    assert gzip.decompress(first.read_bytes()) == AS_VERSION_2
    assert first.stat().st_mode & 0o777 == 0o600


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def failing():
        yield Node("/", b"x" * 100_000)
        raise Cancelled("Cancelled.")

    file = tmp_path / "backup.yaml"
    file.write_text("old")
    with pytest.raises(Cancelled):
        save_export(file, "/", failing())
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_stdin(monkeypatch, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(FIXTURE.read_bytes()))))
    assert read_file(None, Job()).nodes == FIXTURE_NODES


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: ("\ufeff# Before the upgrade\n\n" + text).replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: f"---\n{text}---\n".encode(),
        lambda text: yaml.safe_dump(yaml.safe_load(text), sort_keys=True).encode(),
    ],
)
def test_a_file_saved_by_another_program_is_the_same(read, resave):
    assert read(resave(FIXTURE.read_text("utf-8"))).nodes == FIXTURE_NODES


def test_order_is_free_and_missing_parents_are_implied(read):
    nodes = {"/a-b": "1", "/a/b/c": "2"}
    top = {"nodes": nodes, "complete": True, "acl": ["world:anyone:cdrwa"], "root": "/r", "zkui": 1}
    assert read(json.dumps(top).encode()).nodes == [
        *(Node(path, b"", presence=Presence.IMPLIED) for path in ("/r", "/r/a", "/r/a/b")),
        Node("/r/a/b/c", b"2", OPEN),
        Node("/r/a-b", b"1", OPEN),
    ]


def test_masked_acls_are_read_and_equal_acls_are_shared(read):
    masked = (AclEntry("digest", "ops:x", 1),)
    content = written([Node("/", b"", OPEN), Node("/a", b"", masked), Node("/b", b"", masked)])
    _, a, b = read(content).nodes
    assert a.acl == masked
    assert a.acl is b.acl


def test_reading_shows_progress_and_can_be_cancelled(tmp_path):
    file, job = tmp_path / "wide.yaml", Job()
    save_export(file, "/", (Node(f"/{number}", b"") for number in range(5000)))
    read_file(file, job)
    assert job.done == 5000
    job.cancel()
    with pytest.raises(Cancelled):
        read_file(file, job)
