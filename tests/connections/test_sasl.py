"""SASL DIGEST-MD5."""

import uuid

import pytest

from tests.support.browser import browsing
from tests.support.clients import logins_of
from tests.support.commands import run_zkui
from tests.support.relay import Relay
from tests.support.releases import classpath_of, since
from tests.support.restarts import restart
from tests.support.sasl import ENFORCED, digest_module, sasl_server
from tests.support.waiting import eventually
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError, ConnectionLost, NoAuth, Stage
from zkui.connections.identity import Identity
from zkui.connections.profile import Credentials, Login, Profile, Secret
from zkui.connections.session import State
from zkui.znodes.acl import ALL, AclEntry

PASSWORDS = {"bob": "s3cret", "eve": "007", "zoë": "pässword", "ivan": "пароль"}
MODULE = digest_module(PASSWORDS)


@pytest.fixture(scope="module")
def enforcing():
    with sasl_server(MODULE, ENFORCED) as server:
        yield server


def client_as(server, user, password=None):
    profile = Profile("test", (server.endpoint,), sasl=Login(user))
    return Client(profile, Credentials(sasl_password=Secret(password or PASSWORDS[user])))


def sasl_ids(client):
    return logins_of(client, "sasl")


@pytest.fixture
def zkui(enforcing, config_file):
    config_file.write_text(
        "profiles:\n"
        + "".join(
            f"  {user}: {{hosts: '{enforcing.address}', "
            f"sasl: {{user: {user}, password_env: PW}}}}\n"
            for user in ("bob", "eve")
        )
    )
    return lambda password, *args: run_zkui(*args, env={"PW": password})


@pytest.mark.parametrize("user", PASSWORDS)
def test_the_server_knows_the_user(enforcing, user):
    with client_as(enforcing, user) as client, client.twin() as twin:
        assert sasl_ids(client) == sasl_ids(twin) == [user]


def test_the_login_and_watches_come_back_after_a_reconnect(enforcing):
    with Relay(enforcing.endpoint) as relay, client_as(relay, "bob") as client:
        events, node = [], f"/{uuid.uuid4().hex}"
        client.listeners.append(events.append)
        if since("3.6"):
            client.watch(node, recursive=True)
        else:
            client.exists(node, watch=True)
        relay.cut()
        eventually(lambda: State.RECONNECTING in events and client.state is State.CONNECTED)
        assert sasl_ids(client) == ["bob"]
        client.call(requests.create(node, b"", (AclEntry("sasl", "bob", ALL),)))

        def is_watched():
            # The watches have a session of their own, which may come back later.
            client.call(requests.set_data(node, b"", -1))
            return any(getattr(event, "path", None) == node for event in events)

        eventually(is_watched)


@pytest.mark.parametrize(("user", "password"), [("bob", "wr0ng"), ("nobody", "wr0ng")])
def test_a_refused_login_is_not_waited_out(enforcing, user, password):
    with pytest.raises(ConnectError, match=f"login of {user} was refused") as raised:
        client_as(enforcing, user, password).connect(patience=3600)
    assert raised.value.stage is Stage.AUTH
    assert password not in str(raised.value)


@pytest.mark.zookeeper("Keeper has no SASL.")
def test_a_server_with_no_jaas_section(server):
    with pytest.raises(ConnectError, match="no JAAS `Server` section"):
        client_as(server, "bob").connect()


def test_a_server_that_keeps_failed_clients_gives_no_anonymous_session():
    with (
        sasl_server(MODULE, "-Dzookeeper.allowSaslFailedClients=true") as server,
        pytest.raises(ConnectError, match="was refused"),
    ):
        client_as(server, "bob", "wrong").connect()


@pytest.mark.parametrize("version", ["3.4", "3.9"])
def test_other_releases(version):
    with sasl_server(MODULE, classpath=classpath_of(version)) as server:
        with client_as(server, "bob") as client:
            own = (AclEntry("sasl", "bob", ALL),)
            client.call(requests.create("/own", b"", own))
            assert client.get_acl("/own")[0] == own
            assert Identity(client).is_allowed(own, ALL)
            assert not Identity(client).is_allowed((AclEntry("sasl", "eve", ALL),), ALL)
        with pytest.raises(ConnectError, match="was refused"):
            client_as(server, "bob", "wrong").connect()


def test_a_login_refused_on_reconnecting_fails_calls_until_it_is_mended():
    with (
        sasl_server(MODULE) as server,
        Relay(server.endpoint) as relay,
        client_as(relay, "bob") as client,
    ):
        jaas = server._files
        original = jaas["jaas.conf"]
        jaas["jaas.conf"] = original.replace("s3cret", "changed")
        restart(server, relay)
        eventually(lambda: client.session.login_refused)
        with pytest.raises(ConnectionLost, match="login of bob was refused"):
            client.get("/")
        jaas["jaas.conf"] = original
        restart(server, relay)
        eventually(lambda: client.state is State.CONNECTED)
        assert sasl_ids(client) == ["bob"]


def test_profile_test(zkui, enforcing):
    good, bad = (zkui(password, "profile", "test", "bob") for password in ("s3cret", "wrong"))
    assert (good.returncode, bad.returncode) == (0, 1)
    assert "auth ok bob, by SASL DIGEST-MD5" in " ".join(good.stdout.split())
    assert "auth FAILED the SASL login of bob was refused" in " ".join(bad.stdout.split())


@pytest.mark.since("3.6")
def test_profile_test_where_a_login_is_required(zkui, enforcing):
    anonymous = zkui("", "profile", "test", enforcing.address)
    assert anonymous.returncode == 1
    assert "auth FAILED The server requires a login" in " ".join(anonymous.stdout.split())


def test_a_sasl_acl_in_the_shell(zkui, enforcing):
    node = f"/{uuid.uuid4().hex}"
    assert zkui("s3cret", "shell", "bob", "create", node, "v", "sasl:bob:cdrwa").returncode == 0
    assert "'sasl,'bob" in zkui("s3cret", "shell", "bob", "getAcl", node).stdout
    denied = zkui("007", "shell", "eve", "get", node)
    assert denied.returncode == 1
    assert "Insufficient permission" in denied.stderr
    with client_as(enforcing, "eve") as eve, pytest.raises(NoAuth, match="not allow sasl:eve"):
        eve.get(node)


def test_status_notes_a_failed_login(ensemble):
    hosts = ",".join(map(str, ensemble.super_profile.hosts))
    run_zkui("profile", "add", "p", hosts, "--sasl-user", "bob", "--password-env", "PW")
    result = run_zkui("status", "p", env={"PW": "s3cret"})
    assert "no JAAS `Server` section" in result.stdout + result.stderr


async def test_the_browser_shows_the_user_and_writes_its_acl_with_no_lockout_question(enforcing):
    with client_as(enforcing, "bob") as client:
        client.call(requests.create("/v", b"", (AclEntry("world", "anyone", ALL),)))
        async with browsing(client, "/v") as ui:
            await ui.shows("bob")
            await ui.press("a", "x", "n", "right", "right", "tab", *"bob", "enter")
            await ui.shows("sasl:bob")
            await ui.press("ctrl+s")
            await ui.shows("Done")
        assert client.get_acl("/v")[0] == (AclEntry("sasl", "bob", ALL),)
