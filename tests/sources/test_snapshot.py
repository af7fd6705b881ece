"""Snapshots that real servers wrote, judged by a client and by Apache's SnapshotFormatter."""

import base64
import gzip
import random
import re
import shutil
import struct
import subprocess
import tracemalloc
import zlib

import numpy as np
import pytest
from kazoo.security import make_acl

from tests.support.data_directories import is_finished, read_tree, zxid_of
from tests.support.releases import classpath_of, need
from tests.support.servers import Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.errors import InputError
from zkui.sources.datadir import limits
from zkui.sources.datadir.files import SNAPPY_MAGIC, find_files
from zkui.sources.datadir.records import DamagedFile
from zkui.sources.datadir.snapshots.snapshot import Snapshot
from zkui.sources.datadir.snapshots.snapshot_file import SnapshotChanged

END = b"\0\0\0\1/"
SERVERS = {
    "plain": [],
    "gz": ["-Dzookeeper.snapshot.compression.method=gz", "-Dzookeeper.digest.enabled=false"],
    "snappy": [
        "-Dzookeeper.snapshot.compression.method=snappy",
        "-Dzookeeper.serializeLastProcessedZxid.enabled=false",
    ],
}


def load(path):
    snapshot = Snapshot(find_files(path).snapshots[-1])
    snapshot.check()
    return snapshot


def record(path, data=b"", acl_key=-1):
    fields = struct.pack(f">i{len(path)}si", len(path), path, len(data))
    return fields + data + struct.pack(">q", acl_key) + bytes(60)


def sealed(content):
    return content + struct.pack(">q", zlib.adler32(content)) + END


def made_up(*records, tables=bytes(8)):
    """A file with right checksums, whatever it holds."""
    return sealed(b"ZKSN" + struct.pack(">iq", 2, -1) + tables + b"".join(records) + END)


@pytest.fixture
def load_bytes(tmp_path):
    def load_bytes(content):
        (tmp_path / "snapshot.1").write_bytes(content)
        return load(tmp_path / "snapshot.1")

    return load_bytes


def create_awkward_tree(kazoo):
    """Values that look like records or pass a window of the index, and all lengths of paths."""
    rng = random.Random(1)
    lookalikes = record(b"/false") + record(b"/false/child", b"/x")
    values = [None, b"", b"/", b"/a/b", END, lookalikes, lookalikes[:20], made_up(record(b""))]
    nodes = {f"/{name}": b"" for name in ("a", "ab", "é日本", " ", "n" * 70_000)}
    nodes |= {"/deep" + "/d" * depth: b"d" for depth in range(300)}
    parents = ["/a", "/ab", "/é日本"]
    for number in range(3000):
        path = f"{rng.choice(parents)}/{'x' * rng.randrange(20)}{number}"
        nodes[path] = rng.choice([*values, rng.randbytes(rng.randrange(3000))])
        if rng.random() < 0.1:
            parents.append(path)
    large = [b"/" * 10**6, lookalikes * 6000, bytes(5 * 10**6), rng.randbytes(10**6)]
    nodes |= {f"/ab/large-{number}": value for number, value in enumerate(large)}
    acls = [[make_acl("world", "anyone", all=True)]]
    acls += [[*acls[0], make_acl("ip", f"10.0.0.{host}", read=True)] for host in range(5)]
    for reply in [kazoo.create_async(*node, acl=rng.choice(acls)) for node in nodes.items()]:
        reply.get()
    kazoo.set("/a", b"changed")
    kazoo.set_acls("/ab", acls[1])
    kazoo.delete(kazoo.create("/ab/gone"))
    kazoo.create("/ephemeral", ephemeral=True)


@pytest.fixture(scope="module", params=SERVERS)
def awkward(request, tmp_path_factory):
    """The kind of server, the snapshot that it wrote on a restart, and what a client had read."""
    need("3.4")
    options = ["-Djute.maxbuffer=8000000", *SERVERS[request.param]]
    with Server({}, options, classpath=classpath_of("3.9")) as server:
        with witness(server) as kazoo:
            create_awkward_tree(kazoo)
            zxid, tree = read_tree(kazoo)
            server.restart()
            (file,) = (server.folder / "data/version-2").glob(f"snapshot.{zxid:x}*")
            file = shutil.copy(file, tmp_path_factory.mktemp("snapshot") / file.name)
        return request.param, file, tree


def test_every_node_is_what_a_client_read(awkward):
    _, file, tree = awkward
    snapshot = load(file)
    nodes = list(snapshot.nodes(range(len(snapshot))))
    assert sorted(node.path for node in nodes) == sorted(tree)
    for index, node in enumerate(nodes):
        assert snapshot.find(node.path) == index
        assert snapshot.node(index) == node
        assert snapshot.find(f"{node.path}?") is None
        data, acl, stat = tree[node.path]
        assert node.data == data
        assert node.acl == tuple((*entry.id, entry.perms) for entry in acl)
        children = snapshot.child_counts[index]
        length = max(snapshot.index.data_lengths[index], 0)
        assert stat == (
            *(node.czxid, node.mzxid, node.ctime, node.mtime, node.version),
            *(2 * node.counter - children, node.aversion, node.owner, length, children, node.pzxid),
        )


def test_subtrees_children_and_columns(awkward):
    _, file, tree = awkward
    snapshot = load(file)
    sample = np.arange(0, len(snapshot), 23)
    paths = list(snapshot.paths(sample))
    for index, path in zip(sample.tolist(), paths, strict=True):
        prefix = f"{path.rstrip('/')}/"
        below = {other for other in tree if other.startswith(prefix)} - {path}
        assert set(snapshot.paths(snapshot.subtree(index))) == {path, *below}
        children = {other for other in below if "/" not in other[len(prefix) :]}
        assert set(snapshot.paths(snapshot.children(index))) == children
    (mzxids,) = snapshot.columns("mzxid", indexes=sample)
    assert mzxids.tolist() == [tree[path].stat.mzxid for path in paths]
    assert list(snapshot.paths(snapshot.index.owned)) == ["/ephemeral"]
    owner = tree["/ephemeral"].stat.ephemeralOwner
    assert snapshot.index.owners.tolist() == list(snapshot.sessions) == [owner]


def test_either_part_of_the_ending_may_be_switched_off(awkward):
    kind, file, _ = awkward
    assert kind == "plain" or file.suffix == f".{kind}"
    snapshot, zxid = load(file), zxid_of(file)
    assert snapshot.zxid == snapshot.index.highest_zxid == zxid
    assert (snapshot.digest and snapshot.digest.zxid) == (None if kind == "gz" else zxid)
    assert snapshot.last_zxid == (None if kind == "snappy" else zxid)


def test_a_cut_or_changed_file_is_refused_whatever_its_compression(awkward, load_bytes):
    content, rng = awkward[1].read_bytes(), random.Random(2)
    for position in [*range(20), *rng.sample(range(len(content) - 70), 5)]:
        with pytest.raises(DamagedFile, match=r"snapshot\.1 is damaged at byte"):
            load_bytes(content[:position])
    for position in rng.sample(range(100, len(content) - 50), 5):
        with pytest.raises(DamagedFile):
            load_bytes(content[:position] + rng.randbytes(50) + content[position + 50 :])


def test_unpacking_leaves_no_named_file(awkward, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    snapshot = load(awkward[1])
    assert list(tmp_path.iterdir()) == []
    assert snapshot.path(0) == "/"


def test_unpacking_uses_no_other_folder_than_tmpdir(recording_of, load_bytes, monkeypatch):
    content = gzip.compress(recording_of("3.9").files("snapshot")[0].read_bytes())
    monkeypatch.setenv("TMPDIR", "/no/such/folder")
    with pytest.raises(
        InputError, match=r"/no/such/folder: No such file or directory\. Set TMPDIR"
    ):
        load_bytes(content)


def test_every_release_reads_as_in_apaches_formatter(recording):
    file = [file for file in recording.files("snapshot") if is_finished(file)][-1]
    formatter = "org.apache.zookeeper.server.SnapshotFormatter"
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", classpath_of("3.9"), formatter, "-d", file]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    printed = {
        path: dict(re.findall(r"  (\w+) = (.*)", fields))
        for path, fields in re.findall(r"----\n(/.*)\n((?:  .*\n)+)", output)
    }
    snapshot = load(file)
    assert len(snapshot) == len(printed) > 10
    for node in snapshot.nodes(range(len(snapshot))):
        fields = printed[node.path]
        assert base64.b64decode(fields.get("data", "")) == (node.data or b"")
        names = "cZxid mZxid pZxid ephemeralOwner cversion dataVersion aclVersion"
        numbers = *(node.czxid, node.mzxid, node.pzxid, node.owner % 2**64), node.counter
        expected = [*numbers, node.version, node.aversion]
        assert [int(fields[name], 0) for name in names.split()] == expected
    sessions = re.findall(r"(?m)^(0x\w+), (\d+), \d+$", output)
    assert snapshot.sessions == {int(session, 0): int(timeout) for session, timeout in sessions}


def test_no_cut_or_changed_byte_gives_other_nodes(recording_of, load_bytes):
    content = recording_of("3.9").files("snapshot")[1].read_bytes()
    for position in range(len(content)):
        with pytest.raises(DamagedFile):
            changed = bytes([content[position] ^ 0x10])
            load_bytes(content[:position] + changed + content[position + 1 :])
        # Cut after a seal, it is what an older server writes.
        if len(content) - position not in (21, 54):
            with pytest.raises(DamagedFile):
                load_bytes(content[:position])


def test_a_last_zxid_that_looks_like_the_end_of_the_nodes(load_bytes):
    assert load_bytes(sealed(made_up(record(b"")) + struct.pack(">q", 0x12F))).last_zxid == 0x12F


def test_an_acl_that_came_too_late_for_the_table(load_bytes):
    assert load_bytes(made_up(record(b""), record(b"/late", acl_key=7))).node(1).acl is None


HUGE = struct.pack(">i", 2**31 - 1)
SNAPPY_HEADER = SNAPPY_MAGIC + struct.pack(">ii", 1, 1)
IMPOSSIBLE = {
    "sessions": (made_up(record(b""), tables=HUGE + bytes(4)), "false length"),
    "acls": (made_up(record(b""), tables=bytes(4) + HUGE), "false length"),
    "scheme": (made_up(record(b""), tables=struct.pack(">iiqii", 0, 1, 1, 1, 1) + HUGE), "false"),
    "path": (made_up(record(b""), HUGE + record(b"/a")), "false length"),
    "value": (made_up(record(b""), b"\0\0\0\2/a" + HUGE + bytes(68)), "false length"),
    "negative": (made_up(record(b""), b"\0\0\0\2/a\xff\xff\xff\x00" + bytes(68)), "false length"),
    "short": (made_up(record(b""), record(b"/a")[:-1]), "false length"),
    "no nodes": (made_up(), "no root"),
    "no root": (made_up(record(b"/a")), "root node is missing"),
    "two roots": (made_up(record(b""), record(b"")), "no path"),
    "relative": (made_up(record(b""), record(b"a/b")), "no path"),
    "orphan": (made_up(record(b""), record(b"/a/b")), "does not follow its parent"),
    "order": (made_up(*map(record, (b"", b"/a", b"/bb", b"/a/c"))), "does not follow its parent"),
    "trailing bytes": (made_up(record(b"")) + b"\n", "cut short"),
    "snappy length": (SNAPPY_HEADER + HUGE, "a snappy block claims"),
    "snappy size": (SNAPPY_HEADER + b"\0\0\0\5\xff\xff\xff\xff\x07", "a snappy block claims"),
    "not a snapshot": (gzip.compress(bytes(10**7), mtime=0), "is not a snapshot"),
    "text": (b"<html>Unauthorized</html>", "does not start as a ZooKeeper snapshot"),
    "empty": (b"", "it is empty"),
}


def peak_memory_of_refusal(load_bytes, content, message):
    tracemalloc.start()
    try:
        with pytest.raises(DamagedFile, match=message):
            load_bytes(content)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_an_impossible_file_is_refused_in_little_memory(name, load_bytes):
    assert peak_memory_of_refusal(load_bytes, *IMPOSSIBLE[name]) < 20 * 2**20


def test_many_sessions_are_read_but_a_false_count_builds_none(load_bytes):
    count = 500_000
    sessions = b"".join(struct.pack(">qi", session, 4000) for session in range(count))
    content = made_up(record(b""), tables=struct.pack(">i", count) + sessions + bytes(4))
    assert len(load_bytes(content).sessions) == count
    damaged = content[:16] + struct.pack(">i", count - 1) + content[20:]
    assert peak_memory_of_refusal(load_bytes, damaged, "checksum") < 20 * 2**20


def test_changed_bytes_under_a_right_checksum_cause_no_other_error(recording_of, load_bytes):
    content = recording_of("3.4").files("snapshot")[0].read_bytes()[:-13]
    rng, refused = random.Random(3), 0
    for _ in range(500):
        changed = bytearray(content)
        for position in rng.sample(range(len(content)), 3):
            changed[position] = rng.choice(b"\0\1/\x7f\xff")
        try:
            snapshot = load_bytes(sealed(bytes(changed)))
        except DamagedFile:
            refused += 1
        else:
            assert len(list(snapshot.nodes(range(len(snapshot))))) == len(snapshot)
    assert refused


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_UNPACKED_BYTES", 2**20, "over 100 times its size.* gunzip"),
        ("MIN_FREE_BYTES", 2**62, "too little room. Set TMPDIR"),
        ("MAX_NODES", 1, "more nodes than the limit of 1"),
    ],
)
def test_limits(limit, value, message, load_bytes, monkeypatch):
    content = gzip.compress(made_up(record(b""), record(b"/zeros", bytes(10**7))))
    assert len(load_bytes(content)) == 2
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        load_bytes(content)


def test_a_purged_snapshot_stays_readable(recording_of, tmp_path):
    file = shutil.copy(recording_of("3.9").files("snapshot")[1], tmp_path / "snapshot.1")
    snapshot = Snapshot(find_files(file).snapshots[0])
    file.unlink()
    assert snapshot.node(snapshot.find("/config")).path == "/config"


def test_a_snapshot_that_a_restart_writes_again_is_noticed():
    need("3.4")
    with Server(classpath=classpath_of("3.9")) as server:
        with witness(server) as kazoo:
            kazoo.create("/a")
        server.restart()
        snapshot = load(server.folder / "data")
        assert snapshot.node(snapshot.find("/a")).path == "/a"
        written = snapshot.file.path.stat().st_mtime_ns
        server.restart()
        eventually(lambda: snapshot.file.path.stat().st_mtime_ns != written)
        with pytest.raises(SnapshotChanged, match="Open it again"):
            snapshot.node(0)
