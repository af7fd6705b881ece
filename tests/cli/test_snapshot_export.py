"""`export --snapshot`, judged by the servers that start from it."""

import json
import stat
import struct
import subprocess
import zlib

import pytest

from tests.support.commands import ZKUI
from tests.support.data_directories import LOGIN, PRIVATE, RELEASES, read_tree
from tests.support.releases import classpath_of
from tests.support.restored import digest_mismatches, started_from
from tests.support.servers import Server
from tests.support.transfers import export_text, fail, succeed
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.demo.installation import find_java
from zkui.operations.snapshot_export import export_snapshot
from zkui.sources.datadir.writer import write_directory
from zkui.sources.opening import Place
from zkui.terminal.operator import TerminalOperator

pytestmark = pytest.mark.zookeeper("Keeper has another kind of snapshot.")

PLAIN = export_text("/app", "/: a")


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """A live tree as a client read it, and the directory that it was exported to."""
    folder = tmp_path_factory.mktemp("moved")
    with Server() as server, witness(server, auth_data=LOGIN) as kazoo:
        kazoo.set("/", b"root")
        kazoo.create("/queue/größe", b"\0\xff", makepath=True)
        kazoo.create("/null", None)
        kazoo.create("/zookeeper-like", b"x" * 1_000_000)
        kazoo.create("/private", b"one")
        kazoo.set("/private", b"two")
        kazoo.set_acls("/private", PRIVATE)
        kazoo.set_acls("/zookeeper/quota", PRIVATE[:1])
        for _ in range(5):
            kazoo.delete(kazoo.create("/queue/item-", sequence=True))
        lock = kazoo.create("/queue/lock-", ephemeral=True, sequence=True)
        script = (
            "addauth digest alice:secret\nsetquota -n 100 /queue\n"
            f"export / --snapshot {folder / 'data'}\n"
        )
        result = succeed("shell", server.address, input=script)
        assert "Left out 1 ephemeral node." in result.stderr
        assert "Warning" not in result.stderr
        _, tree = read_tree(kazoo)
    del tree[lock]
    queue = tree["/queue"].stat
    queue = queue._replace(numChildren=1, cversion=queue.cversion + 1)
    return folder / "data", tree | {"/queue": tree["/queue"]._replace(stat=queue)}


def without_system(tree):
    return {path: node for path, node in tree.items() if path.split("/")[1] != "zookeeper"}


@pytest.mark.parametrize("release", RELEASES)
def test_a_live_tree_is_moved_exactly(moved, release):
    directory, tree = moved
    with started_from(directory, release) as server:
        with witness(server, auth_data=LOGIN) as kazoo:
            _, found = read_tree(kazoo)
            assert without_system(found) == without_system(tree)
            assert found["/zookeeper/quota"].acl == PRIVATE[:1]
            quota = "/zookeeper/quota/queue/zookeeper_"
            assert found[f"{quota}limits"].data == b"count=100,bytes=-1"
            assert found[f"{quota}stats"].data.startswith(b"count=2,bytes=2")
            assert kazoo.create("/queue/item-", sequence=True) == "/queue/item-0000000007"
        server.restart()
        with witness(server) as kazoo:
            assert kazoo.exists("/queue/item-0000000007").czxid >> 32 == 1000
        assert release == "3.4" or digest_mismatches(server) == 0


def test_a_past_moment_is_recovered_exactly(recording, tmp_path):
    zxid = recording.marks["before delete"]
    succeed("export", f"{recording.path}@{zxid:#x}", "--snapshot", tmp_path / "data")
    with started_from(tmp_path / "data", recording.release) as server, witness(server) as kazoo:
        kazoo.add_auth(*LOGIN[0])
        found, then = read_tree(kazoo)[1], recording.trees[zxid]
        assert without_system(found) == without_system(then)
        for path in (f"/zookeeper/quota/queue/zookeeper_{each}" for each in ("limits", "stats")):
            assert found[path].data == then[path].data
        if recording.release != "3.4":
            assert digest_mismatches(server) == 0
            kazoo.delete("/container/child")
            eventually(lambda: not kazoo.exists("/container"))


def test_zkcli_reads_it(moved):
    directory, tree = moved
    java = [find_java(), "-cp", classpath_of("3.9"), "org.apache.zookeeper.ZooKeeperMain"]
    with started_from(directory, "3.9") as server:
        script = "get -s /private\nlistquota /queue\ncreate -s /queue/item-\nquit\n"
        command = [*java, "-server", server.address, "-waitforconnection"]
        result = subprocess.run(command, input=script, capture_output=True, text=True, timeout=120)
    said = result.stdout + result.stderr
    assert f"two\ncZxid = {tree['/private'].stat.czxid:#x}\n" in said
    assert "dataVersion = 1\naclVersion = 1\n" in said
    assert "Output quota for /queue count=100,bytes=-1" in said
    assert "Created /queue/item-0000000007" in said


def test_the_server_does_check_the_digest(moved, tmp_path):
    (file,) = moved[0].glob("*/*")
    content = bytearray(file.read_bytes()[:-13])
    content[-1] ^= 1
    (tmp_path / "version-2").mkdir()
    seal = struct.pack(">qi", zlib.adler32(content), 1) + b"/"
    (tmp_path / "version-2" / file.name).write_bytes(content + seal)
    with started_from(tmp_path, "3.9") as server:
        assert digest_mismatches(server) == 1


def test_only_its_owner_may_read_it(moved):
    entries = [moved[0], *sorted(moved[0].rglob("*"))]
    assert [stat.S_IMODE(entry.stat().st_mode) for entry in entries] == [0o700, 0o700, 0o600]


TYPED = export_text(
    "/app/one",
    "/: {data: top, sequence: 2147483646, version: 2000000000, acl: ['world:anyone:cr']}",
    "/implied/box: {data: '', container: true}",
    "/implied/box/item: i",
    "/lease: {data: '', ttl: 1}",
    "/me: {data: '', ephemeral: true}",
)


def test_an_export_keeps_its_place_types_and_counters_of_any_size(tmp_path):
    directory = tmp_path / "data"
    result = succeed("export", "-", "--snapshot", directory, "--epoch", 7, "--json", input=TYPED)
    assert json.loads(result.stdout) == {
        "file": str(directory / "version-2" / "snapshot.700000000"),
        "zxid": "0x700000000",
        "nodes": 7,
        "bytes": 4,
    }
    assert "It holds only /app/one" in result.stderr
    assert "need extendedTypesEnabled=true" in result.stderr
    settings = {"digest.enabled": "false", "serializeLastProcessedZxid.enabled": "false"}
    with started_from(directory, "3.9", settings=settings) as server, witness(server) as kazoo:
        assert kazoo.exists("/app/one").version == 2_000_000_000
        assert kazoo.get_acls("/app/one/implied")[0] == kazoo.get_acls("/app/one")[0]
        succeed("export", server.address, "--snapshot", tmp_path / "again")
        assert kazoo.create("/app/one/n-", sequence=True) == "/app/one/n-2147483646"
        kazoo.delete("/app/one/implied/box/item")
        eventually(lambda: not kazoo.exists("/app/one/implied/box"))
        eventually(lambda: sorted(kazoo.get_children("/app/one")) == ["implied", "n-2147483646"])
    # A client sees such a counter only as a negative cversion.
    with started_from(tmp_path / "again") as server, witness(server) as kazoo:
        assert kazoo.create("/app/one/n-", sequence=True) == "/app/one/n-2147483646"


def test_a_keeper_tree_is_moved_to_zookeeper(keeper, tmp_path):
    with witness(keeper) as old:
        top = old.create("/moved-", b"top", sequence=True)
        old.create(f"{top}/n-", sequence=True)
        old.delete(old.create(f"{top}/n-", sequence=True))
        result = succeed("export", f"{keeper.address}:{top}", "--snapshot", tmp_path / "data")
        assert "Warning" not in result.stderr
        with started_from(tmp_path / "data") as server, witness(server) as new:
            assert new.get(top) == old.get(top)
            assert new.create(f"{top}/n-", sequence=True) == old.create(f"{top}/n-", sequence=True)


def test_no_types_suits_a_server_without_them(tmp_path):
    result = succeed("export", "-", "--snapshot", tmp_path / "data", "--no-types", input=TYPED)
    assert "use --epoch" in result.stderr
    with started_from(tmp_path / "data", "3.4") as server, witness(server) as kazoo:
        for path in "/app/one/lease", "/app/one/implied/box":
            assert kazoo.exists(path).ephemeralOwner == 0


def test_a_chroot_goes_to_its_whole_path(server, other, root, tmp_path):
    other.create(f"{root}/a", b"a")
    succeed("export", server.address + root, "--snapshot", tmp_path / "data")
    with started_from(tmp_path / "data") as new, witness(new) as kazoo:
        assert kazoo.get(f"{root}/a") == other.get(f"{root}/a")
        assert sorted(kazoo.get_children("/")) == [root[1:], "zookeeper"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (PLAIN.replace("nodes:", "exclude: [logs]\nnodes:"), "was exported with --exclude"),
        (PLAIN.replace("nodes:", "depth: 0\nnodes:"), "was exported with --depth"),
        (PLAIN.replace("nodes:", "quotas: null\nnodes:"), "does not know its quotas"),
        (PLAIN.replace("zkui: 2", "zkui: 1"), "as a version 1 export does"),
        (PLAIN.replace("/app", "/zookeeper/quota"), "belongs to the server itself"),
        ("server: {port: 1}", "has no sequence counters"),
        (export_text("/app", "/b: {omitted: unreadable}"), "lacks /app/b, which could not be"),
        (export_text("/app", "/b: {data: '', acl: null}"), "has no ACL for /app/b"),
        (export_text("/app", "/b: {data: '', acl: ['digest:a:x:r']}"), "has a masked digest"),
        (export_text("/app", "/b: {data: '', acl: ['digest:a:pw:r']}"), "not a password"),
        (export_text("/app", "/b: {data: '', acl: ['auth::r']}"), "has no session"),
        (export_text("/app", "/: {data: '', ephemeral: true}"), "nothing to export"),
    ],
)
def test_a_file_that_is_not_whole_is_refused_and_leaves_nothing(text, error, tmp_path):
    (folder := tmp_path / "out").mkdir()
    assert error in fail("export", "-", "--snapshot", folder / "data", input=text)
    assert list(folder.iterdir()) == []


@pytest.mark.since("3.5")
@pytest.mark.parametrize(("acl", "error"), [(PRIVATE, "masked digest"), (PRIVATE[:1], "be read")])
def test_a_live_tree_that_is_partly_hidden_is_refused(server, root, tmp_path, acl, error):
    with witness(server, auth_data=LOGIN) as alice:
        alice.create(f"{root}/private", acl=acl)
        try:
            assert error in fail("export", f"{server.address}:{root}", "--snapshot", tmp_path / "d")
        finally:
            alice.delete(f"{root}/private")
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize(
    "flags",
    [("--depth", 1), ("--exclude", "a"), ("--no-acl",), ("--skip-unreadable",), ("-o", "f")],
)
def test_flags_that_leave_something_out_are_refused(flags, tmp_path):
    error = fail("export", "-", "--snapshot", "d", *flags, input=PLAIN, cwd=tmp_path, status=2)
    assert "cannot go with --snapshot" in error


def test_it_never_overwrites(tmp_path):
    (directory := tmp_path / "data").mkdir()
    (directory / "myid").write_text("1")
    succeed("export", "-", "--snapshot", directory, input=PLAIN)
    before = {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}
    for target, error in (
        (directory, "already holds version-2"),
        (directory / "version-2", "already holds snapshot."),
        (directory / "myid", "Not a directory"),
        (directory / "a" / "b", "No such file or directory"),
    ):
        assert error in fail("export", "-", "--snapshot", target, input=PLAIN)
    assert {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize("deletes", [False, True])
def test_a_write_during_the_export_is_warned_of(
    client, other, root, tmp_path, monkeypatch, capsys, deletes
):
    last = [other.create(f"{root}/n{number:02}") for number in range(20)][-1]

    def with_write(nodes):
        for node in nodes:
            yield node
            if node.path == root and deletes:
                other.delete(last)
            elif node.path == root:
                other.set(last, b"late")

    monkeypatch.setattr(
        "zkui.operations.snapshot_export.write_directory",
        lambda directory, zxid, nodes: write_directory(directory, zxid, with_write(nodes)),
    )
    # At this rate a batch is one node, so the last is asked for long after its parent.
    export_snapshot(Place(client, root), tmp_path / "data", TerminalOperator(False), rate=19)
    assert "1 node changed while the tree was read" in capsys.readouterr().err


def test_logs_that_are_elsewhere_must_be_given(recording_of, tmp_path):
    recording = recording_of("3.9").copy(tmp_path / "old")
    (logs := tmp_path / "logs").mkdir()
    for file in recording.files("log"):
        file.rename(logs / file.name)
    new = tmp_path / "new"
    succeed("export", recording.path, "--log-dir", logs, "--snapshot", new)
    with started_from(new, "3.9") as server, witness(server) as kazoo:
        assert kazoo.get("/config/x")[0] == b"again"


def test_a_directory_without_its_logs_is_taken_only_with_a_moment(moved, tmp_path):
    error = fail("export", moved[0], "--snapshot", tmp_path / "none")
    assert "give it with --log-dir" in error
    assert f"write {moved[0]}@0x3e800000000." in error
    assert not (tmp_path / "none").exists()
    succeed("export", f"{moved[0]}@0x3e800000000", "--snapshot", tmp_path / "moment")
    succeed("export", *moved[0].glob("*/*"), "--snapshot", tmp_path / "file")


def test_a_full_disk_leaves_nothing(tmp_path):
    (folder := tmp_path / "out").mkdir()
    result = subprocess.run(
        ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *ZKUI, "export", "-", "--snapshot", folder],
        input=export_text("/app", f"/: {'x' * 100_000}"),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, list(folder.iterdir())) == (1, [])
    assert f"Cannot write {folder}: File too large." in result.stderr
