"""Nothing hangs, and the client comes back by itself."""

import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from kazoo.security import make_digest_acl

from tests.support.clients import client_of, impatient, logins_of
from tests.support.relay import Relay
from tests.support.releases import since
from tests.support.servers import Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections import errors, requests
from zkui.connections.capabilities import Capability
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Endpoint
from zkui.connections.requests import Mode
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.demo.ports import Port
from zkui.znodes.acl import OPEN
from zkui.znodes.stat import hex_id

OPS_ONLY = [make_digest_acl("ops", "pw", all=True)]
AS_OPS = {"auth_data": [("digest", "ops:pw")]}


@pytest.mark.needs(Capability.RESUME_SESSION)
def test_a_silent_server_misses_the_deadline_and_the_session_survives(relay, root):
    with client_of(relay.endpoint) as client:
        client.call(requests.create(f"{root}/mine", b"", OPEN, Mode.EPHEMERAL))
        relay.stall()
        with impatient(client, 2), pytest.raises(errors.ConnectionLost, match="answer in 2 s"):
            client.get(root)
        eventually(lambda: client.state is State.RECONNECTING)
        relay.resume()
        eventually(lambda: client.state is State.CONNECTED)
        assert client.exists(f"{root}/mine").ephemeral_owner == client.session_id


def test_a_trickle_of_requests_does_not_hide_a_dead_link(relay, root):
    with client_of(relay.endpoint, timeout=0.5) as client, ThreadPoolExecutor() as pool:
        relay.stall()
        first = pool.submit(client.call, requests.set_data(root, b"", -1))

        def first_gave_up():
            pool.submit(client.send, [requests.get(root)])
            return first.done()

        eventually(first_gave_up)
        assert isinstance(first.exception(), errors.OutcomeUnknown)
        relay.cut()
        relay.resume()


def test_a_frozen_server_cannot_block_a_large_write_or_closing(monkeypatch):
    with Server() as server, client_of(server.endpoint, timeout=0.5) as client:
        monkeypatch.setattr(client.session.limit, "_probe", lambda size: True)
        server.pause()
        with pytest.raises(errors.OutcomeUnknown):
            client.send([requests.set_data("/", bytes(1_000_000), -1)] * 40)()
    assert client.state is State.CLOSED


def test_an_idle_client_notices_a_dead_link(relay):
    with client_of(relay.endpoint, session_timeout=1) as client:
        relay.stall()
        eventually(lambda: client.state is State.RECONNECTING)


def test_calls_while_disconnected_never_pile_up(relay, root):
    with client_of(relay.endpoint, timeout=0.001) as client:
        relay.cut(stay_down=True)
        eventually(lambda: client.session.failure)
        for _ in range(400):
            with pytest.raises(errors.ConnectionLost, match="Cannot connect"):
                client.send([requests.get(root)])


def test_replies_reach_their_own_callers_even_around_logins(server, other, root):
    nodes = [other.create(f"{root}/{number}", b"%d" % number) for number in range(8)]

    def read_often(path):
        return {data for _ in range(20) for data, _ in client.send([requests.get(path)] * 20)()}

    with client_of(server.endpoint) as client, ThreadPoolExecutor(8) as pool:
        results = pool.map(read_often, nodes)
        for number in range(20):
            client.add_auth("digest", f"user{number}:pw")
        assert list(results) == [{b"%d" % number} for number in range(8)]
        assert client.events == [State.CONNECTED]


def test_closing_ends_its_threads(server):
    before = set(threading.enumerate())
    with client_of(server.endpoint) as client:
        if since("3.6"):
            client.watch("/zookeeper", recursive=False)
    eventually(lambda: set(threading.enumerate()) <= before)


@pytest.mark.since("3.6")
def test_closing_for_good_means_no_new_session_for_a_watch(server):
    with client_of(server.endpoint) as client:
        client.call(requests.count_descendants("/zookeeper"))
    with pytest.raises(errors.ConnectionLost, match="closed"):
        client.watch("/zookeeper", recursive=False)


@pytest.mark.parametrize("mishap", ["cut", "expiry", "restart", "wiped restart"])
@pytest.mark.needs(Capability.RESUME_SESSION)
def test_comes_back_with_its_logins_and_watches(mishap):
    def build(kazoo):
        for path in "/data", "/parent", "/pinned":
            kazoo.create(path, acl=OPS_ONLY)

    timeout = 2 if mishap == "expiry" else 60
    with (
        Server() as server,
        Relay(server.endpoint) as relay,
        client_of(relay.endpoint, login="first:pw", session_timeout=timeout) as client,
    ):
        with witness(server, **AS_OPS) as kazoo:
            build(kazoo)
            for _ in range(30):  # Puts the client's zxid well ahead of a wiped server's.
                kazoo.set("/data", b"")
        client.add_auth("digest", "ops:pw")
        client.get("/data", watch=True)
        client.children("/parent", watch=True)
        client.exists("/missing", watch=True)
        if since("3.6"):
            client.watch("/pinned", recursive=True)
        else:
            client.get("/pinned", watch=True)
        session = client.session_id

        relay.cut(stay_down=True)
        eventually(lambda: client.state is State.RECONNECTING and client.watch_count == 0)
        if mishap == "expiry":
            eventually(
                lambda: (
                    hex_id(session) not in four_letter(server.endpoint, "dump", None, 30, via=None)
                )
            )
        elif mishap != "cut":
            server.restart(wipe=mishap == "wiped restart")

        with witness(server, **AS_OPS) as kazoo:
            if mishap == "wiped restart":
                build(kazoo)
            relay.resume()
            eventually(lambda: client.watch_count == 4)
            eventually(
                lambda: "/pinned" in four_letter(server.endpoint, "wchp", None, 30, via=None)
            )
            assert client.get("/data")[0] == b""
            assert (client.session_id == session) == (mishap in ("cut", "restart"))
            kazoo.set("/data", b"new")
            for path in "/parent/child", "/missing", "/pinned/below":
                kazoo.create(path, acl=OPS_ONLY)

        expected = {
            WatchEvent(EventKind.CHANGED, "/data"),
            WatchEvent(EventKind.CHILDREN, "/parent"),
            WatchEvent(EventKind.CREATED, "/missing"),
        }
        if since("3.6"):
            expected.add(WatchEvent(EventKind.CREATED, "/pinned/below", True))
        eventually(lambda: expected <= set(client.events))
        assert {"first", "ops"} <= set(logins_of(client, "digest"))


def test_stays_with_a_server_that_has_lost_its_quorum_only_if_asked():
    ports = [Port() for _ in range(5)]
    quorum = [f"127.0.0.1:{ports[n].number}:{ports[n + 1].number}" for n in (0, 2)]
    settings = {"server.1": quorum[0], "server.2": quorum[1], "initLimit": 5, "syncLimit": 5}
    settings["localSessionsEnabled"] = "true"  # No other kind can be opened without a quorum.
    closed = Endpoint("127.0.0.1", ports[4].number)
    with Server(settings, ["-Dreadonlymode.enabled=true"], files={"myid": "1"}) as lonely:
        with pytest.raises(errors.ConnectError, match="lost its quorum"):
            client_of(lonely.endpoint, accept_read_only_server=False).connect()
        options = {"accept_read_only_server": True, "session_timeout": 3}
        with client_of(lonely.endpoint, closed, **options) as client:
            # Heartbeats are when kazoo would go looking at the other hosts.
            eventually(
                lambda: "lop=PING" in four_letter(lonely.endpoint, "cons", None, 30, via=None)
            )
            with pytest.raises(errors.ReadOnly, match="lost its quorum"):
                client.call(requests.create("/a", b"", OPEN))
            assert client.children("/") == ["zookeeper"]
    for port in ports:
        port.release()


@pytest.mark.parametrize(
    "frame",
    [
        struct.pack("!i", 0),
        struct.pack("!i", -4),
        struct.pack("!iiqi", 16, -1, 0, 0),
        struct.pack("!iiqiiii1s", 29, -1, 0, 0, 3, 3, 1, b"\xff"),
    ],
    ids=["empty", "negative length", "event cut short", "event not UTF-8"],
)
@pytest.mark.needs(Capability.RESUME_SESSION)
def test_a_garbled_frame_costs_the_connection_and_not_the_session(server, root, frame):
    garbage = [frame]

    def tap(request):
        return lambda: garbage and request.link.near.sendall(garbage.pop())

    with Relay(server.endpoint, tap=tap) as relay, client_of(relay.endpoint) as client:
        session = client.session_id
        assert client.exists(root)
        assert (relay.connections, client.session_id) == (2, session)
