"""`DIR@WHEN:/path` on every command that takes a SOURCE."""

import json
import shutil

import pytest

from tests.support.commands import run_zkui
from tests.support.data_directories import PRIVATE
from tests.support.terminal import Terminal
from tests.support.transfers import fail, save_profiles, succeed, tree_of


def at(recording, mark, path=None):
    return f"{recording.path}@{recording.marks[mark]:#x}" + (f":{path}" if path else "")


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in files}


@pytest.fixture
def apart(recording_of, tmp_path):
    """A recording whose logs are in `logs`, beside it."""
    copy = recording_of("3.8").copy(tmp_path / "data")
    (tmp_path / "logs" / "version-2").mkdir(parents=True)
    for log in copy.files("log"):
        shutil.move(log, tmp_path / "logs" / "version-2")
    return copy


def test_the_shell_shows_stats_acls_and_owners_and_writes_nothing(recording):
    before = contents(recording.path)
    script = "get /config/x\ngetAcl /config/x\nstat /members/a\nls /queue\n"
    shown = succeed("shell", at(recording, "ephemerals"), input=script).stdout
    assert '{"limit": 3}\n' in shown
    assert PRIVATE[0].id.id in shown
    assert f"ephemeralOwner = {recording.sessions['member']:#x}\n" in shown
    assert "[item-0000000002]" in shown
    assert "needs a server" in fail("shell", recording.path, "set", "/config/x", "1")
    assert contents(recording.path) == before


def test_a_deleted_subtree_comes_back_with_a_plan_and_undo(recording, server, other, root):
    target = f"{server.address}:{root}/x"
    source = at(recording, "set", "/config/x")
    plan = succeed("import", source, target, "--dry-run")
    assert f"+ {root}/x/child" in plan.stdout + plan.stderr
    assert other.get_children(root) == []
    succeed("import", source, target, "--yes")
    assert tree_of(other, f"{root}/x") == {"": b'{"limit": 2}', "/child": b"child"}
    succeed("diff", source, target)
    succeed("undo", server.address, "--yes")
    assert other.get_children(root) == []


def test_a_copy_keeps_counters_and_leaves_out_ephemerals(recording, server, other, root):
    for path in "/queue", "/members":
        target = f"{server.address}:{root}{path}"
        succeed("copy", at(recording, "ephemerals", path), target, "--yes")
    assert other.create(f"{root}/queue/item-", sequence=True).endswith("0003")
    assert other.get_children(f"{root}/members") == []


def test_a_diff_of_two_moments_shows_the_values(recording):
    sides = at(recording, "created", "/config"), at(recording, "set", "/config")
    changes = json.loads(succeed_with(1, "diff", *sides, "--json"))["changes"]
    assert len(changes) == 1
    assert '"limit": 2' in succeed_with(1, "diff", *sides)
    succeed("diff", at(recording, "multi", "/"), at(recording, "failed create", "/"))


def succeed_with(status, *args):
    result = run_zkui(*args)
    assert result.returncode == status, result.stderr
    return result.stdout


def test_a_node_that_is_gone_points_to_the_log(recording_of):
    recording = recording_of("3.8")
    said = fail("export", at(recording, "deleted", "/config/x"))
    assert f"/config/x does not exist. That is at {recording.marks['deleted']:#x} (" in said
    assert f"zkui log {recording.path}:/config/x" in said


def test_every_command_takes_a_log_dir(apart, server, other, root, tmp_path):
    source, logs = at(apart, "set", "/config/x"), ("--log-dir", tmp_path / "logs")
    assert "--log-dir" in fail("export", f"{apart.path}:/config")
    assert succeed("shell", *logs, source, "get", "/config/x").stdout == '{"limit": 2}\n'
    assert '"limit": 2' in succeed("export", source, *logs).stdout
    succeed("import", source, f"{server.address}:{root}/a", "--yes", *logs)
    succeed("copy", source, f"{server.address}:{root}/b", "--yes", *logs)
    succeed("diff", source, f"{server.address}:{root}/a", *logs)
    assert other.get(f"{root}/b")[0] == b'{"limit": 2}'
    terminal = Terminal("connect", source, *map(str, logs))
    try:
        terminal.until(lambda: "limit" in terminal.text)
    finally:
        terminal.child.close(force=True)


def test_a_zoo_cfg_stands_for_both_folders(apart, tmp_path):
    file = tmp_path / "zoo.cfg"
    file.write_text(f"dataDir={apart.path}\ndataLogDir={tmp_path / 'logs'}\n")
    assert succeed("shell", file, "get", "/config/x").stdout == "again\n"
    assert '"limit": 2' in succeed("export", f"{file}@{apart.marks['set']:#x}:/config").stdout


def test_the_shell_of_a_server_reads_a_directory_by_its_whole_path(
    recording_of, server, other, root
):
    recording = recording_of("3.8")
    script = f"cp {recording.path}:/config/x {root}/x --yes\n"
    script += f"diff {recording.path}:/config/x {root}/x\n"
    succeed("shell", server.address, input=script)
    assert other.get(f"{root}/x")[0] == b"again"


def test_the_past_is_neither_a_target_nor_a_profile(recording_of, server, config_file):
    recording = recording_of("3.8")
    save_profiles(config_file, server, prod="")
    assert "only a server" in fail("copy", "prod:/", at(recording, "set", "/x"))
    assert "give its data directory" in fail("export", "prod@03:11:/config")
