"""Hosts, chroots and logins, and the cause that each failure names."""

import http.server
import socket
import threading

import pytest
from kazoo.security import make_digest_acl

from tests.support.clients import client_of, logins_of
from tests.support.relay import Relay
from tests.support.releases import since
from tests.support.servers import Server
from tests.support.waiting import eventually
from zkui.connections import errors, requests, wire
from zkui.connections.capabilities import Capability
from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Endpoint
from zkui.connections.requests import Mode
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.demo.ports import Port
from zkui.errors import ZkuiError
from zkui.znodes import acl
from zkui.znodes.acl import OPEN


@pytest.fixture
def closed():
    port = Port()
    yield Endpoint("127.0.0.1", port.number)
    port.release()


@pytest.fixture
def secret(other, root):
    return other.create(f"{root}/secret", b"42", [make_digest_acl("ops", "pä:ss", all=True)])


def failure(client):
    with pytest.raises(ConnectError) as raised:
        client.connect()
    assert client.state is State.CLOSED
    return raised.value


def test_a_closed_port_is_named_without_waiting_for_a_timeout(closed):
    error = failure(client_of(closed, connect_timeout=3600))
    assert error.stage is Stage.TCP
    assert f"{closed}: connection refused" in str(error)


def test_an_unknown_name_is_named():
    # An empty label fails before any name server is asked.
    error = failure(client_of(Endpoint("zk..invalid")))
    assert error.stage is Stage.LOOKUP
    assert "zk..invalid" in str(error)


def test_a_silent_port_times_out_and_each_host_gets_its_own_reason(closed):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        silent = Endpoint(*listener.getsockname())
        error = failure(client_of(silent, closed, connect_timeout=0.5))
    assert f"{silent}: connected, but got no session in 0.5 s" in str(error)
    assert f"{closed}: connection refused" in str(error)


def test_another_kind_of_server_is_no_zookeeper():
    class Banner(http.server.BaseHTTPRequestHandler):
        def handle(self):
            self.wfile.write(b"\xff\xfd\x18 welcome\r\n")

    with http.server.HTTPServer(("127.0.0.1", 0), Banner) as stranger:
        threading.Thread(target=stranger.serve_forever, args=[0.01], daemon=True).start()
        error = failure(client_of(Endpoint(*stranger.server_address)))
        stranger.shutdown()
    assert "not be ZooKeeper" in str(error)


def test_one_live_host_is_enough(server, closed):
    for _ in range(6):  # Hosts are tried in random order.
        with client_of(closed, server.endpoint, closed) as client:
            assert client.endpoint == server.endpoint


def test_a_host_that_is_too_slow_for_the_first_round_gets_more_time(server, closed, monkeypatch):
    monkeypatch.setattr(wire, "QUICK_CONNECT", 0.1)
    with Relay(server.endpoint, latency=0.5) as slow, client_of(closed, slow.endpoint) as client:
        assert client.endpoint == slow.endpoint


def test_a_silent_host_gives_way_long_before_the_timeout(server, monkeypatch):
    monkeypatch.setattr(wire, "QUICK_CONNECT", 0.1)
    monkeypatch.setattr(wire.random, "sample", lambda hosts, _: hosts)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        silent = Endpoint(*listener.getsockname())
        with client_of(silent, server.endpoint, connect_timeout=3600) as client:
            assert client.endpoint == server.endpoint


@pytest.mark.needs(Capability.RESUME_SESSION)
def test_moves_to_another_host_with_the_same_session(server, root):
    with (
        Relay(server.endpoint) as one,
        Relay(server.endpoint) as two,
        client_of(one.endpoint, two.endpoint) as client,
    ):
        session = client.session_id
        used, spare = (one, two) if client.endpoint == one.endpoint else (two, one)
        used.cut(stay_down=True)
        assert client.exists(root)
        assert (client.endpoint, client.session_id) == (spare.endpoint, session)


def test_ipv6():
    try:
        Port("::1").release()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with Server(host="::1") as server, client_of(server.endpoint) as client:
        assert client.children("/") == ["zookeeper"]


def test_a_chroot_prefixes_requests_and_is_stripped_from_events(server, other, root):
    other.create(f"{root}/app")
    other.create(f"{root}/apple")
    with client_of(server.endpoint, chroot=f"{root}/app") as client:
        assert client.children("/", watch=True) == []
        if persistent := since("3.6"):
            client.watch("/", recursive=True)
        else:
            client.send([requests.stat(path, watch=True) for path in ("/apple", "/0000000001")])()
        other.set(f"{root}/apple", b"outside")
        client.call(requests.multi([requests.create("/apple", b"inside", OPEN)]))
        assert client.call(requests.create("/", b"", OPEN, Mode.SEQUENTIAL)) == "0000000001"
        eventually(
            lambda: WatchEvent(EventKind.CREATED, "/0000000001", persistent) in client.events
        )
        assert {event.path for event in client.events[1:]} == {"/", "/apple", "/0000000001"}
        with pytest.raises(errors.NoNode, match=r"^/missing does not"):
            client.get("/missing")
    assert other.get(f"{root}/app/apple")[0] == b"inside"
    assert other.get(f"{root}/apple")[0] == b"outside"


def test_a_missing_chroot_is_an_error(server, root):
    error = failure(client_of(server.endpoint, chroot=f"{root}/kafka"))
    assert error.stage is Stage.CHROOT
    assert f"{root}/kafka does not exist" in str(error)


def test_an_unreadable_chroot_still_leads_to_its_children(server_39):
    with client_of(server_39.endpoint) as client:
        client.call(requests.create("/locked", b"", acl.parse("world:anyone:c")))
        client.call(requests.create("/locked/open", b"hello", OPEN))
    with client_of(server_39.endpoint, chroot="/locked") as client:
        assert client.get("/open")[0] == b"hello"


@pytest.mark.zookeeper("Keeper takes no colon in a password.")
def test_the_login_holds_from_the_first_call(server, secret):
    with client_of(server.endpoint, login="ops:pä:ss") as client:
        assert client.get(secret)[0] == b"42"


def test_a_wrong_password_is_suspected_on_a_protected_node(server, secret):
    with client_of(server.endpoint, login="ops:hunter2") as client:
        with pytest.raises(errors.NoAuth, match=r"ops.*password is wrong") as raised:
            client.get(secret)
        assert "hunter2" not in str(raised.value)


def test_a_missing_login_is_named_on_a_protected_node(client, secret):
    with pytest.raises(errors.NoAuth, match="no digest login"):
        client.get(secret)


def test_a_credential_with_no_colon_never_becomes_a_user_name(client):
    with pytest.raises(errors.Refused, match="user:password"):
        client.add_auth("digest", "hunter2")
    with pytest.raises(errors.InvalidAcl):  # The server knows of no login to fill in.
        logins_of(client, "digest")


def test_a_password_that_is_not_text_is_refused_and_not_shown(server):
    with pytest.raises(ZkuiError, match="UTF-8") as raised:
        client_of(server.endpoint, login="ops:hunter2\udc80").connect()
    assert "hunter2" not in str(raised.value)


def test_a_refused_login_is_forgotten_and_costs_no_write(client, root):
    for _ in range(10):
        with pytest.raises(errors.AuthFailed):
            client.add_auth("no-such-scheme", "ops:hunter2")
        client.call(requests.set_data(root, b"", -1))
    assert client.exists(root).version == 10


@pytest.mark.zookeeper("Keeper takes no colon in a password.")
def test_passwords_and_paths_are_not_logged(server, secret, caplog):
    caplog.set_level(1)
    with client_of(server.endpoint, login="ops:pä:ss") as client:
        caplog.clear()
        client.session.reconnect()
        assert client.get(secret)[0] == b"42"
    assert "pä:ss" not in caplog.text
    assert "secret" not in caplog.text
