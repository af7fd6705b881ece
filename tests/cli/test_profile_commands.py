import socket

import pytest

from tests.support.commands import run_zkui
from tests.support.terminal import spawn


def test_add_list_show_remove(tmp_path):
    options = ["--user", "ops", "--password-env", "PW", "--ca", "ca.pem", "--protected"]
    (tmp_path / "here").mkdir()
    added = run_zkui("profile", "add", "prod", "a:1, b/kafka", *options, cwd=tmp_path / "here")
    assert (added.returncode, added.stdout) == (0, "")
    listed = run_zkui("profile", "list").stdout
    assert listed == "prod  a:1,b:2181/kafka  TLS, user ops, protected\n"
    assert f"ca: {tmp_path}/here/ca.pem" in run_zkui("profile", "show", "prod").stdout
    assert run_zkui("profile", "remove", "prod").returncode == 0
    assert run_zkui("profile", "list").stdout == ""


def test_show_masks_passwords(config_file):
    config_file.write_text(
        "profiles:\n  p:\n    hosts: a\n    digest: {user: u, password: hunter2}\n"
        "    tls: {cert: c, key_password: hunter2}\n"
    )
    shown = run_zkui("profile", "show", "p").stdout
    assert shown.count("********") == 2
    assert "hunter2" not in shown


def test_list_shows_the_good_profiles_and_fails_on_the_broken(config_file):
    config_file.write_text("profiles:\n  bad: {hosts: a, tsl: true}\n  good: {hosts: b}\n")
    result = run_zkui("profile", "list")
    assert (result.returncode, result.stdout) == (1, "good  b:2181\n")
    assert "line 2" in result.stderr


def test_each_host_is_tested(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hosts = f"127.0.0.1:{closed.getsockname()[1]},{server.address}"
        result = run_zkui("profile", "test", hosts)
    dead, alive = result.stdout.split(f"{server.address}\n")
    assert "TCP          FAILED" in dead
    assert "session      ok" in alive
    assert (result.returncode, result.stderr) == (1, "zkui: 1 of 2 hosts failed.\n")


def test_a_password_is_asked_for_on_the_terminal_only(server):
    run_zkui("profile", "add", "p", server.address, "--user", "ops")
    piped = run_zkui("profile", "test", "p", input="hunter2\n")
    assert piped.returncode == 1
    assert "no terminal" in piped.stderr

    with spawn("profile", "test", "p") as child:
        child.expect("Password for ops on p: ")
        child.sendline("hunter2")
        output = child.read()
    assert b"unverified" in output
    assert b"hunter2" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["connect"], "needs a terminal"),
        (["connect", "prod"], "no profile 'prod'"),
        (["profile", "add", "p", "a", "--password-env", "X"], "needs --user"),
        (["profile", "add", "p", "a", "--key", "k"], "needs 'cert'"),
    ],
)
def test_refusals(config_file, arguments, message):
    result = run_zkui(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert not config_file.exists()
