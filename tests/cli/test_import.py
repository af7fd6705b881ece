import re

import pytest
from kazoo.security import OPEN_ACL_UNSAFE, make_acl

from tests.support.transfers import (
    data_and_acl,
    export_text,
    fail,
    save_profiles,
    stat,
    succeed,
    tree_of,
)
from tests.support.trees import OPS_ONLY, plant

READ_ONLY = [make_acl("world", "anyone", read=True)]


def test_a_bare_target_restores_to_the_recorded_root(server, other, root, here):
    plant(other, root, {"/a/b": b"1"})
    backup = succeed("export", f"{here}/a").stdout
    other.delete(f"{root}/a", recursive=True)
    succeed("import", "-", server.address, "--yes", input=backup)
    assert tree_of(other, f"{root}/a") == {"": b"", "/b": b"1"}


def test_plain_yaml_keeps_scalars_as_typed_and_needs_a_path(server, other, root, here):
    text = "server:\n  port: 010\n  ssl: no\nversion: 1.10\nhosts: [a, 2027-01-04]\n"
    assert "Give a path" in fail("import", "-", server.address, "--yes", input=text)
    succeed("import", "-", here, "--yes", input=text)
    assert {path: data for path, data in tree_of(other, root).items() if data} == {
        "/server/port": b"010",
        "/server/ssl": b"no",
        "/version": b"1.10",
        "/hosts[0]": b"a",
        "/hosts[1]": b"2027-01-04",
    }


def test_a_dry_run_shows_counts_then_the_diff(other, root, here):
    plant(other, root, {"/same": b"s", "/value": b"a\nb\n", "/acl": b"", "/extra": b"x"})
    before = tree_of(other, root, stat)
    nodes = ["/: ''", "/same: s", r'/value: "a\nc\n"', "/new: n"]
    text = export_text(root, *nodes, "/acl: {data: '', acl: ['world:anyone:ra']}")
    first, *rest = succeed("import", "-", here, "--prune", "--dry-run", input=text).stdout.split(
        "\n"
    )
    counts = "1 node to create, 1 value to change, 1 ACL to change, 1 node to delete, 2 unchanged"
    assert first.endswith(counts)
    for block in (
        f"+ {root}/new\n    + n\n",
        f"~ {root}/value\n      a\n    - b\n    + c\n",
        f"~ {root}/acl  (ACL)\n    - world:anyone:cdrwa\n    + world:anyone:ra\n",
        f"- {root}/extra\n    - x\n",
    ):
        assert block in "\n".join(rest)
    assert tree_of(other, root, stat) == before


def test_matching_nodes_are_not_written_and_only_prune_deletes(other, root, here):
    plant(other, root, {"/same": b"s", "/value": b"old", "/extra/x": b""})
    text = export_text(root, "/same: s", "/value: new")
    succeed("import", "-", here, "--yes", input=text)
    assert [other.exists(f"{root}/{name}").version for name in ("same", "value")] == [0, 1]
    assert other.exists(f"{root}/extra/x")
    assert "Nothing to change" in succeed("import", "-", here, input=text).stderr
    succeed("import", "-", here, "--yes", "--prune", input=text)
    assert tree_of(other, root) == {"": b"", "/same": b"s", "/value": b"new"}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DOUBTFUL = {
    "cut": (export_text("/r", "/a: b").removesuffix("complete: true\n"), r"\d+"),
    "malformed": (export_text("/r", "/a: b", "/c: d: e"), "6"),
    "duplicate": (export_text("/r", "/a: b", "/a: c"), "6"),
    "illegal name": (export_text("/r", "/a: b", r'"/c\x01": d'), "6"),
    "oversized": (export_text("/r", "/a: b", "/c: " + "x" * 1_100_000), "6"),
    "alias bomb": (BOMB, r"\d+"),
    "newer": (export_text("/r", "/a: b").replace("zkui: 2", "zkui: 3"), "1"),
}


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_a_doubtful_file_is_refused_with_its_line(kind, other, root, here, tmp_path):
    text, line = DOUBTFUL[kind]
    (file := tmp_path / "bad.yaml").write_text(text)
    assert re.search(rf"bad\.yaml(:|, line ){line}\b", fail("import", file, here, "--yes"))
    assert other.exists(root).cversion == 0


def test_a_value_that_only_its_request_makes_too_large_changes_nothing(other, root, here):
    text = export_text(root, "/a: " + "x" * 900_000, "/b: " + "x" * 1_048_570)
    assert "/b" in fail("import", "-", here, "--yes", input=text)
    assert other.exists(root).cversion == 0


def test_an_acl_that_blocks_children_comes_after_them(other, root, here):
    locked = "{data: x, acl: ['world:anyone:r']}"
    text = export_text(root, f"/a: {locked}", f"/a/b: {locked}", "/a/b/c: x")
    succeed("import", "-", here, "--yes", input=text)
    assert tree_of(other, f"{root}/a", data_and_acl) == {
        "": (b"x", READ_ONLY),
        "/b": (b"x", READ_ONLY),
        "/b/c": (b"x", OPEN_ACL_UNSAFE),
    }


@pytest.mark.zookeeper("Keeper does not mask digests.")
def test_a_masked_digest_is_refused_until_acl_replaces_it(other, root, here):
    other.create(f"{root}/a")
    other.create(f"{root}/a/shared", b"1", acl=OPS_ONLY + READ_ONLY)
    backup = succeed("export", f"{here}/a").stdout
    assert "digest:ops:x" in backup
    assert "--acl" in fail("import", "-", f"{here}/b", "--yes", input=backup)
    assert "not a password" in fail("import", "-", here, "--acl", "digest:a:pw:r", input=backup)
    assert not other.exists(f"{root}/b")
    succeed("import", "-", f"{here}/b", "--yes", "--acl", "world:anyone:r", input=backup)
    assert other.get_acls(f"{root}/b/shared")[0] == READ_ONLY
    assert other.get_acls(f"{root}/b")[0] == OPEN_ACL_UNSAFE


def test_without_a_terminal_it_needs_yes(server, other, root, here, config_file):
    save_profiles(config_file, server, prod="protected: true")
    for location in here, f"prod:{root}":
        said = fail("import", "-", location, input="a: b")
        assert said.index("1 node to create") < said.index("--yes")
    assert other.get_children(root) == []
    succeed("import", "-", f"prod:{root}", "--yes", input="a: b")
    assert other.get_children(root) == ["a"]


def test_a_read_only_profile_allows_only_a_dry_run(server, other, root, config_file):
    save_profiles(config_file, server, view="read_only: true")
    assert "read-only" in fail("import", "-", f"view:{root}", "--yes", input="a: b")
    assert f"+ {root}/a" in succeed("import", "-", f"view:{root}", "--dry-run", input="a: b").stdout
    assert other.get_children(root) == []


def test_a_long_plan_is_cut_but_shows_what_it_deletes(other, root, here):
    plant(other, root, {"/a": b"", "/z": b""} | {f"/m/{n}": b"" for n in range(50)})
    text = "".join(f"k{n}: v\n" for n in range(500))
    said = fail("import", "-", here, "--prune", input=text)
    assert all(f"- {root}/{name}\n" in said for name in "amz")
    assert "488 more" in said
    assert said.count("\n") < 60
    whole = succeed("import", "-", here, "--prune", "--dry-run", input=text).stdout
    assert (whole.count(f"+ {root}/"), whole.count(f"- {root}/")) == (500, 53)
