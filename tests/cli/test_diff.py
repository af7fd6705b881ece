import json

import pytest

from tests.support.commands import run_zkui
from tests.support.transfers import export_text, fail, save_profiles, succeed
from tests.support.trees import ADMIN_ONLY, OPS_ONLY, plant
from tests.support.witness import witness
from zkui.connections.capabilities import Capability
from zkui.demo.ports import Port


def test_any_two_of_a_file_and_a_location(server, other, root, here, tmp_path):
    plant(other, root, {"/a/k": b"old", "/b/k": b"new"})
    for name in "ab":
        succeed("export", f"{here}/{name}", "-o", tmp_path / f"{name}.yaml")
    for old in f"{here}/a", "a.yaml":
        for new in f"{here}/b", "b.yaml":
            result = run_zkui("diff", old, new, cwd=tmp_path)
            assert result.returncode == 1
            assert result.stdout.endswith(
                "1 value differs, 1 the same\n~ /k\n    - old\n    + new\n"
            )
    assert succeed("diff", "a.yaml", server.address, cwd=tmp_path).stdout == ""
    succeed("diff", f"{here}/b", "-", input=(tmp_path / "b.yaml").read_text())


def test_across_ensembles(server_39, other, root, here):
    plant(other, root, {"/k": b"1"})
    with witness(server_39) as far:
        plant(far, root, {"/k": b"1"})
        succeed("diff", here, server_39.address)
        far.set(f"{root}/k", b"2")
    assert run_zkui("diff", here, server_39.address).returncode == 1


@pytest.mark.needs(Capability.NULL_DATA)
def test_json(other, root, here):
    plant(other, root, {"/a/gone": b"g", "/a/k": None, "/b/k": b"\xff", "/b/new": b""})
    result = run_zkui("diff", f"{here}/a", f"{here}/b", "--json")
    report, acl = json.loads(result.stdout), ["world:anyone:cdrwa"]
    assert (result.returncode, report["same"], report["unchanged"]) == (1, False, 1)
    assert report["counts"] == {"create": 1, "set_data": 1, "delete": 1}
    assert sorted(report["changes"], key=lambda change: change["path"]) == [
        {"action": "delete", "path": "/gone", "old_data": "g", "old_acl": acl},
        {"action": "set_data", "path": "/k", "old_data": None, "data": {"base64": "/w=="}},
        {"action": "create", "path": "/new", "data": "", "acl": acl},
    ]
    same = json.loads(succeed("diff", here, here, "--json").stdout)
    assert (same["same"], same["changes"]) == (True, [])


def test_flags_narrow_what_is_compared(other, root, here):
    plant(other, root, {"/a/k/deep": b"1", "/b/k/deep": b"2", "/b/log": b""})
    other.set_acls(f"{root}/b/k", other.get_acls(root)[0] + OPS_ONLY)
    flags = [["--no-acl"], ["--depth", 1], ["--exclude", "log"]]
    succeed("diff", f"{here}/a", f"{here}/b", *(word for flag in flags for word in flag))
    for dropped in flags:
        rest = (word for flag in flags if flag != dropped for word in flag)
        fail("diff", f"{here}/a", f"{here}/b", *rest, status=1)


def test_any_trouble_is_status_2(other, root, here, tmp_path):
    port = Port("127.0.0.1")
    try:
        fail("diff", here, f"127.0.0.1:{port.number}", status=2)
    finally:
        port.release()
    fail("diff", here, status=2)
    fail("diff", "-", "-", status=2)
    fail("diff", here, "-", input="a: [", status=2)
    assert f"{root}/nothing" in fail("diff", here, f"{here}/nothing", status=2)
    assert "no profile" in fail("diff", here, "prod", status=2, cwd=tmp_path)
    other.create(f"{root}/secret", acl=ADMIN_ONLY)
    assert f"{root}/secret" in fail("diff", here, here, status=2)
    succeed("diff", here, here, "--skip-unreadable")


def test_a_missing_file_is_not_taken_for_a_host(here, tmp_path):
    assert "no file a.yaml" in fail("diff", here, "a.yaml", status=2, cwd=tmp_path)


def test_a_word_that_is_both_is_refused(server, root, here, config_file, tmp_path):
    save_profiles(config_file, server, prod="protected: true")
    (tmp_path / "prod").write_text(export_text(root, "/: ''"))
    assert "./prod" in fail("diff", here, "prod", status=2, cwd=tmp_path)
    succeed("diff", f"prod:{root}", "./prod", cwd=tmp_path)


def test_counters_that_differ_are_named_and_leave_the_status_alone(other, root, here, tmp_path):
    plant(other, root, {f"/{side}/{name}": b"" for side in "ab" for name in ("s", "brokers/seqid")})
    file = tmp_path / "a.yaml"
    succeed("export", f"{here}/a", "-o", file)
    assert "No differences" in succeed("diff", file, f"{here}/b").stderr
    other.delete(other.create(f"{root}/b/s/n-", sequence=True))
    other.set(f"{root}/b/brokers/seqid", b"")
    for old in f"{here}/a", file:
        said = succeed("diff", old, f"{here}/b").stderr
        assert "No differences" not in said
        assert "The sequence counter of /s differs: 0 → 1." in said
    report = json.loads(succeed("diff", f"{here}/b", file, "--json").stdout)
    assert (report["same"], report["changes"]) == (False, [])
    assert report["counters"] == [
        {"path": "/brokers/seqid", "kind": "data version", "old": 1, "new": 0},
        {"path": "/s", "kind": "sequence counter", "old": 1, "new": 0},
    ]


def test_plain_configuration_has_no_counters_to_compare(other, root, here, tmp_path):
    plant(other, root, {"/k": b"v"})
    other.delete(other.create(f"{root}/gone"))
    (tmp_path / "plain.yaml").write_text("k: v\n")
    assert "No differences" in succeed("diff", tmp_path / "plain.yaml", here).stderr


def test_drift_names_both_sides_as_typed(other, root, here, tmp_path):
    plant(other, root, {"/extra": b"1", "/k": b"1", "/l": b"1"})
    (tmp_path / "app.yaml").write_text("k: 2\nl: 2\nmissing: 3\n")
    result = run_zkui("diff", here, "./app.yaml", cwd=tmp_path)
    first, *lines = result.stdout.splitlines()
    assert result.returncode == 1
    assert first.startswith(
        f"{here} (-) and ./app.yaml (+): 1 node only on {here}, 1 node only in ./app.yaml, "
        "2 values differ"
    )
    assert {f"- /extra  (only on {here})", "+ /missing  (only in ./app.yaml)"} <= set(lines)
