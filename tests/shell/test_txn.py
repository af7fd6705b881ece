import pytest

from tests.support.extras import failing_script, script
from tests.support.releases import NULL
from tests.support.transfers import fail, finish, on_terminal, save_profiles, succeed, tree_of
from tests.support.trees import plant
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.runner import run_line


@pytest.fixture
def before(other, root):
    plant(other, root, {"/old": b"1", "/gone": b"2"})
    return tree_of(other, root)


def test_later_steps_see_earlier_ones_and_all_is_undone(server, other, root, before):
    steps = [
        *("create a 1", "set a 2", "set -v 1 a 3", "check a 2", "create -p a/b/c x"),
        *("set old 5", "set old 6", "delete gone", "create gone again", "create -s q-"),
        *("create brief", "delete brief"),
    ]
    result = script(server, f"cd {root}", "txn", *steps, "get old", "commit")
    assert result.stdout == "1\n"
    after = tree_of(other, root)
    (queued,) = (path for path in after if path.startswith("/q-"))
    assert f"Created {root}{queued}" in result.stderr
    changed = {"/a": b"3", "/a/b": b"", "/a/b/c": b"x", "/old": b"6", "/gone": b"again"}
    assert after == {"": b"", queued: NULL, **changed}
    assert len({other.exists(root + path).mzxid for path in changed}) == 1
    script(server, "undo --yes")
    assert tree_of(other, root) == before


@pytest.mark.parametrize(
    "line",
    [
        *("set none x", "set -v 7 old x", "check old 7", "create old", "nonsense", "get none"),
        *("deleteall old", "setAcl old world:anyone:r", "cp -y old new", "txn", "quit", "close"),
        *("setquota -n 1 old", "edit old"),
    ],
)
def test_a_failed_line_means_that_nothing_is_written(server, other, root, before, line):
    failing_script(server, f"cd {root}", "txn", "create a", line, "create b", "commit")
    assert tree_of(other, root) == before


def test_without_commit_nothing_is_written(server, other, root, before):
    assert "no `commit`" in failing_script(server, "txn", f"create {root}/a")
    script(server, "txn", f"create {root}/a", "abort", "txn", "commit")
    script(server, "txn --dry-run", f"create {root}/a", "commit")
    assert "No transaction" in failing_script(server, "commit")
    assert tree_of(other, root) == before


def test_as_one_command(server, other, root, before):
    txn = ("shell", server.address, "txn", f"create {root}/a 'x y'")
    assert "Step 2" in fail(*txn, f"check {root}/old 3")
    assert "Step 2" in fail(*txn, "commit")
    assert tree_of(other, root) == before
    succeed(*txn, f"check {root}/old 0")
    assert other.get(f"{root}/a")[0] == b"x y"


@pytest.mark.parametrize("step", ["check {}/old", "set {}/old mine"])
def test_a_write_before_the_commit_stops_it(server, other, root, before, config_file, step):
    save_profiles(config_file, server, prod="protected: true")
    child = on_terminal("shell", "prod", "txn", f"create {root}/a", step.format(root))
    child.expect("Go ahead")
    other.set(f"{root}/old", b"theirs")
    child.sendline("y")
    status, said = finish(child)
    assert status == 1
    assert "changed by someone else" in said
    assert tree_of(other, root) == before | {"/old": b"theirs"}


def test_a_node_made_again_at_the_same_version_stops_it(client, other, root, before):
    shell = Shell(client.profile, StandardStreams(), client)
    for line in "txn", f"create {root}/a", f"set {root}/old mine":
        assert not run_line(shell, line).failed
    other.delete(f"{root}/old")
    other.create(f"{root}/old", b"theirs")
    assert run_line(shell, "commit").failed
    assert tree_of(other, root) == before | {"/old": b"theirs"}
