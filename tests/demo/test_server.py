import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.servers import Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections.four_letter import four_letter
from zkui.demo import installation
from zkui.demo.installation import NotInstalled
from zkui.demo.ports import Port
from zkui.demo.server import StartError
from zkui.errors import ZkuiError

pytestmark = pytest.mark.zookeeper("The demo runs only ZooKeeper.")

LAUNCH_AND_WAIT = """
import time
from tests.support.servers import Server
with Server() as server:
    server.restart()
    server.pause()
    print("ready", flush=True)
    time.sleep(600)
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder of this test's servers, here and in child processes."""
    folder = tmp_path / "scratch with spaces"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_leaves_nothing_behind(scratch):
    before = set(psutil.Process().children())
    with Server() as server:
        assert server.folder.parent == scratch
    assert set(psutil.Process().children()) <= before
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_leaves_nothing_behind_when_its_process_group_is_signalled(scratch, name):
    command = [sys.executable, "-c", LAUNCH_AND_WAIT]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, start_new_session=True
    ) as owner:
        try:
            assert owner.stdout.readline() == b"ready\n"
            children = psutil.Process(owner.pid).children(recursive=True)
            assert "java" in [child.name() for child in children]
            assert list(scratch.iterdir())
        finally:
            os.killpg(owner.pid, signal.Signals[name])
    eventually(lambda: all(map(has_ended, children)))
    assert not list(scratch.iterdir())


def test_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    listening = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    assert [(ip.removeprefix("::ffff:"), port) for ip, port in listening] == [server.endpoint]


def test_restart_keeps_the_port_and_the_data_unless_wiped():
    with Server() as server:
        port = server.port
        with witness(server) as kazoo:
            kazoo.create("/kept")
        server.restart()
        with witness(server) as kazoo:
            assert kazoo.exists("/kept")
        server.restart(wipe=True)
        with witness(server) as kazoo:
            assert not kazoo.exists("/kept")
        assert server.port == port


def test_a_paused_server_is_silent_until_resumed():
    with Server() as server:
        server.pause()
        eventually(lambda: psutil.Process(server.pid).status() == psutil.STATUS_STOPPED)
        with pytest.raises(ZkuiError):
            four_letter(server.endpoint, "ruok", timeout=0.2, via=None)
        server.resume()
        assert four_letter(server.endpoint, "ruok", timeout=30, via=None) == "imok"


def test_a_port_won_by_another_server_is_given_up(server, monkeypatch):
    taken = [server.port]

    def unlucky_port(host):
        port = Port(host)
        if taken:
            port.number = taken.pop()
        return port

    monkeypatch.setattr("zkui.demo.server.Port", unlucky_port)
    with Server() as second:
        assert not taken
        assert second.port != server.port
        assert second.folder.name in four_letter(second.endpoint, "conf", timeout=30, via=None)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can set a port aside")
def test_a_stopped_server_refuses_connections_and_keeps_its_port():
    with Server() as server, socket.socket() as rival:
        server.stop()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(server.endpoint)
        with pytest.raises(OSError, match="in use"):
            rival.bind(server.endpoint)


def test_grants_short_and_long_sessions(server):
    with witness(server, timeout=1), witness(server, timeout=60):
        connections = four_letter(server.endpoint, "cons", timeout=30, via=None)
    assert "to=1000," in connections
    assert "to=60000," in connections


def test_a_failed_start_says_why_and_leaves_nothing(scratch):
    with pytest.raises(StartError, match="QuorumPeerMain"), Server(classpath="missing.jar"):
        pass
    assert not list(scratch.iterdir())


def test_zookeeper_is_sought_in_the_environment_then_debian_then_homebrew(tmp_path, monkeypatch):
    monkeypatch.delenv("ZKUI_ZOOKEEPER_CLASSPATH", raising=False)
    monkeypatch.setattr(installation, "DEBIAN_JARS", tmp_path)
    monkeypatch.setattr(installation, "HOMEBREW_PREFIXES", [tmp_path])
    with pytest.raises(NotInstalled, match=r"apt-get install zookeeper.*brew install zookeeper"):
        Server()

    brewed = tmp_path / "opt/zookeeper/libexec/zookeeper-3.9.3.jar"
    brewed.parent.mkdir(parents=True)
    brewed.touch()
    assert installation.find_classpath() == str(brewed)

    (tmp_path / "zookeeper.jar").touch()
    assert installation.find_classpath().startswith(f"{tmp_path}/zookeeper.jar:")

    monkeypatch.setenv("ZKUI_ZOOKEEPER_CLASSPATH", "lib/*")
    assert installation.find_classpath() == "lib/*"


@pytest.mark.parametrize(("fixture", "version"), [("server_34", "3.4."), ("server_39", "3.9.")])
def test_runs_other_versions(request, fixture, version):
    endpoint = request.getfixturevalue(fixture).endpoint
    assert f"version: {version}" in four_letter(endpoint, "srvr", timeout=30, via=None)
