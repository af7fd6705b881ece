"""Runbooks that were written for zkCli and for Kafka's zookeeper-shell."""

import socket

import pytest
from kazoo.security import ACL, Id

from tests.support.commands import run_zkui
from tests.support.relay import Relay
from tests.support.sasl import digest_module, sasl_server
from tests.support.servers import Server
from tests.support.shells import run_lines
from tests.support.transfers import fail, succeed
from tests.support.witness import witness
from tests.support.zkcli import run_zkcli
from zkui.connections.errors import SASL_LOGIN
from zkui.znodes.acl import ALL, digest_id

pytestmark = pytest.mark.since("3.5")

RAISED = "-Djute.maxbuffer=4000000"
SUBJECT = r"CN=app,O=Acme\, Inc."
X509 = "-Dzookeeper.authProvider.x509=org.apache.zookeeper.server.auth.X509AuthenticationProvider"


@pytest.fixture(scope="module")
def roomy():
    """It takes large values, SASL logins and x509 ACLs."""
    with sasl_server(digest_module({"kafka": "sesame"}), RAISED, X509) as server:
        yield server


@pytest.fixture
def jaas(tmp_path):
    def jaas(section):
        module = "org.apache.kafka.common.security.plain.PlainLoginModule required"
        (tmp_path / "jaas").write_text(f"{section} {{ {module} username=kafka password=sesame; }};")
        return f"-Djava.security.auth.login.config={tmp_path}/jaas"

    return jaas


def test_a_raised_limit_from_each_source_makes_what_zkcli_reads(roomy, classpath_39, tmp_path):
    (value := tmp_path / "value").write_text("x" * 1_500_000)
    (file := tmp_path / "big.properties").write_text(
        f"zookeeper.connect={roomy.address}\n{RAISED[2:]}"
    )
    create = ("create", "--file", value)
    assert "-Djute.maxbuffer" in run_lines(roomy.address, f"create /no {value.read_text()}").stderr
    succeed("shell", roomy.address, *create, "/big1", env={"CLIENT_JVMFLAGS": RAISED})
    succeed("shell", roomy.address, *create, "/big2", env={"JAVA_TOOL_OPTIONS": RAISED})
    succeed("shell", roomy.address, "-client-configuration", file, *create, "/big3")
    succeed("profile", "import", file)
    succeed("shell", "big", *create, "/big4")
    roomy.restart()
    script = "".join(f"get /big{number}\n" for number in range(1, 5))
    read = run_zkcli(classpath_39, roomy.address, script, [RAISED])
    assert read.stdout.split().count(value.read_text()) == 4


def test_a_raised_limit_writes_nothing_that_the_server_cannot_take_or_log():
    large, many = "x" * 1_500_000, ",".join(["auth::r"] * 1500)
    lines = ["create /a old", f"create /b {large}", f"set /a {large}"]
    lines += [f"addauth digest {'u' * 2000}:pw", f"create /c x {many}", "get /a"]
    with Server() as server:
        env = {"CLIENT_JVMFLAGS": "-Djute.maxbuffer=0x7fffffff"}
        done = run_zkui("shell", server.address, input="\n".join(lines), env=env)
        assert done.stdout == "old\n"
        assert done.stderr.count("the server takes less") == 2
        assert "could never start again" in done.stderr
        server.restart()
        with witness(server) as kazoo:
            assert sorted(kazoo.get_children("/")) == ["a", "zookeeper"]


def test_creating_the_root_makes_the_chroot_as_in_zkcli(server, other, root, classpath_39):
    script = "ls /\ncreate / ''\ncreate /a 1\ncreate / again\nls /\n"
    theirs = run_zkcli(classpath_39, f"{server.address}{root}/theirs", script)
    ours = run_zkui("shell", "-server", f"{server.address}{root}/ours", input=script)
    for name, run in ("theirs", theirs), ("ours", ours):
        assert run.stdout.endswith("[a]\n")
        assert run.stderr.startswith("Node does not exist: /")
        # From 3.9, zkCli leaves the slash out.
        assert "Created \nCreated /a\nNode already exists: /" in run.stderr.replace("d /\n", "d \n")
        assert [other.get(f"{root}/{name}{path}")[0] for path in ("", "/a")] == [b"", b"1"]


def test_making_the_chroot_can_be_undone(server, other, root):
    succeed("shell", "-server", f"{server.address}{root}/new", "create", "/", "")
    assert other.get_children(root) == ["new"]
    succeed("undo", f"{server.address}{root}/new", "--yes")
    assert other.get_children(root) == []
    succeed("shell", f"{server.address}{root}/new", input="create /\ncreate /a\ncreate -s /")
    assert sorted(other.get_children(f"{root}/new")) == ["0000000001", "a"]
    succeed("undo", f"{server.address}{root}/new", "--run", "--yes")
    assert other.get_children(root) == []


def test_nothing_else_makes_a_mistyped_chroot_or_succeeds_in_it(server, other, root):
    lines = ["addauth digest a:b", "create -p /a/b", "create -s /", "wait --gone /lock"]
    done = run_lines(f"{server.address}{root}/typo", *lines)
    assert done.stderr.count(f"The chroot {root}/typo does not exist") == 3
    assert (done.returncode, other.get_children(root)) == (1, [])


def test_addauth_comes_before_any_other_request(classpath_39):
    options = ["-Dzookeeper.enforce.auth.enabled=true", "-Dzookeeper.enforce.auth.schemes=digest"]
    login = "addauth digest ops:pw\n"
    with (
        Server(java_options=options, classpath=classpath_39) as server,
        Relay(server.endpoint) as relay,
    ):
        made = run_zkcli(classpath_39, f"{server.address}/app", f"{login}create / inside\n")
        assert "Created" in made.stderr
        done = succeed("shell", f"{relay.address}/app", input=f"{login}get /\n")
        assert (done.stdout, relay.connections) == ("inside\n", 1)
        assert "run `addauth` first" in fail("shell", f"{server.address}/app", "get", "/")


def test_a_link_with_a_round_trip_of_4_seconds(server):
    with Relay(server.endpoint, latency=4) as slow:
        done = succeed("shell", "-server", slow.address, "-timeout", "60000", "sync", "/")
    assert done.stdout == "Sync is OK\n"


def test_the_timeout_bounds_the_wait_for_a_silent_server():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "no session in 3.5 s" in fail("shell", address, "-timeout", "3500", "ls", "/")


def test_kafka_opts_log_in(roomy, jaas):
    script = "create /by-kafka x auth::cdrwa\ngetAcl /by-kafka"
    done = succeed("shell", roomy.address, input=script, env={"KAFKA_OPTS": jaas("Client")})
    assert "'sasl,'kafka" in done.stdout


def test_kafka_opts_for_other_clients_and_saved_profiles_change_nothing(server, jaas):
    succeed("shell", server.address, "ls", "/", env={"KAFKA_OPTS": jaas("KafkaClient")})
    succeed("profile", "add", "plain", server.address)
    succeed("shell", "plain", "ls", "/", env={"KAFKA_OPTS": jaas("Client")})


@pytest.mark.parametrize(
    "line", ["endpoint.identification.algorithm=", "hostnameVerification=false"]
)
def test_with_the_name_check_off_the_chain_is_still_verified(
    tls_server, certificates, tmp_path, line
):
    def settings(ca, last):
        lines = ["client.enable=true", f"truststore.location={ca}", last]
        (tmp_path / "tls").write_text("".join(f"zookeeper.ssl.{each}\n" for each in lines))
        return "-zk-tls-config-file", tmp_path / "tls"

    wrong_name = f"localhost:{tls_server.secure_port}"
    shell, get = ("shell", wrong_name), ("get", "/zookeeper")
    assert "not for the name" in fail(*shell, *settings(certificates.ca, "crl.enable=false"), *get)
    assert "not trusted" in fail(*shell, *settings(certificates.other_ca, line), *get)
    succeed(*shell, *settings(certificates.ca, line), *get)
    succeed(*shell, *get, *settings(certificates.ca, line))
    said = succeed("profile", "import", tmp_path / "tls", "--name", "p", "--hosts", wrong_name)
    assert "name unchecked" in said.stderr
    assert "name unchecked" in succeed("profile", "test", "p").stdout


def test_an_escaped_comma_in_a_subject_survives_export_import_and_undo(roomy, tmp_path):
    typed, at = f"x509:{SUBJECT}:cdrwa,world:anyone:cdrwa", roomy.address
    stored = [ACL(ALL, Id("x509", SUBJECT)), ACL(ALL, Id("world", "anyone"))]
    succeed("shell", at, input=f"create /made x '{typed}'\ncreate /set\nsetAcl /set '{typed}'")
    assert SUBJECT in succeed("shell", at, "getAcl", "/set").stdout
    found = succeed("shell", at, "find", "/set", "--acl", f"x509:{SUBJECT}:w")
    assert found.stdout == f"/set\tx509:{SUBJECT}:cdrwa\n"
    succeed("shell", at, "create", "/added")
    succeed("shell", at, "setAcl", "/added", "--add", f"x509:{SUBJECT}:cdrwa", "--yes")
    succeed("export", f"{at}:/made", "-o", tmp_path / "made.yaml")
    succeed("import", tmp_path / "made.yaml", f"{at}:/imported", "--yes")
    succeed("shell", at, "delete", "/made")
    succeed("undo", at, "--yes")
    with witness(roomy) as kazoo:
        for path in "/made", "/set", "/imported":
            assert kazoo.get_acls(path)[0] == stored
        assert kazoo.get_acls("/added")[0] == stored[::-1]


def test_a_sasl_login_given_as_digest_gets_a_hint(roomy):
    with witness(roomy) as kazoo:
        other = ACL(ALL, Id("digest", digest_id("other", "pw")))
        kazoo.create("/sasl-only", acl=[ACL(ALL, Id("sasl", "kafka")), other])
        kazoo.create(
            "/sasl-writes", acl=[ACL(ALL, Id("sasl", "kafka")), ACL(1, Id("world", "anyone"))]
        )
    login, env = ("--user", "kafka", "--password-env", "PW"), {"PW": "sesame"}
    succeed("profile", "add", "p", f"{roomy.address}/sasl-writes", *login)
    succeed("profile", "add", "q", f"{roomy.address}/sasl-only", *login)
    for name in "pq":
        assert SASL_LOGIN in run_zkui("profile", "test", name, env=env).stdout
    assert SASL_LOGIN in fail("shell", "q", "get", "/", env=env)
    assert SASL_LOGIN in fail("shell", roomy.address, "addauth", "sasl", "kafka:sesame")
