"""Kerberos, against a real KDC."""

import sys

import pytest

from tests.support.clients import logins_of
from tests.support.commands import run_zkui
from tests.support.kerberos import PROGRAMS, REALM, Kdc
from tests.support.relay import Relay
from tests.support.releases import since
from tests.support.sasl import ENFORCED, digest_module, sasl_server
from tests.support.unpacked import missing_programs
from tests.support.waiting import eventually
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError, ConnectionLost
from zkui.connections.identity import Identity
from zkui.connections.profile import Credentials, Kerberos, Login, Profile, Secret
from zkui.znodes.acl import ALL, AclEntry

ALICE = f"alice@{REALM}"


@pytest.fixture(scope="module")
def kdc(tmp_path_factory):
    pytest.importorskip("gssapi", reason="zkui[kerberos] is not installed")
    if missing := missing_programs(*PROGRAMS):
        pytest.skip(f"MIT Kerberos is not installed: no {missing}")
    with Kdc(tmp_path_factory.mktemp("kdc")) as kdc, pytest.MonkeyPatch.context() as patch:
        for name, value in kdc.environment.items():
            patch.setenv(name, value)
        yield kdc


@pytest.fixture(scope="module")
def keytab(kdc):
    return kdc.keytab("alice")


@pytest.fixture(scope="module")
def kerberized(kdc):
    service = "zookeeper/127.0.0.1"
    module = (
        "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true "
        f'isInitiator=false keyTab="{kdc.keytab(service)}" principal="{service}@{REALM}"'
    )
    with sasl_server(module, ENFORCED, f"-Djava.security.krb5.conf={kdc.config}") as server:
        yield server


def client_of(server, **settings):
    return Client(Profile("test", (server.endpoint,), kerberos=Kerberos(**settings)))


@pytest.mark.parametrize("principal", [None, "alice", ALICE])
def test_a_keytab_logs_in_and_leaves_the_ticket_cache_alone(kdc, kerberized, keytab, principal):
    with client_of(kerberized, keytab=keytab, principal=principal) as client:
        assert client.sasl_user == ALICE
        assert logins_of(client, "sasl") == [ALICE]
        if since("3.7"):
            assert Identity(client).entry() == AclEntry("sasl", ALICE, ALL)
    assert not (kdc.folder / "no-tickets").exists()


def test_a_ticket_from_the_command_line(kdc, kerberized, keytab, tmp_path):
    assert run_zkui("profile", "add", "k", kerberized.address, "--kerberos").returncode == 0
    without = run_zkui("shell", "k", "ls", "/")
    assert without.returncode == 1
    assert "no Kerberos ticket" in without.stderr and "kinit" in without.stderr
    kdc.kinit(ALICE, keytab, tmp_path / "tickets")
    result = run_zkui("profile", "test", "k", env={"KRB5CCNAME": f"FILE:{tmp_path}/tickets"})
    assert result.returncode == 0
    assert f"{ALICE}, by Kerberos" in result.stdout


def test_kinit_mends_a_session_whose_ticket_is_gone(kdc, kerberized, keytab, tmp_path):
    cache = tmp_path / "tickets"
    kdc.kinit(ALICE, keytab, cache)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KRB5CCNAME", f"FILE:{cache}")
        with Relay(kerberized.endpoint) as relay, client_of(relay) as client:
            cache.unlink()
            relay.cut()
            eventually(lambda: client.session.login_refused)
            with pytest.raises(ConnectionLost, match="kinit"):
                client.get("/")
            kdc.kinit(ALICE, keytab, cache)
            assert logins_of(client, "sasl") == [ALICE]


def test_failures_name_their_cause(kdc, kerberized, keytab, tmp_path):
    kdc.keytab("other/127.0.0.1")
    outdated = kdc.keytab("dave")
    kdc.change_key("dave")
    (tmp_path / "text").write_text("not a keytab")
    for settings, cause in [
        ({"keytab": tmp_path / "gone"}, "gone is missing"),
        ({"keytab": tmp_path / "text"}, "holds no key for any principal"),
        ({"keytab": keytab, "principal": "carol"}, "holds no key for carol"),
        ({"keytab": outdated}, "key is wrong or outdated"),
        ({"keytab": keytab, "service": "unknown"}, "not found in Kerberos database"),
        ({"keytab": keytab, "service": "other"}, "other/127.0.0.1 was refused"),
    ]:
        with pytest.raises(ConnectError, match=cause):
            client_of(kerberized, **settings).connect()


def test_a_server_that_wants_something_else(server, kerberized, keytab):
    with pytest.raises(ConnectError, match="no JAAS `Server` section"):
        client_of(server, keytab=keytab).connect()
    with (
        sasl_server(digest_module({"bob": "pw"})) as digest_server,
        pytest.raises(ConnectError, match="wants DIGEST-MD5"),
    ):
        client_of(digest_server, keytab=keytab).connect()
    profile = Profile("test", (kerberized.endpoint,), sasl=Login("bob"))
    with pytest.raises(ConnectError, match="may want Kerberos"):
        Client(profile, Credentials(sasl_password=Secret("pw"))).connect()


def test_without_the_extra(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "gssapi", None)
    monkeypatch.delitem(sys.modules, "zkui.connections.sasl.kerberos", raising=False)
    with pytest.raises(ConnectError, match=r"zkui\[kerberos\]"):
        client_of(server)
