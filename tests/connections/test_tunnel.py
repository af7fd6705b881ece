import json
import os
import signal
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pexpect
import psutil
import pytest

from tests.support.bastion import PASSPHRASE, Bastion, children_of
from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.commands import ZKUI, run_zkui
from tests.support.prompt import CTRL_C, Prompt
from tests.support.releases import since
from tests.support.terminal import spawn
from tests.support.waiting import PATIENCE, eventually
from zkui.connections import dial, requests
from zkui.connections.capabilities import Capability
from zkui.connections.errors import ConnectError, Stage
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Credentials, Endpoint, Profile, Ssh, Tls
from zkui.connections.profile_check import CheckStatus, check_hosts
from zkui.connections.session import State
from zkui.connections.tunnels import tunnel
from zkui.demo.ports import Port
from zkui.ensemble.admin_queries import AdminQueries
from zkui.ensemble.health import Monitor
from zkui.ensemble.member_addresses import members_of
from zkui.znodes.acl import OPEN

VIA = Ssh("bastion")


@pytest.fixture(scope="module")
def shared_bastion():
    with Bastion() as bastion:
        yield bastion


@pytest.fixture(autouse=True)
def bastion(shared_bastion, monkeypatch):
    monkeypatch.setenv("PATH", f"{shared_bastion.folder / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setattr(tunnel, "_terminal_is_free", lambda: False)
    (shared_bastion.folder / "learnt").unlink(missing_ok=True)
    yield shared_bastion
    tunnel.close_all()


@pytest.fixture
def direct_dials(monkeypatch):
    """Every name that this process looks up, and every TCP connection that it opens."""
    seen = []
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def looking_up(*arguments, **options):
        seen.append(arguments)
        return look_up(*arguments, **options)

    def connecting(self, address):
        if self.family != socket.AF_UNIX:
            seen.append(address)
        connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", looking_up)
    monkeypatch.setattr(socket.socket, "connect", connecting)
    return seen


@pytest.fixture
def save(config_file, server):
    return lambda ssh: config_file.write_text(
        f"profiles:\n  far:\n    hosts: {server.endpoint}\n    ssh: {ssh}\n"
    )


def failure(endpoint, **settings):
    with pytest.raises(ConnectError) as raised:
        client_of(endpoint, **{"ssh": VIA, **settings}).connect()
    return raised.value.stage, str(raised.value)


def test_sessions_twins_and_status_share_one_login(ensemble, bastion, direct_dials):
    before = bastion.logins
    # Before 3.5, no server names the others.
    hosts = ensemble.profile.hosts[: 1 if since("3.5") else None]
    with client_of(*hosts, ssh=VIA) as client, client.twin() as twin:
        assert "zookeeper" in twin.children("/")
        assert len(members_of(client.profile, client)) == 4
        health = Monitor(client.profile, Credentials()).read(deadline=PATIENCE)
    assert [member.problem for member in health.members] == [None] * 4
    assert health.verdict.quorum
    assert (direct_dials, bastion.logins) == ([], before + 1)


def test_large_values_pass_through_a_jump_host(server, root, other):
    data = os.urandom(1_000_000)
    with client_of(server.endpoint, ssh=Ssh("inner")) as client:
        client.call(requests.create(f"{root}/large", data, OPEN))
        results = client.send([requests.get(f"{root}/large")] * 5)()
    assert [found for found, _ in results] == [data] * 5
    assert other.get(f"{root}/large")[0] == data


def test_the_admin_server_is_asked_through_it(direct_dials, monkeypatch):
    class Admin(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"command": "mntr"}')

    refusal = "mntr is not executed because it is not in the whitelist"
    monkeypatch.setattr("zkui.ensemble.admin_queries.four_letter", lambda *_, via: refusal)
    with HTTPServer(("127.0.0.1", 0), Admin) as admin:
        threading.Thread(target=admin.handle_request, daemon=True).start()
        profile = Profile("far", (Endpoint("127.0.0.1", 1),), ssh=VIA, admin_port=admin.server_port)
        reply = AdminQueries(profile, Credentials()).ask(profile.hosts[0], "mntr", PATIENCE)
    assert (reply, direct_dials) == ({"command": "mntr"}, [])


def test_tls_checks_the_members_own_name(tls_server, certificates, direct_dials):
    secure, tls = tls_server.secure_endpoint, Tls(certificates.ca)
    with client_of(secure, ssh=VIA, tls=tls) as client:
        assert client.exists("/")
    # Another spelling of the same address, which the certificate does not list.
    assert "not for the name 127.1" in failure(secure._replace(host="127.1"), tls=tls)[1]
    assert "this port expects TLS" in failure(secure, connect_timeout=PATIENCE)[1]
    assert direct_dials == []


def open_files():
    return psutil.Process().num_fds()


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_connections_leave_nothing_open(server):
    four_letter(server.endpoint, "ruok", timeout=PATIENCE, via=VIA)
    before = open_files()
    with ThreadPoolExecutor(20) as pool:
        asked = [
            pool.submit(four_letter, server.endpoint, "ruok", None, PATIENCE, via=VIA)
            for _ in range(60)
        ]
    assert {reply.result() for reply in asked} == {"imok"}
    with pytest.raises(ConnectError, match="refused"):
        four_letter(Endpoint("127.0.0.1", (port := Port()).number), "ruok", None, PATIENCE, via=VIA)
    port.release()
    eventually(lambda: open_files() <= before)


def test_a_member_that_is_down_is_not_the_tunnels_fault():
    stage, message = failure(Endpoint("127.0.0.1", (port := Port()).number))
    port.release()
    assert stage is Stage.TCP
    assert "bastion cannot reach it (Connection refused)" in message


@pytest.mark.needs(Capability.RESUME_SESSION)
def test_a_dropped_tunnel_comes_back_with_the_session(server, bastion):
    with client_of(server.endpoint, ssh=VIA) as client:
        session = client.session_id
        bastion.stop()
        try:
            eventually(lambda: "Connection refused" in str(client.session.failure))
            assert client.session.failure.stage is Stage.TUNNEL
        finally:
            bastion.start()
        eventually(lambda: client.state is State.CONNECTED)
        assert client.exists("/")
        assert client.session_id == session


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_giving_up_on_one_connection_spares_the_others(server, bastion):
    with client_of(server.endpoint, ssh=VIA) as client:
        before, carriers = bastion.logins, bastion.carriers
        for pid in carriers:
            os.kill(pid, signal.SIGSTOP)
        try:
            with pytest.raises(ConnectError, match=r"no answer in 0\.2 s through bastion"):
                four_letter(server.endpoint, "ruok", timeout=0.2, via=VIA)
        finally:
            for pid in carriers:
                os.kill(pid, signal.SIGCONT)
        assert four_letter(server.endpoint, "ruok", timeout=PATIENCE, via=VIA) == "imok"
        assert (client.events, bastion.logins) == ([State.CONNECTED], before)


async def test_the_header_shows_it(server):
    with client_of(server.endpoint, ssh=VIA) as client:
        async with browsing(client) as ui:
            await ui.shows("via bastion")


def test_a_bastion_that_forbids_forwarding_says_so(server, bastion):
    bastion.stop()
    bastion.start("AllowTcpForwarding=no")
    try:
        stage, message = failure(server.endpoint)
    finally:
        bastion.stop()
        bastion.start()
    assert stage is Stage.TUNNEL
    assert "does not allow forwarding" in message


@pytest.mark.parametrize(
    ("ssh", "reason"),
    [
        (Ssh("denied"), "Permission denied"),
        (Ssh("locked"), "ssh-add"),
        (Ssh("stranger"), "Host key verification failed"),
        (Ssh("bastion", key=Path("no-such-key")), "no-such-key does not exist"),
    ],
)
def test_a_failed_login_gives_its_reason_and_dials_nothing(server, direct_dials, ssh, reason):
    stage, message = failure(server.endpoint, ssh=ssh)
    assert stage is Stage.TUNNEL
    assert reason in message
    with pytest.raises(ConnectError, match=reason):
        dial.dial(server.endpoint, None, 1, ssh)
    assert direct_dials == []


def test_the_checkup_has_a_stage_for_it(profile, direct_dials):
    ((_, findings),) = check_hosts(profile._replace(ssh=VIA), Credentials())
    assert findings[0] == (Stage.TUNNEL, CheckStatus.OK, "bastion")
    assert [finding.stage for finding in findings] == list(Stage)
    ((_, findings),) = check_hosts(profile._replace(ssh=Ssh("denied")), Credentials())
    assert [finding[:2] for finding in findings] == [(Stage.TUNNEL, CheckStatus.FAILED)]
    assert direct_dials == []


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_commands_work_and_a_script_keeps_its_stdin(save, bastion, root):
    key = bastion.folder / "key"
    save(f"{{host: 127.0.0.1, user: {bastion.user}, port: {bastion.port}, key: {key}}}")
    done = run_zkui("shell", "far", input=f"create {root}/a first\nget {root}/a\n")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "first"), done.stderr
    status = run_zkui("status", "far", "--json")
    assert json.loads(status.stdout)["members"][0]["role"] == "standalone"
    save("denied")
    status = run_zkui("status", "far")
    assert (status.returncode, status.stdout) == (2, "")
    assert "SSH to denied failed" in status.stderr


def test_undo_does_not_cross_bastions(save, server, root):
    save("bastion")
    assert run_zkui("shell", "far", "create", f"{root}/only-here").returncode == 0
    assert "only-here" in run_zkui("undo", "far", "--list").stdout
    assert "only-here" not in run_zkui("undo", server.endpoint, "--list").stdout
    save("inner")
    assert "only-here" not in run_zkui("undo", "far", "--list").stdout


@pytest.mark.parametrize(
    ("host", "question", "answer"),
    [("stranger", "continue connecting", "yes"), ("locked", "passphrase", PASSPHRASE)],
)
def test_ssh_asks_on_the_terminal_while_stdin_is_a_script(save, host, question, answer):
    save(host)
    script = 'echo "stat /" | "$@" shell far'
    with spawn(program=["sh", "-c", script, "sh", *ZKUI]) as child:
        child.expect(question)
        child.sendline(answer)
        child.expect("cZxid")
        child.expect(pexpect.EOF)
    assert child.exitstatus == 0


def test_ctrl_c_at_its_question_gives_the_terminal_back(save):
    save("locked")
    script = 'trap : INT; "$@" shell far ls /; echo "status $?"; read line'
    with spawn(program=["sh", "-c", script, "sh", *ZKUI]) as child:
        child.expect("passphrase")
        child.send(CTRL_C)
        child.expect("status 130")
        assert child.getecho()


def test_ssh_never_asks_over_the_browser(save):
    save("stranger")
    with spawn("connect") as child:
        child.expect("via stranger")
        child.send("\r")
        assert child.expect(["verification", "authenticity"]) == 0


def test_ctrl_c_in_a_command_spares_the_tunnel(save, bastion, root):
    save("inner")
    prompt = Prompt("far").ready()
    with prompt.child:
        before = bastion.logins
        prompt.type(f"watch {root}\r")
        prompt.sees("Watching")
        prompt.type(CTRL_C)
        prompt.ready().run("stat /")
        prompt.sees("cZxid")
        assert bastion.logins == before


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_temporary_folder_too_deep_for_a_socket(save, tmp_path):
    save("bastion")
    (deep := tmp_path / ("x" * 110)).mkdir()
    result = run_zkui("shell", "far", "stat", "/", env={"TMPDIR": str(deep)})
    assert "cZxid" in result.stdout, result.stderr


@pytest.fixture
def temporary():
    """Short enough for a socket, which pytest's own need not be."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


def test_nothing_outlives_a_killed_zkui(save, temporary):
    save("inner")
    with subprocess.Popen(
        [*ZKUI, "shell", "far"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env={**os.environ, "TMPDIR": str(temporary)},
        start_new_session=True,
    ) as zkui:
        zkui.stdin.write(b"stat /\n")
        assert b"cZxid" in zkui.stdout.readline()
        (folder,) = temporary.iterdir()
        assert folder.stat().st_mode & 0o077 == 0
        started = children_of(zkui.pid)
        started += [jump for child in started for jump in children_of(child)]
        assert len(started) == 3
        zkui.kill()
    eventually(lambda: not any(map(is_running, started)) and not folder.exists())
