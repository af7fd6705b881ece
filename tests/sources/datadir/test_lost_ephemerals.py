"""A 3.4 snapshot that copied a parent before a session closed, and its children after."""

import struct
import zlib

import pytest

from tests.support.data_directories import SETTINGS, Recorder
from tests.support.releases import classpath_of
from tests.support.servers import Server
from tests.support.witness import witness
from zkui.sources.datadir.directory import DataDirectory

pytestmark = pytest.mark.since("3.4")


def leave_out(snapshot, path):
    """Takes out a node with no data: its path, its value's length, its ACL key and its stat."""
    name = struct.pack(">i", len(path)) + path.encode()
    before, _, after = snapshot.read_bytes()[:-13].partition(name)
    content = before + after[4 + 8 + 60 :]
    snapshot.write_bytes(content + struct.pack(">q", zlib.adler32(content)) + b"\0\0\0\1/")


def test_the_parent_has_the_pzxid_of_the_close(tmp_path):
    with Server(SETTINGS, classpath=classpath_of("3.4")) as server, witness(server) as kazoo:
        recorder = Recorder(server, kazoo)
        kazoo.create("/busy")
        with witness(server) as owner:
            for parent in "/lost", "/deleted", "/replaced":
                owner.create(f"{parent}/child", ephemeral=True, makepath=True)
            kazoo.delete("/deleted/child")
            kazoo.delete("/replaced/child")
            kazoo.create("/replaced/child")
            recorder.write_until_snapshot("/busy")
        zxid = recorder.mark("closed")
        recording = recorder.recording.copy(tmp_path / "data")
    newest = recording.files("snapshot")[-1]
    leave_out(newest, "/lost/child")

    tree = DataDirectory(recording.path).tree(zxid)

    assert tree.base.snapshot.file.path == newest
    assert tree.get("/lost")[1].pzxid == zxid
    for path in "/lost", "/deleted", "/replaced":
        assert tree.get(path)[1] == recording.trees[zxid][path].stat
