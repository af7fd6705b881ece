import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.transfers import fail, on_terminal, succeed
from tests.support.trees import OPS_ONLY
from zkui.connections.importing.imported_profile import save
from zkui.connections.importing.prettyzoo import legal_name
from zkui.connections.importing.sources import read_connections
from zkui.connections.profile import Endpoint, Login, Profile, Ssh
from zkui.connections.profiles import keyrings
from zkui.connections.profiles.file import read_profiles
from zkui.connections.profiles.names import check_name

PROD = {
    "alias": "Prod (EU)",
    "host": "zk1.test",
    "port": 2182,
    "aclList": ["digest:ops:hunter2:x", "digest:dev:hunter2"],
    "connectionConfig": {"connectionTimeout": 1500, "sessionTimeout": 9000},
}
TUNNELLED = {
    "alias": "生产",
    "host": "127.0.0.1",
    "port": 9999,
    "aclList": [""],
    "sshTunnelEnabled": True,
    "sshTunnelConfig": {
        "sshHost": "bastion.test",
        "sshPort": 2222,
        "sshUsername": "me",
        "password": "hunter2",
        "sshKeyFilePath": "/keys/id",
        "remoteHost": "inner.test",
        "remotePort": 2181,
    },
}


@pytest.fixture
def saved(tmp_path):
    def saved(*servers):
        file = tmp_path / ".prettyZoo" / "prettyZoo.cfg"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"servers": servers}, indent=2))
        return file

    return saved


def test_old_new_and_tunnelled_connections_from_the_usual_place(saved, tmp_path, config_file):
    saved(PROD, TUNNELLED, {"host": "a.test:1,b.test:2/kafka", "alias": ""}, PROD | {"port": 7})
    result = succeed("profile", "import", env={"HOME": str(tmp_path)})
    profiles = read_profiles()
    assert list(profiles) == ["Prod-EU", "生产", "a-test-1", "Prod-EU-2"]
    prod, tunnelled, old, _ = profiles.values()
    assert (prod.hosts, prod.digest) == ((Endpoint("zk1.test", 2182),), Login("ops"))
    assert (prod.connect_timeout, prod.session_timeout) == (1.5, 9)
    assert (tunnelled.hosts, tunnelled.digest) == ((Endpoint("inner.test"),), None)
    assert tunnelled.ssh == Ssh("bastion.test", "me", 2222, Path("/keys/id"))
    assert (len(old.hosts), old.chroot) == (2, "/kafka")
    for said in "will be asked for", "that of dev is left behind", "SSH password is left behind":
        assert said in result.stderr
    assert "hunter2" not in result.stdout + result.stderr + config_file.read_text()


def test_a_second_run_changes_nothing(saved, config_file):
    file = saved(PROD, TUNNELLED)
    succeed("profile", "import", file)
    before = config_file.read_text()
    assert succeed("profile", "import", file).stderr.count("already there") == 2
    assert config_file.read_text() == before


def test_a_taken_name_or_a_broken_connection_fails_but_the_rest_arrive(saved):
    succeed("profile", "add", "Prod-EU", "mine.test")
    file = saved(PROD, {"alias": "bad", "host": "a", "aclList": ["hunter2"]}, {"host": "b"})
    said = fail("profile", "import", file)
    assert "Skipped 2 of 3" in said
    assert "hunter2" not in said
    hosts = {name: profile.hosts[0].host for name, profile in read_profiles().items()}
    assert hosts == {"Prod-EU": "mine.test", "b-2181": "b"}


def test_only_a_new_profile_s_password_goes_to_the_keyring(saved, monkeypatch):
    stored = []
    monkeypatch.setattr(keyrings, "store", lambda *entry: stored.append(entry) or True)
    assert [save(read_connections(saved(PROD), None, None)[0]) for _ in "12"] == [True, False]
    assert stored == [("Prod-EU", "digest", "hunter2:x")]


def test_with_no_keyring_the_password_is_asked_for(saved, server, other, root):
    other.create(f"{root}/guarded", b"inside", acl=OPS_ONLY)
    file = saved({"alias": "lab", "host": server.address, "aclList": ["digest:ops:pw"]})
    succeed("profile", "import", file)
    with on_terminal("shell", "lab", "get", f"{root}/guarded") as child:
        child.expect("Password for ops on lab")
        child.sendline("pw")
        child.expect("inside")


def test_a_bom_crlf_a_comment_and_retyping_change_nothing(saved):
    file = saved(PROD, TUNNELLED)
    clean = read_connections(file, None, None)
    text = file.read_text().replace("sshTunnel", "SSHTunnel").replace("2182", "2182.0")
    file.write_bytes(("\ufeff// mine\n" + text).replace("\n", "\r\n").encode())
    assert read_connections(file, None, None) == clean


@given(st.text() | st.sampled_from(["ls", "hosts", "localhost", "2181"]))
def test_any_alias_gives_a_legal_name(alias):
    name = legal_name(alias)
    assert check_name(name) == name


def test_client_properties_need_hosts(tmp_path, config_file):
    file = tmp_path / "client.properties"
    file.write_text(
        "zookeeper.client.secure=true\nzookeeper.ssl.trustStore.location=/stores/trust.jks\n"
        "zookeeper.ssl.trustStore.password=hunter2\n"
    )
    assert "--hosts" in fail("profile", "import", file)
    said = succeed("profile", "import", file, "--name", "prod", "--hosts", "a.test:2281").stderr
    assert read_profiles()["prod"].tls.truststore == Path("/stores/trust.jks")
    assert "hunter2" not in said + config_file.read_text()


def test_client_properties_bring_their_jaas_login(tmp_path, config_file):
    jaas, file = tmp_path / "jaas.conf", tmp_path / "client.properties"
    module = "org.apache.zookeeper.server.auth.DigestLoginModule"
    jaas.write_text(f'Client {{ {module} required username="bob" password="hunter2"; }};')
    file.write_text(f"java.security.auth.login.config={jaas}\n")
    said = succeed("profile", "import", file, "--name", "prod", "--hosts", "a.test").stderr
    assert read_profiles()["prod"].sasl == Login("bob")
    assert "hunter2" not in said + config_file.read_text()


def test_a_broker_s_file_gives_hosts_and_limits_and_the_rest_is_named(tmp_path):
    file = tmp_path / "server.properties"
    file.write_text(
        "broker.id=1\nzookeeper.connect=a.test:1, b.test:2/kafka\nzookeeper.set.acl=true\n"
        "zookeeper.connection.timeout.ms=18000\nzookeeper.session.timeout.ms=6000\n"
        "zookeeper.request.timeout=2500\njute.maxbuffer=4000000\nzookeeper.secret.hunter2\n"
        "zookeeper.client.secure=false\nzookeeper.ssl.keyStore.password=hunter2\n"
    )
    said = succeed("profile", "import", file).stderr
    hosts = (Endpoint("a.test", 1), Endpoint("b.test", 2))
    times = {"timeout": 2.5, "connect_timeout": 18, "session_timeout": 6}
    wanted = Profile("server", hosts, "/kafka", max_request=4_000_000, **times)
    assert read_profiles() == {"server": wanted}
    left = [line for line in said.splitlines() if "eft behind" in line]
    names = ["zookeeper.set.acl", "line 8", "keyStore.password", "broker.id"]
    assert all(name in line for name, line in zip(names, left, strict=True))
    assert "hunter2" not in said

    file.write_text(file.read_text().replace("4000000", "8000000"))
    assert "max_request stays 4000000" in succeed("profile", "import", file).stderr
    said = succeed("profile", "import", file, "--name", "other", "--hosts", "c.test").stderr
    assert "zookeeper.connect is left behind" in said


def test_the_jvm_s_flags_are_imported_and_named():
    env = {"CLIENT_JVMFLAGS": "-Xmx1g -Djute.maxbuffer=0x400000"}
    said = succeed("profile", "import", "--name", "prod", "--hosts", "a.test", env=env).stderr
    assert read_profiles()["prod"].max_request == 4_194_304
    assert "jute.maxbuffer is taken from $CLIENT_JVMFLAGS" in said
