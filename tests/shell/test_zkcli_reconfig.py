"""config and reconfig, on an ensemble of one."""

import json

import pytest

from tests.support.servers import Server
from tests.support.shells import events_in, run_lines
from tests.support.zkcli import SUPERUSER, SUPERUSER_OPTION, through_both
from zkui.demo.ports import Port
from zkui.ensemble.membership import members_in
from zkui.errors import InputError

LOGIN = f"addauth digest {SUPERUSER}"


@pytest.fixture(scope="module")
def ensemble(classpath_39):
    """The server, its own line, and that of an observer which never starts."""
    ports = [Port("127.0.0.1") for _ in range(5)]
    a, b, c, d, e = (port.number for port in ports)
    own = f"127.0.0.1:{a}:{b}:participant"
    settings = {"server.1": own, "standaloneEnabled": "false", "reconfigEnabled": "true"}
    settings |= {"initLimit": 50, "syncLimit": 50}
    with Server(settings, [SUPERUSER_OPTION], classpath=classpath_39, files={"myid": "1"}) as one:
        yield one, f"server.1={own};{one.address}", f"server.2=127.0.0.1:{c}:{d}:observer;{e}"
    for port in ports:
        port.release()


def members(target):
    return [m["id"] for m in json.loads(run_lines(target, "config --json").stdout)["members"]]


def test_config_is_zkclis_under_a_chroot_too(ensemble, classpath_39):
    server = ensemble[0]
    script = f"config\nconfig -c -s\n{LOGIN}\nreconfig -v ff -remove 2"
    zkcli, zkui = through_both(server, classpath_39, script, "/app")
    assert zkui.out == zkcli.out
    assert zkui.out[0].startswith("server.1=")
    assert zkui.errors == [f"{line}/zookeeper/config" for line in zkcli.errors]


def test_members_join_and_leave(ensemble, tmp_path):
    server, own, observer = ensemble
    added = run_lines(server.address, LOGIN, "config -w", f"reconfig -add {observer}")
    assert "Committed new configuration:\nserver.1=" in added.stdout
    assert "NodeDataChanged /zookeeper/config" in events_in(added.stdout)
    assert members(server.address) == [1, 2]
    file = tmp_path / "members.cfg"
    file.write_bytes(f"\ufeff# one is left\r\n\r\n{own}\r\nversion=1\r\n".encode())
    assert run_lines(server.address, LOGIN, f"reconfig -file {file}").returncode == 0
    assert members(server.address) == [1]


@pytest.mark.parametrize(("setting", "cause"), [("protected", "--yes"), ("read_only", "read-only")])
def test_guarded_profiles(ensemble, config_file, setting, cause):
    server, _, observer = ensemble
    config_file.write_text(f"profiles:\n  prod: {{hosts: '{server.address}', {setting}: true}}\n")
    assert cause in run_lines("prod", LOGIN, f"reconfig -add {observer}").stderr
    assert members("prod") == [1]
    lines = LOGIN, f"reconfig -add {observer}", "reconfig -remove 2"
    agreed = run_lines("prod", *lines, options=["--yes"])
    assert agreed.stdout.count("Committed") == (2 if setting == "protected" else 0)


@pytest.mark.parametrize(
    "text", ["", "tickTime=2000", "server.1='a:1:2'", "server.1=a:1:2\nserver.1=b:1:2"]
)
def test_a_file_that_is_not_a_membership(tmp_path, text):
    (file := tmp_path / "members.cfg").write_text(text)
    with pytest.raises(InputError, match=r"members\.cfg"):
        members_in(file)
