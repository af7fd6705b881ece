"""Writes a stream of nodes as a folder of files, whole or not at all."""

import contextlib
import errno
import functools
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from zkui.errors import InputError, ZkuiError
from zkui.sources.export.writer import ExportSummary
from zkui.sources.folder.layout import DATA_FILE, HIDDEN
from zkui.termination import on_termination, uninterrupted
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable

_REFUSED_NAMES = {
    errno.ENAMETOOLONG: "its name or its path is too long for this file system",
    errno.EEXIST: "this file system takes its name for a sibling's, as it may ignore case",
    errno.EINVAL: "this file system does not allow its name",
    errno.EILSEQ: "this file system does not allow its name",
}
_remove = functools.partial(shutil.rmtree, ignore_errors=True)
_open_privately = functools.partial(os.open, mode=0o600)


class NotAFile(InputError):
    def __init__(self, path: str, why: str) -> None:
        super().__init__(
            f"A folder cannot hold {printable(path)}: {why}. Leave it out with --exclude, or "
            "export to YAML."
        )


def require_empty(folder: Path) -> None:
    """Refuse a folder that holds anything but hidden names, which no node is written to."""
    try:
        there = [each.name for each in folder.iterdir() if not each.name.startswith(HIDDEN)]
    except FileNotFoundError:
        return
    except OSError as error:
        raise _cannot_write(folder, error) from None
    if there:
        raise InputError(
            f"{printable(str(folder))} already holds {printable(min(there))}, and --files never "
            "overwrites. Give a new or empty folder."
        )


def write_folder(folder: Path, root: str, nodes: Iterable[Node]) -> ExportSummary:
    """Write the subtree at `root`, whose nodes come in tree order, for its owner's eyes only."""
    target = Path(os.path.realpath(folder))
    try:
        # An existing folder may be a mount point or the working directory, so it is not replaced.
        beside = target if target.exists() else target.parent
        create = functools.partial(tempfile.mkdtemp, ".tmp", f"{HIDDEN}zkui-", beside)
        with on_termination(create, _remove) as draft:
            try:
                summary = _write_nodes(os.fsencode(draft), root, nodes)
                require_empty(folder)
                _publish(Path(draft), target)
            finally:
                _remove(draft)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    return summary


def _write_nodes(draft: bytes, root: str, nodes: Iterable[Node]) -> ExportSummary:
    summary = ExportSummary()
    for node, following in itertools.pairwise(itertools.chain(nodes, [None])):
        assert node
        if node.presence is Presence.EPHEMERAL:
            if node.path == root:
                raise InputError(f"There is nothing to export: {printable(root)} is ephemeral.")
            summary.ephemerals_left_out += 1
        elif node.presence is Presence.UNREADABLE:
            summary.unreadable.append(node.path)
        elif node.presence is not Presence.EXCLUDED:
            is_parent = following is not None and paths.parent(following.path) == node.path
            _write_node(draft, root, node, is_parent or node.presence is Presence.IMPLIED)
            summary.nodes += 1
            summary.bytes += len(node.data or b"")
    return summary


def _write_node(draft: bytes, root: str, node: Node, is_folder: bool) -> None:
    place = draft
    try:
        if node.path != root:
            place += _checked(node.path, root).encode()
            if is_folder:
                os.mkdir(place, 0o700)  # noqa: PTH102
        if is_folder or node.path == root:
            if not node.data:
                return
            place += f"/{DATA_FILE}".encode()
        with open(place, "xb", opener=_open_privately) as file:
            file.write(node.data or b"")
    except OSError as error:
        if error.errno in _REFUSED_NAMES:
            raise NotAFile(node.path, _REFUSED_NAMES[error.errno]) from None
        raise


def _checked(path: str, root: str) -> str:
    """The path below the top. No server has checked one from a snapshot, which may hold `..`."""
    name = paths.name(path)
    if name.startswith(HIDDEN):
        raise NotAFile(path, "names that start with a dot are not read back")
    if name == DATA_FILE:
        raise NotAFile(path, "a file of that name is its parent's value")
    return paths.check(paths.relative(path, root))


def _publish(draft: Path, target: Path) -> None:
    """Puts the files in their place, or leaves everything as it was."""
    with uninterrupted(), contextlib.ExitStack() as unless_done:
        if draft.parent != target:
            draft.rename(target)
            return
        for entry in list(draft.iterdir()):
            unless_done.callback(entry.rename(target / entry.name).rename, entry)
        unless_done.pop_all()


def _cannot_write(folder: Path, error: OSError) -> ZkuiError:
    return ZkuiError(f"Cannot write {printable(str(folder))}: {error.strerror or error}.")
