import gzip
import json

import pytest

from tests.support.commands import run_zkui
from tests.support.trees import OPS_ONLY, plant


@pytest.fixture
def shell(server, other, root):
    nodes = {"/a/db.url": b"jdbc:X", "/a/deep/big": b"x" * 5000, "/a b": "Café\nend".encode()}
    plant(other, root, {**nodes, "/null": None})
    other.create(f"{root}/lock-", b"\xff\0", ephemeral=True, sequence=True)
    return lambda *words: run_zkui("shell", server.address + root, *words)


LOCK = "/lock-0000000003"


def test_tree_draws_guides(shell):
    assert shell("tree", "/a").stdout == "/a\n├── db.url\n└── deep\n    └── big\n"
    assert shell("tree", "/a", "--depth", "1").stdout == "/a\n├── db.url\n└── deep\n"


@pytest.mark.parametrize(
    ("flags", "found"),
    [
        ("--name *.url", ["/a/db.url"]),
        ("--type ephemeral", [LOCK]),
        ("--type sequential", [LOCK]),
        ("--type persistent --type leaf --size -7 --size +0", ["/a/db.url"]),
        ("--size +4.9k", ["/a/deep/big"]),
        ("--age +1h", []),
        ("--age -1h --name big", ["/a/deep/big"]),
        ("--exclude deep --depth 2 --name d*", ["/a/db.url"]),
    ],
)
def test_find(shell, flags, found):
    result = shell("find", "/", *flags.split())
    assert (result.returncode, result.stdout.splitlines()) == (0, found)


def test_find_by_owner(shell, other):
    assert json.loads(shell("find", "--owner", hex(other.client_id[0]), "--json").stdout) == [LOCK]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        (["^end$"], "/a b\n"),
        (["-i", "CAFÉ"], "/a b\n"),
        (["-F", "c:X"], "/a/db.url\n"),
        (["q"], ""),
    ],
)
def test_grep(shell, words, found):
    assert shell("grep", *words, "/").stdout == found


@pytest.mark.parametrize("line", ["grep ( /", "find / --age 7d", "find / --size 1G", "du /absent"])
def test_bad_input_is_a_clear_failure(shell, line):
    result = shell(*line.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)


def test_du_gives_the_total_and_then_the_heaviest(shell):
    printed = shell("du", "/", "--top", "2").stdout
    assert printed == "# bytes\tnodes\tpath\n5017\t8\t/\n5006\t4\t/a\n9\t1\t/a b\n"
    heaviest = json.loads(shell("du", "/a", "--depth", "2", "--json").stdout)["heaviest"]
    assert [part["path"] for part in heaviest] == ["/a/deep", "/a/deep/big", "/a/db.url"]


def test_long_listing(shell):
    header, *rows = (line.split("\t") for line in shell("ls", "-l", "/a").stdout.splitlines())
    assert header == ["# bytes", "children", "version", "modified", "owner", "name"]
    assert [(row[0], row[1], row[-1]) for row in rows] == [("6", "0", "db.url"), ("0", "1", "deep")]
    assert len(json.loads(shell("ls", "-lR", "/a", "--json").stdout)) == 3


@pytest.mark.parametrize("line", ["grep Caf /", "find /", "du /", "tree /"])
def test_an_unreadable_node_fails_the_command_but_hides_nothing_else(shell, other, root, line):
    other.set_acls(f"{root}/a", OPS_ONLY)
    result = shell(*line.split())
    assert result.returncode == 1
    assert "a b" in result.stdout
    assert "Insufficient permission : /a\n" in result.stderr


def test_grep_in_a_named_charset(server, other, root):
    for charset in "gbk", "utf-8", "big5":
        other.create(f"{root}/{charset}", "说 你好".encode(charset, "replace"))
    found = run_zkui("shell", server.address, "grep", "--charset", "gbk", "你好", root).stdout
    assert found.split() == [f"{root}/gbk", f"{root}/utf-8"]


def test_grep_shows_the_match_on_one_safe_line(shell, other, root):
    other.create(f"{root}/z", gzip.compress(b"x" * 99 + b"\n\t\x1b[2J jdbc:Y " + b"y" * 99))
    lines = shell("grep", "--show", "jdbc:.", "/").stdout.splitlines()
    assert lines == ["/a/db.url\tjdbc:X", f"/z\t…{'x' * 31} \\x1b[2J jdbc:Y {'y' * 39}…"]
    found = json.loads(shell("grep", "--show", "--json", "-i", "FÉ", "/").stdout)
    assert found == [{"path": "/a b", "before": "Ca", "match": "fé", "after": "\nend"}]
