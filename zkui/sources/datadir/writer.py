"""Writes a stream of nodes as a new data directory, which holds one snapshot and no session."""

import contextlib
import os
import struct
import tempfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from zkui.errors import InputError, ZkuiError
from zkui.files import sync_folder
from zkui.sources.datadir.digest import node_digest
from zkui.sources.datadir.files import SNAPSHOT_MAGIC, VERSION_FOLDER
from zkui.sources.datadir.records import FILE_HEADER, FORMAT_VERSION, INT, LONG
from zkui.sources.datadir.snapshots.snapshot import OPEN_ACL_KEY, StoredNode
from zkui.sources.datadir.snapshots.snapshot_ending import DIGEST, END_MARK
from zkui.temporary_files import TemporaryFile, temporary_file
from zkui.termination import uninterrupted
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl, AclEntry
from zkui.znodes.node import Node, owner_of_kind, tree_order
from zkui.znodes.printable import printable
from zkui.znodes.quota import Figures, Limit, limits_path, spell_quota
from zkui.znodes.stat import Stat

_HEADER = FILE_HEADER.pack(SNAPSHOT_MAGIC, FORMAT_VERSION, -1)
_NO_SESSIONS = INT.pack(0)
_ACL_KEY_AND_STAT = struct.Struct(">qqqqqiiiqq")
_DIGEST_VERSION = 2
_CHUNK = 1 << 20

_MAY_BE_THERE = {"myid", "lost+found"}
_NEVER_WRITTEN = Stat._make([0] * len(Stat._fields))


@dataclass
class SnapshotSummary:
    file: Path
    zxid: int
    nodes: int = 0
    """Without /zookeeper and what is below it."""
    bytes: int = 0
    """Of those nodes' data."""


def server_nodes(quotas: Mapping[str, Figures]) -> list[Node]:
    """/zookeeper as on a new server, with these limits, in tree order.

    At its start a server counts each quota's usage, and fills the config node from its own files.
    """
    values = {paths.SYSTEM: b"", paths.QUOTAS: b""}
    for path, figures in quotas.items():
        limits = limits_path(path)
        values |= {each: b"" for each in paths.ancestors(limits) if each != paths.ROOT}
        values[limits] = spell_quota(figures).encode()
        usage = spell_quota({Limit.COUNT: 0, Limit.BYTES: 0})
        values[paths.join(paths.parent(limits), paths.QUOTA_USAGE)] = usage.encode()
    nodes = [Node(path, data, acls.OPEN, stat=_NEVER_WRITTEN) for path, data in values.items()]
    read_only = (AclEntry("world", "anyone", acls.READ),)
    nodes.append(Node(f"{paths.SYSTEM}/config", b"", read_only, stat=_NEVER_WRITTEN))
    return sorted(nodes, key=lambda node: tree_order(node.path))


def require_unused(directory: Path) -> None:
    """Refuse a directory that holds anything but what a member has before its first start."""
    try:
        there = {entry.name for entry in directory.iterdir()} - _MAY_BE_THERE
    except FileNotFoundError:
        return
    except OSError as error:
        raise _cannot_write(directory, error) from None
    if there:
        raise InputError(
            f"{printable(str(directory))} already holds {printable(min(there))}, and a snapshot "
            "never overwrites. Give a new or empty directory."
        )


def write_directory(directory: Path, zxid: int, nodes: Iterable[Node]) -> SnapshotSummary:
    """Write the nodes, each with its ACL and stat, depth first from the root.

    Nothing appears in the directory before the snapshot is whole and on disk.
    """
    summary = SnapshotSummary(directory / VERSION_FOLDER / f"snapshot.{zxid:x}", zxid)
    try:
        folder = directory if directory.exists() else directory.parent
        # The table of ACLs comes before the nodes, but is known only after them.
        with tempfile.TemporaryFile(dir=folder, buffering=_CHUNK) as body:
            acl_keys, digest = _write_nodes(body, nodes, summary)
            body.seek(0)
            with temporary_file(folder) as draft:
                _write_snapshot(draft.stream, acl_keys, body, zxid, digest)
                _publish(draft, summary.file)
    except OSError as error:
        raise _cannot_write(directory, error) from None
    return summary


def _write_nodes(
    stream: IO[bytes], nodes: Iterable[Node], summary: SnapshotSummary
) -> tuple[dict[Acl, int], int]:
    """Returns the key of each ACL but the open one, and the digest of the tree."""
    acl_keys, digest = {acls.OPEN: OPEN_ACL_KEY}, 0
    for node in nodes:
        assert node.acl and node.stat
        czxid, mzxid, ctime, mtime, version, _, aversion, _, _, _, pzxid = node.stat
        owner = owner_of_kind(node.kind, node.ttl)
        stat = czxid, mzxid, ctime, mtime, version, node.sequence, aversion, owner, pzxid
        key = acl_keys.setdefault(node.acl, len(acl_keys))
        path = _buffer(node.path.rstrip("/").encode())
        stream.write(path + _buffer(node.data) + _ACL_KEY_AND_STAT.pack(key, *stat))
        digest += node_digest(StoredNode(node.path, node.data, node.acl, *stat))
        if not paths.is_within(node.path, paths.SYSTEM):
            summary.nodes += 1
            summary.bytes += len(node.data or b"")
    stream.write(END_MARK)
    del acl_keys[acls.OPEN]
    return acl_keys, digest


def _write_snapshot(
    stream: IO[bytes], acl_keys: Mapping[Acl, int], body: IO[bytes], zxid: int, digest: int
) -> None:
    checksum = zlib.adler32(b"")

    def write(chunk: bytes) -> None:
        nonlocal checksum
        checksum = zlib.adler32(chunk, checksum)
        stream.write(chunk)

    write(_HEADER + _NO_SESSIONS + INT.pack(len(acl_keys)))
    for acl, key in acl_keys.items():
        write(LONG.pack(key) + INT.pack(len(acl)) + b"".join(map(_acl_entry, acl)))
    while chunk := body.read(_CHUNK):
        write(chunk)
    write(LONG.pack(checksum) + END_MARK)
    # A server before 3.6 stops reading here. The last zxid, which 3.9 adds, is optional.
    write(DIGEST.pack(zxid, _DIGEST_VERSION, digest))
    write(LONG.pack(checksum) + END_MARK)
    stream.flush()
    os.fsync(stream.fileno())


def _publish(draft: TemporaryFile, file: Path) -> None:
    """Makes the folders and moves the draft there, or leaves everything as it was."""
    directory = file.parent.parent
    with uninterrupted(), contextlib.ExitStack() as unless_done:
        # This fails if version-2 has appeared meanwhile.
        for folder in [file.parent] if directory.exists() else [directory, file.parent]:
            folder.mkdir(mode=0o700)
            unless_done.callback(folder.rmdir)
        draft.named().rename(file)
        unless_done.pop_all()
    for folder in file.parent, directory:
        sync_folder(folder)


def _acl_entry(entry: AclEntry) -> bytes:
    names = _buffer(entry.scheme.encode()) + _buffer(entry.id.encode())
    return INT.pack(entry.permissions) + names


def _buffer(data: bytes | None) -> bytes:
    return INT.pack(-1) if data is None else INT.pack(len(data)) + data


def _cannot_write(directory: Path, error: OSError) -> ZkuiError:
    return ZkuiError(f"Cannot write {printable(str(directory))}: {error.strerror or error}.")
