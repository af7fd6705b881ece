"""A server checks a `multi` against the usage from before it, so zkui has to mind hard quotas."""

import pytest

from tests.support.servers import Server
from tests.support.shells import run_lines
from tests.support.transfers import export_text, fail, succeed

pytestmark = pytest.mark.since("3.7")


@pytest.fixture(scope="module")
def enforcing():
    with Server(java_options=["-Dzookeeper.enforceQuota=true"]) as server:
        yield server.address


@pytest.mark.parametrize(
    "flag, limit, note",
    [
        ("-N", 5, "to 6 nodes, past its hard quota of 5."),
        ("-N", 6, None),
        ("-B", 9, "to 10 bytes, past its hard quota of 9."),
        ("-n", 2, None),
    ],
)
def test_a_plan_says_that_it_would_pass_a_hard_quota(enforcing, tmp_path, flag, limit, note):
    top, file = f"/import{flag}{limit}", tmp_path / "export.yaml"
    assert not run_lines(enforcing, f"create {top}", f"setquota {flag} {limit} {top}").returncode
    file.write_text(export_text(top, "/: ''", *(f"/{name}: xx" for name in "abcde")))
    result = succeed("import", file, enforcing, "--dry-run")
    shown = " ".join((result.stdout + result.stderr).split())
    assert note in shown if note else "hard quota" not in shown


@pytest.mark.parametrize("chrooted", [False, True])
def test_an_import_stops_at_a_hard_quota(enforcing, tmp_path, chrooted):
    top, file = f"/stop-{chrooted}", tmp_path / "export.yaml"
    assert not run_lines(enforcing, f"create {top}", f"setquota -N 3 {top}").returncode
    file.write_text(export_text("/", "/: ''", *(f"/{name}: xx" for name in "abcde")))
    place = f"{enforcing}{top}:/" if chrooted else f"{enforcing}:{top}"
    assert "changes were made" in fail("import", file, place, "--yes")
    assert run_lines(enforcing, f"ls {top}").stdout == "[a, b]\n"


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_script_stops_at_a_hard_quota(enforcing, by_hand):
    top = f"/script-{by_hand}"
    folder = f"/zookeeper/quota{top}"
    as_nodes = [
        f"create {folder}",
        f"create {folder}/zookeeper_limits count=-1,bytes=-1=;countHardLimit=3",
        f"create {folder}/zookeeper_stats count=0,bytes=0",
    ]
    setting = as_nodes if by_hand else [f"setquota -N 3 {top}"]
    creates = [f"create {top}/{name}" for name in "abcde"]
    result = run_lines(enforcing, f"create {top}", *setting, *creates, f"ls {top}")
    assert result.returncode == 1
    assert result.stdout.splitlines()[-1] == "[a, b]"


def txn(*steps):
    return "txn " + " ".join(f"'{step}'" for step in steps)


@pytest.mark.parametrize("flag, limit", [("-N", 3), ("-B", 5)])
def test_a_txn_that_would_pass_a_hard_quota_is_refused_whole(enforcing, flag, limit):
    top = f"/txn{flag}"
    creates = [f"create {top}/{name} xx" for name in "abc"]
    result = run_lines(enforcing, f"create {top}", f"setquota {flag} {limit} {top}", txn(*creates))
    assert result.returncode == 1
    assert f"past its hard quota of {limit}." in result.stderr
    assert run_lines(enforcing, f"ls {top}").stdout == "[]\n"
    # One that ends within the quota goes through.
    assert not run_lines(enforcing, txn(*creates, f"delete {top}/a")).returncode
    assert run_lines(enforcing, f"ls {top}").stdout == "[b, c]\n"


@pytest.mark.parametrize("flag, limit", [("-N", 1), ("-B", 5)])
def test_a_txn_passes_a_quota_that_is_shown_not_to_be_enforced(server, other, root, flag, limit):
    creates = [f"create {root}/{name} xx" for name in "abc"]
    lines = f"setquota {flag} {limit} {root}", txn(*creates), f"delquota {root}"
    result = run_lines(server.address, *lines)
    assert result.returncode == 0, result.stderr
    assert sorted(other.get_children(root)) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "name, command",
    [
        ("undo", "undo --yes"),
        ("cp", "cp {source} {top}/copy --yes"),
        ("mv", "mv {source} {top}/moved --yes"),
        ("parents", "create -p {top}/a/b/c/d/e"),
    ],
)
def test_every_other_plan_stops_at_a_hard_quota(enforcing, name, command):
    top, source = f"/plan-{name}", f"/source-{name}"
    trees = [f"create -p {parent}/{leaf}" for parent in (source, f"{top}/old") for leaf in "abcd"]
    assert not run_lines(enforcing, *trees, f"deleteall {top}/old").returncode
    quota = run_lines(enforcing, f"setquota -N 3 {top}", options=["--no-undo"])
    assert not quota.returncode, quota.stderr
    result = run_lines(enforcing, command.format(top=top, source=source))
    assert "would exceed a quota" in result.stderr or "Quota has exceeded" in result.stderr
    assert run_lines(enforcing, f"getAllChildrenNumber {top}").stdout == "2\n"


@pytest.mark.parametrize("chrooted", [False, True])
@pytest.mark.parametrize("limits_hidden", [False, True])
def test_a_quota_holds_where_its_nodes_are_unreadable(enforcing, tmp_path, limits_hidden, chrooted):
    top, file = f"/hidden-{limits_hidden}-{chrooted}", tmp_path / "export.yaml"
    folder, closed = f"/zookeeper/quota{top}", "world:anyone:a"
    hidden = ["/zookeeper/quota", folder]
    if limits_hidden:
        hidden.append(f"{folder}/zookeeper_limits")
    lines = [f"create {top}", f"setquota -N 3 {top}", *(f"setAcl {p} {closed}" for p in hidden)]
    try:
        assert not run_lines(enforcing, *lines, options=["--no-undo"]).returncode
        refused = run_lines(enforcing, txn(*(f"create {top}/{name}" for name in "abcde")))
        assert ("may not read" if limits_hidden else "past its hard quota") in refused.stderr
        file.write_text(export_text("/", "/: ''", *(f"/{name}: xx" for name in "abcde")))
        place = f"{enforcing}{top}:/" if chrooted else f"{enforcing}:{top}"
        assert "changes were made" in fail("import", file, place, "--yes")
        assert run_lines(enforcing, f"ls {top}").stdout == "[a, b]\n"
        elsewhere = txn(f"create {top}-free", f"create {top}-free/a")
        assert not run_lines(enforcing, elsewhere).returncode
    finally:
        run_lines(enforcing, "setAcl /zookeeper/quota world:anyone:cdrwa", options=["--no-undo"])
