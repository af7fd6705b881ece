"""Any file gives a result that can be used, or a ZkuiError."""

import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.mutations import mutated, mutated_json
from zkui.connections.importing.imported_profile import save
from zkui.connections.importing.sources import read_connections
from zkui.connections.java import settings
from zkui.connections.profile import Profile
from zkui.connections.profiles.edits import add_profile, as_yaml, remove_profile
from zkui.connections.profiles.file import read_profiles
from zkui.ensemble.membership import members_in
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.live.bookmarks import bookmarks_of, toggle_bookmark
from zkui.sources.export.file_source import FileSource
from zkui.sources.export.reader import read_file
from zkui.trees.subtree import Subtree
from zkui.writes import preview
from zkui.writes.differences import differences
from zkui.writes.plan import Plan
from zkui.znodes import paths
from zkui.znodes.scope import EVERYTHING

EXPORT = """\
zkui: 1
root: /app
acl: ['world:anyone:cdrwa']
exclude: ['*.tmp', '[a-c]']
depth: 3
nodes:
  /: {data: "top\\n", sequence: 4}
  /a: &same !!binary /u0A/w==
  /a/b: {data: *same, acl: ['digest:ops:x:r', 'ip:10.0.0.0/8:rw']}
  /c: {omitted: unreadable}
  /d: {data: null, ephemeral: true}
complete: true
"""
PLAIN = 'base: &b {port: 80, "[a.b]": x}\nweb:\n  <<: *b\n  hosts: [a, {b: c}]\n  text: |\n    hi\n'
WORLD = {"scheme": "world", "id": "anyone"}
ZK_SHELL = {
    "/a": {"content": "aGk=", "acls": [{"perms": 31, "id": WORLD}]},
    "/a/b": {"content": ""},
}
HEAD = {"path": "/a", "data": "aGk=", "acl": [{**WORLD, "permissions": ["read"]}]}
ZOONAVIGATOR = [{"h": HEAD, "t": [{"h": {"path": "/a/b", "data": None}, "t": []}]}]
PROFILES = """\
profiles:
  prod: &p
    hosts: ['[::1]:2181', zk2]
    chroot: /a
    sasl: {user: ops, password: "x"}
    tls: {keystore: ~/k.p12, keystore_password_env: K, truststore: t.jks, version: 1.3}
    ssh: {host: me@gate:22, key: ~/id}
    admin_port: 8080
  test:
    <<: *p
    timeout: 0.5
  kerberized: {hosts: zk, kerberos: {principal: a@B, keytab: a}, ssh: "[::1]:22"}
"""
TUNNEL = {"sshHost": "gate", "sshPort": 22, "sshUsername": "me", "sshKeyFilePath": "~/id"}
PRETTYZOO = {
    "alias": "Prod",
    "host": "zk1",
    "port": 2181,
    "aclList": ["digest:ops:pw"],
    "connectionConfig": {"connectionTimeout": 1500, "sessionTimeout": 9000},
}
TUNNELLED = {
    "sshTunnelEnabled": True,
    "sshTunnelConfig": {**TUNNEL, "remoteHost": "::1", "remotePort": 2181},
}
JAVA = """\
zookeeper.client.secure=true
zookeeper.ssl.keyStore.location=~/k.jks
zookeeper.ssl.keyStore.passwordPath=jaas
zookeeper.ssl.trustStore.location=t.jks
zookeeper.ssl.enabledProtocols=TLSv1.2,TLSv1.3
java.security.auth.login.config=file://jaas
"""
DIGEST_JAAS = """Client { org.apache.zookeeper.server.auth.DigestLoginModule required
  username="${user.name}" password="a\\101"; };"""
KERBEROS_JAAS = """Client { com.sun.security.auth.module.Krb5LoginModule required
  useKeyTab=true keyTab="${user.home}/k" principal="a@B"; };"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "input"


@example(EXPORT.replace("top", "other").encode())
@given(
    mutated(EXPORT, PLAIN).map(str.encode)
    | mutated_json(ZK_SHELL, ZOONAVIGATOR).map(json.dumps).map(str.encode)
    | mutated(gzip.compress(EXPORT.encode(), mtime=0), EXPORT.encode("utf-16"))
)
def test_a_tree_in_any_format(file, content):
    file.write_bytes(EXPORT.encode())
    good = read_file(file, Job())
    file.write_bytes(content)
    try:
        snapshot = read_file(file, Job())
    except ZkuiError as error:
        assert str(error).startswith(f"{file}, line ")
        return
    for node in snapshot.nodes:
        assert paths.is_within(paths.check(node.path), snapshot.root)
    sides = [Subtree(FileSource(contents), contents.root) for contents in (good, snapshot)]
    for change in differences(*sides, EVERYTHING, Job()).changes:
        assert all(line.text.encode() for line in preview.lines(change, Plan("")))


@given(mutated(PROFILES))
def test_profiles_are_read_and_edited_or_left_alone(config_file, text):
    for edit in (
        lambda: [as_yaml(p) for p in read_profiles().values() if isinstance(p, Profile)],
        lambda: add_profile(Profile("new", read_profiles()["test"].hosts)),
        lambda: remove_profile("kerberized"),
    ):
        config_file.write_bytes(text.encode())
        try:
            if isinstance(read_profiles().get("test"), Profile):
                edit()
        except ZkuiError:
            assert config_file.read_bytes() == text.encode()


@given(mutated_json({"servers": [PRETTYZOO]}, {"servers": [TUNNELLED]}))
def test_prettyzoos_connections(file, config_file, content):
    config_file.unlink(missing_ok=True)
    file.write_text(json.dumps(content))
    with suppress(ZkuiError):
        for arrival in read_connections(file, None, None):
            save(arrival)
            assert isinstance(read_profiles()[arrival.name], Profile)


@given(
    st.tuples(mutated(JAVA), st.just(DIGEST_JAAS))
    | st.tuples(st.just(JAVA), mutated(DIGEST_JAAS, KERBEROS_JAAS)),
    st.booleans(),
)
def test_javas_settings_as_a_file_or_as_flags(file, texts, as_flags):
    properties, jaas = texts
    file.write_bytes(properties.encode())
    file.with_name("jaas").write_bytes(jaas.encode())
    flags = {"JVMFLAGS": " -D".join(["", *properties.split("\n")])}
    with suppress(ZkuiError):
        found = settings.gather(None, flags) if as_flags else settings.gather(file, {})
        assert as_yaml(settings.apply(found, Profile("p", ())))


@given(mutated("# a\nserver.1=a:1:2:participant;3\nserver.2 = b:1:2;3\nversion=1f\n"))
def test_a_list_of_members(file, text):
    file.write_bytes(text.encode())
    with suppress(ZkuiError):
        assert "server." in members_in(file)


@given(mutated_json({"format": 1, "profiles": {"prod": ["/a", "/b"], "test": ["/c"]}}))
def test_bookmarks(tmp_path, content):
    (folder := tmp_path / "xdg/state/zkui").mkdir(parents=True, exist_ok=True)
    (folder / "bookmarks.json").write_text(json.dumps(content))
    try:
        marked = bookmarks_of("prod")
    except ZkuiError:
        with pytest.raises(ZkuiError):
            toggle_bookmark("prod", "/new")
        assert (folder / "bookmarks.json").read_text() == json.dumps(content)
    else:
        assert all(path.startswith("/") and path.encode() for path in marked)
