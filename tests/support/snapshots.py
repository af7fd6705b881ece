"""Boots a server with counters that would take hours to reach by creating children."""

import shutil
import struct
import zlib

_OPEN_ACL = -1


def restart_with_counters(server, counters):
    """Replaces its tree with empty nodes. `counters` has their paths, parents first."""
    nodes = {"": 0, "/zookeeper": 0, "/zookeeper/quota": 0, **counters}
    # The file's header, then no sessions and no ACLs.
    body = b"ZKSN" + struct.pack(">iqii", 2, -1, 0, 0)
    for path, counter in nodes.items():
        # On disk, cversion is the counter itself.
        stat = struct.pack(">4q3i2q", 0, 0, 0, 0, 0, counter, 0, 0, 0)
        body += _text(path) + _text("") + struct.pack(">q", _OPEN_ACL) + stat
    body += _text("/")
    server.stop()
    folder = server.folder / "data" / "version-2"
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "snapshot.0").write_bytes(body + struct.pack(">q", zlib.adler32(body)) + _text("/"))
    server.start()


def _text(text):
    return struct.pack(">i", len(text.encode())) + text.encode()
