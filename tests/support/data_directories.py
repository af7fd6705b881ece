"""Data directories that real servers wrote, with what an independent client read meanwhile.

The `recording` fixture is one for each of 3.4, 3.8 and 3.9, after `_known_work`. They are shared:
to change the files, take a `copy`. For other work, put a `Recorder` on a server of your own.
"""

import contextlib
import functools
import gzip
import shutil
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cramjam
from kazoo.exceptions import NodeExistsError, NoNodeError
from kazoo.protocol.serialization import Create
from kazoo.protocol.states import ZnodeStat
from kazoo.security import ACL, OPEN_ACL_UNSAFE, make_acl, make_digest_acl

from tests.support.releases import classpath_of
from tests.support.servers import Server
from tests.support.waiting import eventually
from tests.support.witness import witness

RELEASES = ("3.4", "3.8", "3.9")
LOGIN = [("digest", "alice:secret")]
PRIVATE = [make_digest_acl("alice", "secret", all=True), make_acl("world", "anyone", read=True)]
_SNAPPY_HEADER = 16
_FEW = 15
HOUR = 3_600_000
SETTINGS = {"snapCount": 100, "preAllocSize": 16}


class SeenNode(NamedTuple):
    data: bytes | None
    acl: list[ACL]
    stat: ZnodeStat


@dataclass
class Recording:
    release: str
    path: Path
    """The server's dataDir, which holds version-2."""
    marks: dict[str, int] = field(default_factory=dict)
    """The zxid of the last transaction of each named step."""
    trees: dict[int, dict[str, SeenNode]] = field(default_factory=dict)
    """Every node by its path, /zookeeper included, at the zxid of each mark."""
    sessions: dict[str, int] = field(default_factory=dict)

    def files(self, kind):
        """The files of a kind, "snapshot" or "log", oldest first."""
        found = (self.path / "version-2").glob(f"{kind}.*")
        return sorted(found, key=zxid_of)

    def copy(self, path):
        shutil.copytree(self.path, path)
        return Recording(self.release, path, self.marks, self.trees, self.sessions)


def zxid_of(file):
    return int(file.name.split(".")[1], 16)


def read_tree(kazoo, leaf=None):
    """The zxid and every node at it, but for those below any node named `leaf`.

    Reads again if anything was written meanwhile.
    """
    while True:
        kazoo.sync("/")
        kazoo.exists("/")
        zxid, tree, level = kazoo.last_zxid, {}, ["/"]
        with contextlib.suppress(NoNodeError):
            while level:
                reads = kazoo.get_async, kazoo.get_acls_async, kazoo.get_children_async
                replies = {path: [read(path) for read in reads] for path in level}
                level = []
                for path, (value, acl, children) in replies.items():
                    data, stat = value.get()
                    tree[path] = SeenNode(data, acl.get()[0], stat)
                    if path.rpartition("/")[2] != leaf:
                        level += [f"{path.rstrip('/')}/{name}" for name in children.get()]
            if kazoo.last_zxid == zxid:
                return zxid, tree


class _CreateContainer(Create):
    type = 19


class _CreateWithTtl(NamedTuple):
    create: Create
    ttl: int
    type = 21
    deserialize = Create.deserialize

    def serialize(self):
        return self.create.serialize() + struct.pack(">q", self.ttl)


def create_container_async(kazoo, path, data):
    return _send(kazoo, _CreateContainer(path, data, OPEN_ACL_UNSAFE, 4))


def create_with_ttl_async(kazoo, path, data, ttl):
    return _send(kazoo, _CreateWithTtl(Create(path, data, OPEN_ACL_UNSAFE, 5), ttl))


def create_container(kazoo, path, data=b""):
    return create_container_async(kazoo, path, data).get()


def create_with_ttl(kazoo, path, data=b"", ttl=HOUR):
    return create_with_ttl_async(kazoo, path, data, ttl).get()


def _send(kazoo, request):
    result = kazoo.handler.async_result()
    kazoo._call(request, result)
    return result


class Recorder:
    """Notes the tree of a running server at each `mark`."""

    def __init__(self, server, kazoo):
        self.server, self.kazoo = server, kazoo
        self.recording = Recording("{}.{}".format(*server.release), server.folder / "data")

    def mark(self, name):
        zxid, tree = read_tree(self.kazoo)
        self.recording.marks[name], self.recording.trees[zxid] = zxid, tree
        return zxid

    def write_until_snapshot(self, path):
        """Sets the node until the server has written another snapshot, and logged after it."""
        snapshots = functools.partial(self.recording.files, "snapshot")
        while True:
            before = snapshots()
            while snapshots() == before:
                self.kazoo.set(path, b"busy")
            eventually(lambda: is_finished(snapshots()[-1]))
            zxid = self.kazoo.set(path, b"busy").mzxid
            # If the snapshot was slow to begin, the next could come amid the caller's work.
            log = zxid_of(self.recording.files("log")[-1])
            if zxid - log < _FEW and log - zxid_of(snapshots()[-1]) < _FEW:
                return


def is_finished(snapshot):
    """Whether a snapshot ends in a seal."""
    content = snapshot.read_bytes()
    with contextlib.suppress(EOFError, cramjam.DecompressionError):
        if snapshot.suffix == ".gz":
            content = gzip.decompress(content)
        elif snapshot.suffix == ".snappy":
            blocks, content = content[_SNAPPY_HEADER:], b""
            while blocks:
                end = 4 + int.from_bytes(blocks[:4])
                content += bytes(cramjam.snappy.decompress_raw(blocks[4:end]))
                blocks = blocks[end:]
        return content.endswith(b"\0\0\0\1/")
    return False


def record(release, path, settings=None):
    """Does the known work on a new server, kills it, and copies its data directory to `path`."""
    with Server({**SETTINGS, **(settings or {})}, classpath=classpath_of(release)) as server:
        with witness(server, auth_data=LOGIN) as kazoo:
            recorder = Recorder(server, kazoo)
            _known_work(recorder)
        with witness(server, auth_data=LOGIN) as kazoo:
            recorder.kazoo = kazoo
            recorder.recording.sessions["last"] = kazoo.client_id[0]
            kazoo.create("/members/last", b"host-c", ephemeral=True)
            recorder.mark("end")
            # The session is still open in the files.
            recording = recorder.recording.copy(path)
    return recording


def _known_work(recorder):
    kazoo, mark, sessions = recorder.kazoo, recorder.mark, recorder.recording.sessions
    sessions["main"] = kazoo.client_id[0]
    mark("empty")
    for path in "/config", "/members", "/queue", "/busy":
        kazoo.create(path)
    kazoo.create("/config/x", b'{"limit": 1}')
    kazoo.create("/config/x/child", b"child")
    kazoo.create("/config/null", None)
    kazoo.create("/config/größe", b"\0\xff")
    kazoo.create("/config/private", b"private", PRIVATE)
    mark("created")
    kazoo.set("/config/x", b'{"limit": 2}')
    mark("set")
    kazoo.set_acls("/config/x", PRIVATE)
    mark("acl")
    items = [kazoo.create("/queue/item-", b"item", sequence=True) for _ in range(3)]
    kazoo.delete(items[0])
    mark("queue")
    recorder.write_until_snapshot("/busy")
    mark("first snapshot")

    multi = kazoo.transaction()
    multi.check("/config/x", 1)
    multi.create("/config/y", b"y")
    multi.set_data("/config/x", b'{"limit": 3}')
    multi.delete(items[1])
    multi.commit()
    mark("multi")
    multi = kazoo.transaction()
    multi.create("/config/never", b"never")
    multi.delete("/missing")
    multi.commit()
    mark("failed multi")
    with contextlib.suppress(NodeExistsError):
        kazoo.create("/config/x", b"never")
    mark("failed create")
    with witness(recorder.server) as member:
        sessions["member"] = member.client_id[0]
        member.create("/members/a", b"host-a", ephemeral=True)
        member.create("/members/b", b"host-b", ephemeral=True)
        mark("ephemerals")
    mark("session closed")
    kazoo.create("/zookeeper/quota/queue")
    kazoo.create("/zookeeper/quota/queue/zookeeper_limits", b"count=100,bytes=-1")
    kazoo.create("/zookeeper/quota/queue/zookeeper_stats", b"count=0,bytes=0")
    kazoo.create("/queue/item-", b"item", sequence=True)
    mark("quota")
    if recorder.server.release >= (3, 5):
        create_container(kazoo, "/container", b"container")
        kazoo.create("/container/child")
        create_with_ttl(kazoo, "/ttl", b"ttl", 1000 * HOUR)
        create_container(kazoo, "/emptied")
        kazoo.create("/emptied/child")
        mark("types")
        kazoo.delete("/emptied/child")
        eventually(lambda: not kazoo.exists("/emptied"))
        mark("container removed")
    recorder.write_until_snapshot("/busy")
    mark("before delete")

    kazoo.delete("/config/x/child")
    kazoo.delete("/config/x")
    mark("deleted")
    recorder.write_until_snapshot("/busy")
    kazoo.create("/config/x", b"again")
    mark("created again")
