"""The shell and the top-level commands on a file."""

import json

import pytest

from tests.support.commands import run_zkui
from tests.support.prompt import CTRL_D, Prompt
from tests.support.transfers import fail, save_profiles, succeed, tree_of
from tests.support.trees import plant
from zkui.cli.commands.shell import parse_arguments
from zkui.shell import table

TREE = {"/db/url": b"jdbc:pg://x", "/db/user": b"app", "/raw": b"\xff"}


@pytest.fixture
def file(server, other, root, tmp_path):
    plant(other, root, TREE)
    file = tmp_path / "backup.yaml.gz"
    succeed("export", f"{server.address}:{root}", "-o", file)
    return file


def lines(*commands):
    return [word for command in commands for word in ("-c", command)]


def test_reading_commands_answer_as_the_server_does(server, root, file):
    script = lines(
        f"cd {root}",
        *("ls", "ls -R", "get db/url", "get -b raw", "getAcl db", "tree", "du", "grep jdbc"),
        *("find --type leaf", "get missing", "stat missing", "ls missing", "locks", "services"),
    )
    live, stored = (run_zkui("shell", target, *script) for target in (server.address, file))
    assert "jdbc:pg://x" in stored.stdout
    assert (stored.stdout, stored.stderr, stored.returncode) == (live.stdout, live.stderr, 1)


def test_what_a_file_does_not_record_is_not_made_up(root, file):
    shown = succeed("shell", f"{file}:{root}", *lines("stat db", "ls -l", "getAllChildrenNumber ."))
    assert shown.stdout.splitlines() == [
        *("dataLength = 0", "numChildren = 2"),
        "# bytes\tchildren\tversion\tmodified\towner\tname",
        *("0\t2\t-\t-\t-\tdb", "1\t0\t-\t-\t-\traw", "4"),
    ]
    assert "does not record" in fail("shell", file, "find", "--age", "+7d")


def test_the_other_commands_are_refused_by_name(root, file):
    refused = [
        *("set db x", "create new", "delete raw", "deleteall db", "setAcl db world:anyone:r"),
        *("edit db", "mv db b", "cp db b", f"import {file}", "undo", "watch db", "wait db"),
        *("status", "4lw ruok", "sessions", "watches", "quotas", "members", "config", "whoami"),
        *("addWatch db", "listquota db", "setquota -n 1 db", "sync db", "release db", "close"),
        "get -w db",
    ]
    said = fail("shell", f"{file}:{root}", *lines(*refused)).splitlines()
    names = [*(line.split()[0] for line in refused[:-1]), "get -w"]
    assert said == [f"{name} needs a server, and {file.name} is not one." for name in names]


def test_a_bad_file_is_reported_once(tmp_path):
    assert fail("shell", tmp_path / "none.yaml", *lines("ls /", "ls /")).count("none.yaml") == 1


def test_the_prompt_reads_and_completes(root, file):
    prompt = Prompt(f"{file}:{root}")
    try:
        assert prompt.ready().line == f"{file.name} (file) {root}>"
        prompt.type("get db/ur\t", "get db/url")
        prompt.enter()
        assert "jdbc:pg://x" in prompt.text
        prompt.type(CTRL_D)
        assert prompt.status() == 0
    finally:
        prompt.child.close(force=True)


def test_one_subtree_of_a_file_is_restored(server, other, root, file):
    other.delete(f"{root}/db", recursive=True)
    other.set(f"{root}/raw", b"newer")
    succeed("import", f"{file}:{root}/db", server.address, "--yes")
    assert tree_of(other, root) == {"": b"", "/db": b"", **TREE, "/raw": b"newer"}
    succeed("diff", f"{file}:{root}/db", f"{server.address}:{root}/db")


def test_export_json_is_the_same_in_the_shell_and_outside(server, root, file):
    outside = json.loads(succeed("export", f"{server.address}:{root}", "--json").stdout)
    assert outside == json.loads(succeed("shell", server.address, "export", root, "--json").stdout)
    assert (outside["path"], outside["nodes"]) == (root, 5)
    assert json.loads(succeed("export", f"{file}:{root}/db", "--json").stdout)["nodes"] == 3


def test_a_profile_wins_over_a_file_of_its_name(server, root, file, config_file):
    save_profiles(config_file, server, prod="")
    (file.parent / "prod").write_text("k: v\n")
    assert succeed("shell", "prod", "get", f"{root}/db/user", cwd=file.parent).stdout == "app\n"
    assert succeed("shell", "./prod", "get", "/k", cwd=file.parent).stdout == "v\n"


def test_a_profile_wins_over_a_newer_command(server, config_file, monkeypatch):
    monkeypatch.setitem(table.COMMANDS, "newer", table.COMMANDS["ls"])
    assert parse_arguments(["newer", "/"])[0] is None
    save_profiles(config_file, server, newer="")
    target, options = parse_arguments(["newer", "newer", "/"])
    assert (target, options.words) == ("newer", ["newer", "/"])
