"""Sessions, server watches and quotas, on real servers."""

import json
import subprocess
import sys
import uuid

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.commands import run_zkui
from tests.support.releases import since
from tests.support.servers import Server, with_admin_server
from tests.support.waiting import PATIENCE, eventually
from tests.support.witness import witness
from zkui.connections.capabilities import Capability
from zkui.demo.ports import Port
from zkui.ensemble import server_watches
from zkui.ensemble.admin_queries import AdminQueries
from zkui.ensemble.sessions import SessionDirectory, SessionReader
from zkui.errors import ZkuiError
from zkui.trees import quotas
from zkui.znodes.stat import hex_id


def answer_to(*words):
    """The command's output, once the server has answered in time."""
    return eventually(lambda: (done := run_zkui("shell", *words)).returncode == 0 and done).stdout


def as_json(*words):
    return json.loads(answer_to(*words, "--json"))


def address_of(kazoo):
    return "{}:{}".format(*kazoo._connection._socket.getsockname())


@pytest.fixture
def asked(monkeypatch):
    """Every word that is put to a server."""
    words, ask = [], AdminQueries.ask
    monkeypatch.setattr(AdminQueries, "ask", lambda *a: words.append(a[2]) or ask(*a))
    return words


@pytest.mark.zookeeper("It needs four-letter words.")
@pytest.mark.parametrize("which", ["server", "server_34", "server_39"])
def test_sessions_and_watches_under_a_chroot(request, which):
    server, top = request.getfixturevalue(which), f"/{uuid.uuid4().hex}"
    with witness(server) as app:
        app.create(f"{top}/in side", ephemeral=True, makepath=True)
        app.create(f"{top}x", ephemeral=True)
        app.get(f"{top}/in side", watch=lambda _: None)
        target, session = server.address + top, hex_id(app.client_id[0])
        (found,) = (s for s in as_json(target, "sessions")["sessions"] if s["session"] == session)
        assert found["address"] == address_of(app)
        assert found["last_operation"] in ("GETD", "PING")
        assert (found["ephemerals"], found["outside_chroot"]) == (["/in side"], [f"{top}x"])
        by_path = as_json(target, "watches")["watches"]
        assert [w["sessions"] for w in by_path if w["path"] == "/in side"] == [[session]]
        by_session = as_json(target, "watches", "--by-session")["watches"]
        assert [w["paths"] for w in by_session if w["session"] == session] == [["/in side"]]
        listed = answer_to(target, "sessions", "--ephemerals")
        assert f"/in side\t{session}\t{address_of(app)}\n" in listed
        assert ("only the profile's hosts" in listed) == (server.release < (3, 5))


def test_sessions_of_all_members_with_one_dump(ensemble, asked):
    first, *_, observer = ensemble.members.values()
    # Before 3.5, no server names the others.
    hosts = (first.endpoint,) if since("3.5") else ensemble.profile.hosts
    with witness(observer) as app, client_of(*hosts, connect_timeout=PATIENCE) as client:
        reader = SessionReader(client)
        reader.read()
        found = {session.id: session for session in reader.read().sessions}
        assert found[app.client_id[0]].member == observer.endpoint
        assert asked.count("dump") == 1


@pytest.mark.zookeeper("It needs four-letter words.")
def test_a_session_with_no_connection(server, client, root, other):
    crash = (
        "import os, sys; from kazoo.client import KazooClient as K; k = K(sys.argv[1], 100); "
        "k.start(); k.create(sys.argv[2], ephemeral=True); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", crash, server.address, f"{root}/left"], check=True)
    eventually(
        lambda: any(
            s.ephemerals == [f"{root}/left"] and s.connection is None
            for s in SessionReader(client).read().sessions
        )
    )
    other.delete(f"{root}/left")


@pytest.mark.zookeeper("It needs four-letter words.")
def test_a_client_on_ipv6():
    try:
        Port("::1").release()
    except (OSError, ZkuiError):
        pytest.skip("There is no IPv6 loopback.")
    with Server(host="::1") as server:
        listed = as_json(server.address, "sessions")["sessions"]
    assert {found["address"][:6] for found in listed if found["address"]} == {"[::1]:"}


def test_a_default_server_says_what_would_show_them(asked):
    with Server({"4lw.commands.whitelist": "srvr"}) as server:

        def is_refused(name, words):
            done = run_zkui("shell", server.address, name)
            return done.returncode and f"Add {words} to 4lw.commands.whitelist" in done.stderr

        eventually(lambda: is_refused("sessions", "cons,dump"))
        eventually(lambda: is_refused("watches", "wchp"))
        with client_of(server.endpoint, connect_timeout=PATIENCE) as client:
            directory = SessionDirectory(client)
            assert [directory.address_of(n) for n in range(5)] == [None] * 5
            assert asked.count("cons") == 1


def test_through_the_admin_server_with_negative_ids(classpath_39):
    classpath, peers = with_admin_server(classpath_39), (Port(), Port())
    settings = {
        "4lw.commands.whitelist": "srvr",
        "admin.enableServer": "true",
        "admin.serverAddress": "127.0.0.1",
        "extendedTypesEnabled": "false",
        "server.200": f"127.0.0.1:{peers[0].number}:{peers[1].number}",
        "standaloneEnabled": "false",
        "initLimit": 50,
        "syncLimit": 50,
    }
    server = Server(
        settings, classpath=classpath, extra_ports=["admin.serverPort"], files={"myid": "200"}
    )
    with server, witness(server) as app:
        app.create("/mine", ephemeral=True)
        owner = app.exists("/mine", watch=lambda _: None).ephemeralOwner
        port = server.ports["admin.serverPort"]
        with client_of(server.endpoint, admin_port=port, connect_timeout=PATIENCE) as client:
            assert owner < 0
            assert SessionDirectory(client).address_of(owner) == address_of(app)
            found = {s.id: s.ephemerals for s in SessionReader(client).read().sessions}
            assert found[owner] == ["/mine"]
            for by_session in True, False:
                assert server_watches.read(client, by_session=by_session).held == {(owner, "/mine")}
    for port in peers:
        port.release()


@pytest.mark.zookeeper("It needs four-letter words.")
async def test_the_stat_panel_names_the_owner(client, other, root, asked):
    for name in "ab":
        other.create(f"{root}/{name}", ephemeral=True)
    async with browsing(client, f"{root}/a") as browser:
        await browser.shows(f"owner at {address_of(other)}", panel="stat")
        await browser.press("up")
        await browser.hides("owner at")
        await browser.go_to(f"{root}/b")
        await browser.shows(f"owner at {address_of(other)}", panel="stat")
    assert asked.count("cons") == 1


@pytest.mark.zookeeper("It needs four-letter words.")
async def test_the_sessions_and_watches_screens(client, other, root, asked):
    other.create(f"{root}/mine", ephemeral=True)
    other.get(f"{root}/mine", watch=lambda _: None)
    async with browsing(client, size=(80, 50)) as browser:
        await browser.press("3")
        await browser.shows(f"{root}/mine", "leave out watches on children")
        await browser.press("v")
        await browser.shows(address_of(other), "address")
        await browser.press("escape", "2")
        await browser.shows(hex_id(other.client_id[0]), address_of(other), "latency")
        await browser.press("v")
        await browser.click(f"{root}/mine", "table")
        await browser.press("enter")
        await browser.is_on(f"{root}/mine")
    assert [asked.count(word) for word in ("wchp", "wchc", "dump")] == [1, 1, 1]


@pytest.mark.needs(Capability.QUOTAS)
async def test_quotas_are_set_changed_and_removed(server, client, other, root):
    other.create(f"{root}/a", b"12345")
    async with browsing(client, root) as browser:
        await browser.press("4", "n", "down", "0")
        await browser.shows("at least 1")
        await browser.press("backspace", "1", "enter")
        await browser.shows("Go ahead?")
        await browser.press("y")
        await browser.shows("200%", "exceeded")
        (found,) = (q for q in as_json(server.address, "quotas")["quotas"] if q["path"] == root)
        assert (found["usage"], found["exceeded"]) == ({"count": 2, "bytes": 5}, ["count"])
        await browser.click(root, "table")
        await browser.press("e")
        await browser.shows("Set a quota")
        await browser.press("down", "down", "down", "1", "enter")
        await browser.shows("Go ahead?")
        await browser.press("y")
        await browser.shows("500%")
        assert quotas.read(client, root).limits["count"] == 1
        await browser.press("d")
        await browser.shows("Go ahead?")
        await browser.press("y")
        await browser.until(lambda: not other.exists(f"/zookeeper/quota{root}"))
