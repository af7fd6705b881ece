"""Files that released versions wrote or took, which every later one must open.

A fixture is never edited. A new format, or a new key, gets a new one beside it.
"""

import contextlib
import io
import json
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from platformdirs import user_state_path

from tests.support import export_v1
from tests.support.profiles import load_profiles
from tests.support.prompt import CTRL_D, UP, Prompt
from tests.support.transfers import succeed, tree_of
from zkui.connections.profile import (
    Endpoint,
    Kerberos,
    Login,
    PasswordSource,
    Profile,
    Ssh,
    Tls,
)
from zkui.connections.requests import Mode
from zkui.job import Job
from zkui.live.bookmarks import bookmarks_of, toggle_bookmark
from zkui.sources.export.reader import read_file
from zkui.sources.export.writer import Origin, write_export
from zkui.writes.plan import Action, Change
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import open_journal
from zkui.znodes import acl
from zkui.znodes.acl import OPEN, AclEntry
from zkui.znodes.node import Node, NodeKind

FORMATS = Path(__file__).parent / "fixtures" / "formats"
ZK1 = (Endpoint("zk1.example.com"),)
GATE = Ssh("gate.example.com", "ops", 2222)
OPEN_AND_IP = acl.parse("world:anyone:cdrwa,ip:10.0.0.1:r")


@pytest.fixture
def state():
    return user_state_path("zkui", ensure_exists=True)


@pytest.fixture
def journal_file(state):
    file = state / "undo" / "journal.sqlite"
    file.parent.mkdir()
    change_journal(file, (FORMATS / "journal-v1.sql").read_text("utf-8"))
    # Entries expire.
    change_journal(file, f"UPDATE entry SET time = {time.time()}")
    return file


def change_journal(file, script):
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.executescript(script)


def test_profiles_1_with_verify_hostname(config_file):
    shutil.copy(FORMATS / "profiles-v1-verify-hostname.yaml", config_file)
    assert load_profiles()["unchecked"].tls == Tls(verify_hostname=False)


def test_profiles_1(config_file):
    shutil.copy(FORMATS / "profiles-v1.yaml", config_file)
    here, home = config_file.parent, Path.home()
    pair = (Endpoint("zk1.example.com", 2182), Endpoint("zk2.example.com"))
    stores = Tls(keystore=here / "ops.p12", truststore=here / "trust.jks")
    typed = PasswordSource

    def variable(name):
        return PasswordSource(env=name)

    def command(entry):
        return PasswordSource(command=f"pass show {entry}")

    assert list(load_profiles().values()) == [
        Profile("plain", pair, "/kafka"),
        Profile("merged", pair, "/kafka", tls=Tls(), kerberos=Kerberos(), ssh=GATE),
        Profile("switched-off", (Endpoint("127.0.0.1"),)),
        Profile(
            "tuned",
            (*ZK1, Endpoint("::1", 2281)),
            "/app",
            protected=True,
            read_only=True,
            undo=False,
            max_request=4194304,
            timeout=0.5,
            connect_timeout=5,
            session_timeout=60,
            admin_port=8443,
            admin_tls=True,
        ),
        Profile(
            "typed",
            ZK1,
            digest=Login("ops", typed("007")),
            sasl=Login("bob", typed("no")),
            tls=Tls(here / "ca.pem", here / "ops.pem", home / "ops.key", typed("k"), version="1.2"),
        ),
        Profile(
            "from_variables",
            ZK1,
            digest=Login("ops", variable("D")),
            sasl=Login("bob", variable("S")),
            tls=stores._replace(
                truststore=Path("/etc/trust.jks"),
                key_password=variable("K"),
                keystore_password=variable("KS"),
                truststore_password=variable("TS"),
                version="1.3",
            ),
        ),
        Profile(
            "from_commands",
            ZK1,
            digest=Login("ops", command("d")),
            sasl=Login("bob", command("s")),
            tls=stores._replace(
                key_password=command("k"),
                keystore_password=command("ks"),
                truststore_password=command("ts"),
            ),
        ),
        Profile(
            "far",
            ZK1,
            digest=Login("ops"),
            kerberos=Kerberos("ops@EXAMPLE.COM", here / "ops.keytab", "zk"),
            ssh=GATE._replace(key=home / ".ssh/gate"),
            tls=stores._replace(keystore_password=typed("ks"), truststore_password=typed("ts")),
        ),
    ]


def test_export_1():
    snapshot = read_file(export_v1.FIXTURE, Job())
    assert (snapshot.root, snapshot.scope) == ("/config", export_v1.FIXTURE_SCOPE)
    assert snapshot.nodes == export_v1.FIXTURE_NODES


def test_export_1_gzipped_with_no_acls_and_each_style_of_block():
    assert read_file(FORMATS / "export-v1-no-acl.yaml.gz", Job()).nodes == [
        Node("/plain", b"null"),
        Node("/plain/a: b #c", bytes(70)),
        Node("/plain/indented", b" a\nb\n"),
        Node("/plain/kept", b"a\n\n"),
        Node("/plain/masked", b"m"),
        Node("/plain/stripped", b"a\nb"),
    ]


def test_export_1_with_a_masked_digest():
    masked = (AclEntry("digest", "v:x", 31), AclEntry("world", "anyone", 1))
    contents = read_file(FORMATS / "export-v1-masked.yaml", Job()).nodes
    assert contents == [Node("/plain/masked", b"m", masked)]


def test_export_1_cannot_say_its_chroot_or_quotas():
    snapshot = read_file(export_v1.FIXTURE, Job())
    assert (snapshot.chroot, snapshot.quotas) == (None, None)


def test_export_2_is_read_and_still_written():
    file = FORMATS / "export-v2.yaml"
    snapshot = read_file(file, Job())
    assert (snapshot.root, snapshot.chroot) == ("/kafka/brokers", "/kafka")
    soft = {"count": 1000, "bytes": 5_000_000_000}
    hard = {"countHardLimit": 2000, "byteHardLimit": 8_000_000_000}
    assert snapshot.quotas == {"/ids": {}, "/topics": soft | hard}
    assert snapshot.nodes == [
        Node("/kafka/brokers", None, OPEN),
        Node("/kafka/brokers/ids", None, OPEN, sequence=2**31 - 1),
        Node("/kafka/brokers/seqid", b"", OPEN, version=1042),
        Node("/kafka/brokers/topics", b"", OPEN),
        Node("/kafka/brokers/topics/orders", b'{"version":3}', OPEN),
    ]
    stream, origin = io.BytesIO(), Origin(snapshot.chroot, snapshot.quotas)
    write_export(stream, snapshot.root, snapshot.nodes, snapshot.scope, origin=origin)
    assert stream.getvalue() == file.read_bytes()


def test_export_2_with_containers_and_ttl_nodes():
    file = FORMATS / "export-v2-types.yaml"
    contents = read_file(file, Job())
    assert contents.nodes == [
        Node("/app", b"", OPEN),
        Node("/app/lease", b"web-1", OPEN, kind=NodeKind.TTL, ttl=2**40 - 1),
        Node("/app/locks", None, OPEN, sequence=7, kind=NodeKind.CONTAINER),
    ]
    stream = io.BytesIO()
    write_export(stream, contents.root, contents.nodes)
    assert stream.getvalue() == file.read_bytes()


def test_export_2_with_quotas_that_could_not_be_read():
    snapshot = read_file(FORMATS / "export-v2-unknown-quotas.yaml", Job())
    assert (snapshot.chroot, snapshot.quotas, snapshot.notes) == ("/", None, [])


def test_journal_1_lists_its_entries(journal_file):
    entries = History(Profile("prod", ZK1)).entries()
    assert [(e.id, e.description, e.state, e.reverts, e.counts) for e in entries] == [
        (7, "set /app", "done", None, {"set data": 1}),
        (6, "deleteall /old", "done", None, {"delete": 3}),
        (5, "delete /k/vault", "done", None, {"delete": 1}),
        (4, "txn on /k/e, /k/s-, /k/se- and 3 more", "done", None, {"create": 6}),
        (3, "undo of set /app", "done", 2, {"set data": 1}),
        (2, "set /app", "undone", None, {"set data": 1}),
        (
            *(1, "import app.yaml into prod:/app", "done", None),
            {"set ACL": 1, "set data": 1, "create": 1, "delete": 2},
        ),
    ]
    assert list(map(tuple, entries[0].fingerprint.nodes)) == [("/app", 127, 1799062630692)]
    far = Profile("far", (Endpoint("zk1.internal"),), "/kafka", ssh=GATE)
    assert [(e.id, e.state) for e in History(far).entries()] == [(8, "incomplete")]


def test_journal_1_holds_each_action_and_each_kind_of_node(journal_file):
    def batches(entry):
        return [(zxid, changes) for zxid, changes, *_ in open_journal().batches(entry)]

    def created(path, mode, ttl=0):
        return Change(Action.CREATE, path, None, OPEN, number=ttl, mode=mode)

    job = "/app/jobs/job-0000000004"
    imported = [
        Change(Action.SET_DATA, "/app", b"new", old_data=b"old", aversion=0),
        Change(Action.CREATE, "/app/café", b"", OPEN),
        Change(Action.DELETE, job, old_data=b"\xff\n", old_acl=OPEN, aversion=0),
        Change(Action.DELETE, "/app/jobs", old_acl=OPEN, number=5, aversion=0),
    ]
    assert batches(1) == [
        (152, [Change(Action.SET_ACL, "/app", acl=OPEN_AND_IP, old_acl=OPEN, aversion=0)]),
        (153, imported),
    ]
    assert batches(4)[0][1] == [
        created("/k/e", Mode.EPHEMERAL),
        created("/k/s-0000000002", Mode.SEQUENTIAL),
        created("/k/se-0000000003", Mode.EPHEMERAL_SEQUENTIAL),
        created("/k/c", Mode.CONTAINER),
        created("/k/t", Mode.TTL, 60000),
        created("/k/st-0000000006", Mode.TTL_SEQUENTIAL, 60000),
    ]
    assert batches(5) == [(165, [Change(Action.DELETE, "/k/vault", reversible=False)])]
    # A batch whose reply never came has no zxid.
    assert batches(8) == [(None, [Change(Action.SET_DATA, "/topic", b"b", old_data=b"a")])]


def test_journal_1_is_undone_and_added_to(journal_file, server, other, root):
    # The entry is moved to this server, which undo would otherwise know for another one.
    stat = other.exists(root)
    hosts, witnesses = json.dumps([server.address]), json.dumps([["/", stat.czxid, stat.ctime]])
    change_journal(
        journal_file,
        f"UPDATE entry SET hosts = '{hosts}', chroot = '{root}', witnesses = '{witnesses}' "
        f"WHERE id = 6; UPDATE batch SET zxid = {stat.czxid} WHERE entry = 6",
    )
    succeed("undo", server.address + root, "--yes")

    job = "/jobs/job-0000000004"
    assert tree_of(other, f"{root}/old") == {"": None, "/jobs": b"", job: b"\xff\n"}
    assert [entry.id.scheme for entry in other.get_acls(f"{root}/old{job}")[0]] == ["world", "ip"]
    assert other.create(f"{root}/old/jobs/job-", sequence=True).endswith("job-0000000005")
    listed = json.loads(succeed("undo", server.address + root, "--list", "--json").stdout)
    assert [(entry["id"], entry["state"]) for entry in listed] == [(9, "done"), (6, "undone")]


def test_bookmarks_1(state):
    shutil.copy(FORMATS / "bookmarks-v1.json", state / "bookmarks.json")
    assert bookmarks_of("prod") == ["/app", "/config/café"]
    toggle_bookmark("prod", "/app")
    assert bookmarks_of("prod") == ["/config/café"]
    assert bookmarks_of("zk1:2181/kafka") == ["/brokers/ids"]


def test_history_1(state, server):
    shutil.copy(FORMATS / "history-v1", state / "history")
    prompt = Prompt(server.address).ready()
    for line in "grep 'a b' /app", "set /app", "get /app/café", "ls /app":
        prompt.type(UP, expecting=f"> {line}")
    prompt.type("\x15", expecting=">")
    prompt.type(CTRL_D)
    assert prompt.status() == 0
