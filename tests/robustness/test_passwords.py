"""A password goes in by every route, and comes out nowhere."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import zlib
from pathlib import Path

import pexpect
import pytest

from tests.support import keyring
from tests.support.keyring import secret_service
from tests.support.keytool import KEY_PASSWORD, PASSWORD, stores_of
from tests.support.prompt import CTRL_D, Prompt
from tests.support.sasl import digest_module, sasl_server
from tests.support.terminal import spawn
from tests.support.transfers import export_text
from zkui.connections.locations import resolve_target
from zkui.errors import InputError

__all__ = ["secret_service"]

SPIED = (sys.executable, "-P", str(Path(keyring.__file__).with_name("spied.py")))
# Every password here holds it, those of the key stores and of the PEM key too.
SENTINEL = "sesame"
WRONG = f"not-{SENTINEL}"


class Watched:
    """Runs zkui with all of its folders under `home`. Files of the user's go in `given`."""

    def __init__(self, top, monkeypatch):
        self.home, self.given, self.said = top / "xdg", top / "given", []
        (self.home / "tmp").mkdir(parents=True)
        self.given.mkdir()
        monkeypatch.chdir(self.home)
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("TMPDIR", str(self.home / "tmp"))
        monkeypatch.setenv("CHILDREN", str(self.home / "children"))
        monkeypatch.setenv("SENTINEL", SENTINEL)

    def give(self, name, text):
        (self.given / name).write_text(text)
        return self.given / name

    def run(self, *arguments, status=0, input="", **variables):
        done = subprocess.run(
            [*SPIED, *map(str, arguments)],
            input=input,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        assert done.returncode == status, done.stderr
        assert ("bug in zkui" in done.stderr) == ("CRASH" in variables), done.stderr
        self.said.append(done.stdout + done.stderr)
        return self.said[-1]

    def traces(self):
        yield from (text.encode() for text in self.said)
        for file in filter(Path.is_file, list(self.home.rglob("*"))):
            yield file.read_bytes()
        for journal in self.home.rglob("journal.sqlite"):
            with contextlib.closing(sqlite3.connect(journal)) as db:
                yield from (zlib.decompress(b) for (b,) in db.execute("SELECT changes FROM batch"))


@pytest.fixture
def zkui(tmp_path, monkeypatch):
    watched = Watched(tmp_path, monkeypatch)
    yield watched
    assert [trace for trace in watched.traces() if SENTINEL.encode() in trace] == []


def through_success_failure_and_a_crash(zkui, *target, node="/n", **variables):
    lines = f"create {node} v auth::cdrwa\nget {node}\ndelete {node}\nhistory\nget {node}\n"
    assert "Created" in zkui.run("shell", *target, input=lines, status=1, **variables)
    zkui.run("shell", *target, "get", node, status=1, CRASH="call", **variables)
    assert list(zkui.home.rglob("journal.sqlite"))
    assert list(zkui.home.rglob("crash-*"))


def test_the_scan_finds_a_password_in_a_journal(tmp_path, monkeypatch, server, root):
    watched = Watched(tmp_path, monkeypatch)
    watched.run("shell", server.address, "set", root, SENTINEL * 50)
    assert any((SENTINEL * 50).encode() in trace for trace in watched.traces())


@pytest.mark.parametrize(
    "source",
    [f"password: {SENTINEL}", "password_env: SENTINEL", "password_command: printenv SENTINEL"],
)
def test_from_a_profile(zkui, config_file, server, root, source):
    login = f"digest: {{user: ops, {source}}}"
    config_file.write_text(f"profiles:\n  p: {{hosts: '{server.address}{root}', {login}}}\n")
    through_success_failure_and_a_crash(zkui, "p")
    zkui.run("profile", "show", "p")
    zkui.run("profile", "test", "p")
    if "command" in source:
        assert "printenv" in (zkui.home / "children").read_text()


def test_from_a_command_that_fails(zkui, server):
    command = "printenv SENTINEL; printenv SENTINEL >&2; exit 3"
    zkui.run("profile", "add", "p", server.address, "--user", "a", "--password-command", command)
    assert "status 3" in zkui.run("shell", "p", "ls", "/", status=1)


@pytest.mark.parametrize("with_keyring", [False, True])
def test_from_prettyzoo(zkui, server, root, request, with_keyring):
    if with_keyring:
        request.getfixturevalue("secret_service")
    tunnel = {"sshHost": "gate.test", "remoteHost": "zk.test", "password": SENTINEL}
    servers = [
        {"alias": "p", "host": server.address + root, "aclList": [f"digest:ops:{SENTINEL}"]},
        {"alias": "tunnelled", "sshTunnelEnabled": True, "sshTunnelConfig": tunnel},
        {"alias": "broken", "host": "zk.test", "aclList": [f"ops:{SENTINEL}"]},
    ]
    saved = {"ZKUI_CONFIG": str(zkui.home / "profiles.yaml")}
    file = zkui.give("prettyZoo.cfg", json.dumps({"servers": servers}))
    assert "Saved 2 profiles" in zkui.run("profile", "import", file, status=1, **saved)
    if with_keyring:
        through_success_failure_and_a_crash(zkui, "p", **saved)


def test_typed_at_the_prompt(zkui, server, root):
    zkui.run("profile", "add", "p", server.address + root, "--user", "ops")
    prompt = Prompt("p", program=SPIED)
    prompt.sees("Password for ops")
    prompt.type(f"{SENTINEL}\r")
    prompt.ready()
    zkui.said.append(prompt.output.decode())  # From here on, the terminal echoes what is typed.
    for line in f"addauth digest a:{SENTINEL}", f"setAcl / auth:a:{SENTINEL}:cdrwa", SENTINEL:
        prompt.run(line)
    prompt.run("pwd")
    prompt.type(CTRL_D)
    assert prompt.status() == 0
    assert next(zkui.home.rglob("history")).read_text() == "pwd\n"


def test_by_addauth_and_in_acls(zkui, server, root):
    lines = [
        f"addauth digest ops:{SENTINEL}",
        f"addauth digest {SENTINEL}",
        f"addauth digest ops {SENTINEL}",
        f"addauth ops:{SENTINEL}",
        f"addauht digest ops:{SENTINEL}",
        f"'addauth digest ops:{SENTINEL}'",
        f"digest ops {SENTINEL}",
        f"create /a v auth:ops:{SENTINEL}:cdrwa",
        f"setAcl /a auth:ops:{SENTINEL}:cdra",
        f"setAcl /a digest:ops:{SENTINEL}:r",
        f"setAcl /a Digest:ops:{SENTINEL}:r",
        f"setAcl /a digest:ops:a,{SENTINEL}:b:z",
        f"txn --dry-run 'create /b v auth:ops:{SENTINEL}:r'",
        "whoami",
        "history",
        f"cp /a /c --acl digest:ops:{SENTINEL}:r",
    ]
    said = zkui.run("shell", server.address + root, input="\n".join(lines), status=1)
    assert "Created /a" in said, said
    assert " - whoami" in said, said
    zkui.run("shell", server.address, "txn", f"create {root}/b v digest:a:{SENTINEL}:r", status=1)
    zkui.run("shell", server.address, input=lines[0], status=1, CRASH="add_auth")


def test_in_the_acl_of_an_export(zkui, server, other, root):
    node = f"/a: {{data: v, acl: ['world:anyone:cdrwa', 'digest:ops:{SENTINEL}:r']}}"
    file, here = zkui.give("backup.yaml", export_text(root, node)), f"{server.address}:{root}"
    assert "--acl chooses another" in zkui.run("import", file, here, "--yes", status=1)
    assert other.get_children(root) == []
    assert "digest:ops:****" in zkui.run("diff", here, file, "--json", status=1)
    zkui.run("import", file, here, "--yes", "--acl", "world:anyone:rd")
    assert other.get(f"{root}/a")[0] == b"v"


def test_from_jaas_and_jvm_flags(zkui):
    def flags(password):
        jaas = zkui.give(
            "jaas.conf",
            "Client { org.apache.zookeeper.server.auth.DigestLoginModule required "
            f'username="ops" password={password}; }};',
        )
        return {"JVMFLAGS": f"-Djava.security.auth.login.config={jaas} -Dpw={SENTINEL}"}

    with sasl_server(digest_module({"ops": SENTINEL})) as server:
        through_success_failure_and_a_crash(zkui, server.address, **flags('"${pw}"'))
        for password in f'"{WRONG}"', f'"{SENTINEL}', f"a {SENTINEL}", f'"${{{SENTINEL}}}"':
            zkui.run("shell", server.address, "ls", "/", status=1, **flags(password))


def test_of_key_stores_and_keys(zkui, config_file, mutual_tls_server, certificates):
    stores, address = stores_of(certificates), mutual_tls_server.secure_address
    trust = f"truststore: {stores.trust('JKS')}, truststore_password: {PASSWORD}"
    store = f"{trust}, keystore: {stores.key('JKS', 'KEY')}, keystore_password: {PASSWORD}"
    pem = f"{trust}, cert: {certificates.client_cert}, key: {certificates.encrypted_client_key}"
    profiles = {
        "good": f"{store}, key_password: {KEY_PASSWORD}",
        "badkey": f"{store}, key_password: {WRONG}",
        "badpem": f"{pem}, key_password: {WRONG}",
    }
    rest = f"hosts: '{address}', connect_timeout: 30"
    listed = (f"  {name}: {{{rest}, tls: {{{tls}}}}}\n" for name, tls in profiles.items())
    config_file.write_text("".join(["profiles:\n", *listed]))
    through_success_failure_and_a_crash(zkui, "good", node="/of-key-stores")
    for name in "badkey", "badpem":
        assert "password" in zkui.run("shell", name, "ls", "/", status=1)
    common = f"zookeeper.client.secure=true\nzookeeper.ssl.keyStore.location={stores.key('PKCS12')}"
    for line in f"password={WRONG}", f"password{SENTINEL}", f"password=\\u{SENTINEL}":
        file = zkui.give("client.properties", f"{common}\nzookeeper.ssl.keyStore.{line}\n")
        zkui.run("shell", "-client-configuration", file, address, "ls", "/", status=1)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("shell ops:{password}@{host} ls /", 1),
        ("shell digest:ops:{password} ls /", 1),
        ("shell {host} ops:{password}", 1),
        ("shell -Dzookeeper.ssl.keyStore.password={password} {host}", 1),
        ("export ops:a:{password}:/b@{host}", 1),
        ("profile add ops:{password}@{host} {host}", 1),
        ("profile add p {host} --ssh ops:{password}@gate.test", 1),
        ("profile add p {host} --user ops:{password}", 1),
        ("profile password p {password}", 2),
        ("export {host} ops:{password}", 2),
        ("ops:{password}@{host}", 2),
    ],
)
def test_typed_in_the_wrong_place(zkui, server, line, status):
    zkui.run(*line.format(password=SENTINEL, host=server.address).split(), status=status)


@pytest.mark.parametrize(
    "slip",
    [
        *(f"password: {s}" for s in ("*@", "!@", "'@", "[@]", "a: @", "a,@", "%@", '"\\@"')),
        *("password:@", "password @", "@", "password_env: $@"),
    ],
)
def test_on_a_malformed_line_of_yaml(config_file, slip):
    login = "{user: ops, " + slip.replace("@", SENTINEL) + "}"
    config_file.write_text(f"profiles:\n  p:\n    hosts: zk.test\n    digest: {login}\n")
    with pytest.raises(InputError, match="line") as raised:
        resolve_target("p")
    assert SENTINEL not in str(raised.value)


def test_in_a_crash_of_a_thread_or_of_the_browser(zkui, server):
    zkui.run("shell", server.address, "ls", "/", CRASH="thread")
    child = spawn("connect", server.address, program=SPIED, variables={"CRASH": "browser"})
    child.expect(pexpect.EOF)
    child.close()
    zkui.said.append(child.before.decode())
    assert "bug in zkui" in zkui.said[-1]
