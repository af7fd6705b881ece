"""`zkui shell`'s own arguments, exit codes, profiles and undo."""

import pytest

from tests.support.commands import run_zkui
from tests.support.releases import has
from tests.support.shells import conversation, run_lines
from zkui.connections.capabilities import Capability
from zkui.connections.four_letter import four_letter
from zkui.demo.ports import Port
from zkui.znodes.acl import digest_id

WRITES = [
    "create {root}/new x",
    "create -s {root}/new-",
    "set {root}/a new",
    "delete {root}/a/b",
    "deleteall {root}/a",
    "setAcl {root}/a world:anyone:rwa",
    "setAcl -R {root}/a world:anyone:cdrwa,digest:" + digest_id("bob", "pw") + ":r",
]
if has(Capability.QUOTAS):
    WRITES += [
        "setquota -n 9 {root}/a",
        "setquota -b 9 {root}/limited",
        "delquota -n {root}/limited",
        "delquota {root}/limited",
    ]


@pytest.fixture
def nowhere():
    """A port of our own on which nothing listens."""
    port = Port("127.0.0.1")
    yield f"127.0.0.1:{port.number}"
    port.release()


@pytest.fixture
def contents(server, other, root):
    """Fills the test's node, and gives a function that reads it and its quotas."""
    other.create(f"{root}/a/b", b"old", makepath=True)
    run_lines(server.address, f"create {root}/limited", f"setquota -n 5 {root}/limited")

    def read(path):
        found = {path: (other.get(path)[0], other.get_acls(path)[0])}
        for name in other.get_children(path):
            found |= read(f"{path}/{name}")
        return found

    quotas = has(Capability.QUOTAS)
    yield lambda: read(root) | (read("/zookeeper/quota") if quotas else {})
    other.delete(f"/zookeeper/quota{root}", recursive=True)


def test_every_way_to_give_commands(server, other, root, tmp_path):
    other.set(root, b"here")
    script = tmp_path / "script"
    script.write_bytes(f"\ufeff# first\r\n\r\ncd {root}\r\nget .".encode())
    at = server.address
    flags = "-timeout", "50000", "-r", "-waitforconnection"
    for result in (
        run_zkui("shell", at, "get", root),
        run_zkui("shell", "-server", at, *flags, "get", root),
        run_zkui("shell", at, "-c", f"cd {root}", "-c", "get ."),
        run_zkui("shell", at, "-f", script),
        run_zkui("shell", at, input=f"get {root}\nquit\nget /never"),
        run_zkui("shell", "get", root, env={"ZKUI_PROFILE": at}),
    ):
        assert (result.returncode, result.stdout, result.stderr) == (0, "here\n", "")


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_the_timeout_reaches_the_server(server):
    with conversation("-timeout", "76543", server.address) as (say, hear):
        say("sync /")
        assert hear() == "Sync is OK"
        assert "to=76543," in four_letter(server.endpoint, "cons", via=None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-timeout", "soon", "sync", "/"], "whole number"),
        (["-timeout"], "needs its MS"),
        (["-x"], "No such option"),
        (["-c", "sync /", "sync", "/"], "Give one of"),
        (["-f", "no-such-script"], "Cannot read"),
    ],
)
def test_wrong_arguments(server, words, cause):
    result = run_zkui("shell", server.address, *words)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_failure_is_remembered_and_e_stops_at_it(server):
    going_on = run_lines(server.address, "get /none", "sync /")
    assert (going_on.returncode, going_on.stdout) == (1, "Sync is OK\n")
    stopping = run_lines(server.address, "get /none", "get /zookeeper", "sync /", options=["-e"])
    assert (stopping.returncode, stopping.stdout) == (1, "")


def test_a_failed_cd_or_connect_stops_the_script(server, other, root, nowhere):
    for line in "cd /none", f"connect {nowhere}":
        assert run_lines(server.address, line, f"create {root}/a").returncode == 1
    assert other.get_children(root) == []


def test_no_server(nowhere):
    result = run_lines(nowhere, "ls /", "ls /", options=["-waitforconnection", "-timeout", "200"])
    assert (result.returncode, result.stderr.count("Cannot connect")) == (1, 1)


@pytest.mark.parametrize("setting", ["protected", "read_only"])
def test_guarded_profiles(server, root, contents, config_file, setting):
    config_file.write_text(f"profiles:\n  prod: {{hosts: '{server.address}', {setting}: true}}\n")
    before, lines = contents(), [line.format(root=root) for line in WRITES]
    refused = run_lines("prod", *lines)
    assert (refused.returncode, contents()) == (1, before)
    assert refused.stderr.count("--yes" if setting == "protected" else "read-only") == len(lines)
    agreed = run_lines("prod", lines[0], options=["--yes"])
    assert (agreed.returncode == 0) == (contents() != before) == (setting == "protected")


@pytest.mark.parametrize("line", WRITES)
def test_undo_reverts_each_write(server, root, contents, line):
    before = contents()
    assert run_lines(server.address, line.format(root=root)).returncode == 0
    assert contents() != before
    undone = run_zkui("undo", server.address, "--yes")
    assert (undone.returncode, contents()) == (0, before), undone.stderr


def test_a_program_can_wait_for_each_answer(server, other, root):
    with conversation(server.address) as (say, hear):
        for value in "one", "two", "three":
            other.set(root, value.encode())
            say(f"get {root}")
            assert hear() == value


def test_reading_ahead_never_gives_a_stale_answer(server, root):
    lines, expected = [], []
    for number in range(60):
        lines += [f"set {root} {number}", *[f"get {root}"] * (number % 5)]
        expected += [str(number)] * (number % 5)
    assert run_lines(server.address, *lines).stdout.split() == expected
