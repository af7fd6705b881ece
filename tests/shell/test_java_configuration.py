import pytest

from tests.support.commands import run_zkui
from tests.support.keytool import PASSWORD, stores_of
from tests.support.sasl import digest_module, sasl_server


@pytest.fixture
def lines(certificates):
    stores = stores_of(certificates)
    return [
        "zookeeper.client.secure=true",
        "zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty",
        f"zookeeper.ssl.keyStore.location={stores.key('JKS')}",
        f"zookeeper.ssl.keyStore.password={PASSWORD}",
        f"zookeeper.ssl.trustStore.location={stores.trust('PKCS12')}",
        f"zookeeper.ssl.trustStore.password={PASSWORD}",
    ]


def test_the_file_beats_jvmflags_which_beats_client_jvmflags(mutual_tls_server, lines, tmp_path):
    shell = ("shell", "-server", mutual_tls_server.secure_address)
    right, wrong = " ".join(f"-D{line}" for line in lines), "-Dzookeeper.ssl.keyStore.password=no"
    (file := tmp_path / "client.properties").write_text("\n".join(lines))

    done = run_zkui(*shell, "whoami", env={"CLIENT_JVMFLAGS": wrong, "JVMFLAGS": right})
    assert "CN=ops" in done.stdout, done.stderr
    done = run_zkui(*shell, "whoami", env={"CLIENT_JVMFLAGS": right, "JVMFLAGS": wrong})
    assert done.returncode and "is wrong" in done.stderr
    script = ("-c", f"connect {mutual_tls_server.secure_address}", "-c", "whoami")
    done = run_zkui(*shell, "-client-configuration", file, *script, env={"JVMFLAGS": wrong})
    assert "CN=ops" in done.stdout, done.stderr


def test_a_saved_profile_with_stores(mutual_tls_server, certificates):
    stores, env = stores_of(certificates), {"STORE": PASSWORD}
    added = run_zkui(
        *("profile", "add", "prod", mutual_tls_server.secure_address),
        *("--keystore", stores.key("PKCS12"), "--keystore-password-env", "STORE"),
        *("--truststore", stores.trust("JKS")),
    )
    assert added.returncode == 0, added.stderr
    assert "CN=ops" in run_zkui("shell", "prod", "whoami", env=env).stdout
    assert run_zkui("profile", "test", "prod", env=env).returncode == 0


def test_a_jaas_file_logs_in(tmp_path):
    env = {"CLIENT_JVMFLAGS": "-Xmx1g -Djava.security.auth.login.config=jaas.conf"}
    module = "org.apache.zookeeper.server.auth.DigestLoginModule required"

    def own_acl(password):
        section = f'Client {{\n  {module}\n  username="ops"\n  password="{password}";\n}};\n'
        (tmp_path / "jaas.conf").write_text(section)
        script = "-c", "create /own x auth::cdrwa", "-c", "getAcl /own"
        return run_zkui("shell", server.endpoint, *script, env=env, cwd=tmp_path)

    with sasl_server(digest_module({"ops": "sesame"})) as server:
        assert "'sasl,'ops" in own_acl("sesame").stdout
        refused = own_acl("not-sesame")
    assert refused.returncode and not refused.stdout and "sesame" not in refused.stderr
