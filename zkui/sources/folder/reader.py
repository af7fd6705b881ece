"""A folder of files, as a `Source`. Only what is asked for is listed or read."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zkui.connections.capabilities import Capability
from zkui.connections.errors import NoAuth, NoNode, ServerError
from zkui.errors import InputError
from zkui.files import read_limited
from zkui.sources.folder.layout import DATA_FILE, HIDDEN, HIDDEN_GLOB
from zkui.sources.stored import Provenance, StoredSource, partial_stat
from zkui.znodes import paths, units
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable
from zkui.znodes.scope import Scope

MAX_FILE_BYTES = 128 * 2**20
_MOST_NAMED = 5


class _FolderEntries(NamedTuple):
    """One folder's entries, by their names as nodes."""

    real: str
    """Its path on disk, without links."""
    children: dict[str, os.DirEntry[str]]
    """Sorted."""
    data_file: os.DirEntry[str] | None
    hidden: list[str]


class FolderSource(StoredSource):
    """A node for each file and folder.

    What cannot be a node reads as unreadable, so that the rest can be browsed. A walk stops there.
    """

    def __init__(self, folder: Path, max_value: int | None = None) -> None:
        super().__init__(str(folder), paths.ROOT)
        self._folder, self._real = folder, os.path.realpath(folder)
        self._max_value = max_value or MAX_FILE_BYTES
        self._problems: dict[str, str] = {}
        try:
            top = _list(self._real)
        except OSError as error:
            raise InputError(printable(f"Cannot read {folder}: {error.strerror}.")) from None
        if not (top.children or top.data_file):
            hidden = ", but for names that start with a dot" if top.hidden else ""
            raise InputError(printable(f"The folder {folder} is empty{hidden}."))
        self._listings = {paths.ROOT: top}

    def supports(self, capability: Capability) -> bool:
        # An empty file stands for null data too.
        return False

    def provenance(self, root: str) -> Provenance:
        if not any(self.walk(root, Scope(depth=0), with_data=False)):
            raise NoNode(NoNode.code, root, f"It is not in {printable(self.name)}.")
        name = self.name if root == paths.ROOT else f"{self.name}:{root}"
        # As an exclusion, so that a diff and --prune leave a server's hidden names alone too.
        known = Provenance(name, root, knows_root=False, scope=Scope((HIDDEN_GLOB,)))
        if (top := self._listings.get(root)) and top.hidden:
            names = units.listed(top.hidden, _MOST_NAMED)
            known.notes.append(f"Left out, like every name that starts with a dot: {names}")
        return known

    def node(self, path: str, *, with_data: bool) -> Node | None:
        try:
            return self._node(path, with_data)
        except OSError as error:
            problem = f"Cannot read {self._on_disk(path)}: {error.strerror}."
        except InputError as error:
            problem = str(error)
        self._problems[path] = printable(problem)
        return Node(path, presence=Presence.UNREADABLE)

    def walk(self, top: str, scope: Scope, *, with_data: bool) -> Iterator[Node]:
        for node in super().walk(top, scope, with_data=with_data):
            if node.presence is Presence.UNREADABLE:
                advice = "" if node.path == top else " Leave it out with --exclude."
                raise InputError(self._problems[node.path] + advice)
            yield node

    def error(self, code: int, path: str | None) -> ServerError:
        if code == NoAuth.code and path in self._problems:
            return NoAuth(code, path, self._problems[path])
        return super().error(code, path)

    def _node(self, path: str, with_data: bool) -> Node | None:
        found = self._find(path)
        if found is None:
            return None
        node, size = Node(path, b"", presence=Presence.IMPLIED), 0
        if isinstance(found, _FolderEntries):
            node.children, file, inner = list(found.children), found.data_file, DATA_FILE
        else:
            file, inner = found, ""
        if file:
            shown = self._on_disk(paths.join(path, inner) if inner else path)
            real, status = self._resolve(file, shown), file.stat()
            if not stat.S_ISREG(status.st_mode):
                raise InputError(f"{shown} is not a regular file.")
            node.presence, size = Presence.PERSISTENT, status.st_size
            if with_data and size > self._max_value:
                raise InputError(
                    f"{shown} has {size:,} bytes, more than the limit of {self._max_value:,}."
                )
            node.data = read_limited(Path(real), self._max_value) if with_data else None
        node.stat = partial_stat(node, len(node.children), size)
        return node

    def _find(self, path: str) -> _FolderEntries | os.DirEntry[str] | None:
        """The folder or the file at a path. Names are looked up in listings, so none leads out."""
        if listing := self._listings.get(path):
            return listing
        unlisted = [path]
        while (above := paths.parent(unlisted[-1])) not in self._listings:
            unlisted.append(above)
        listing = self._listings[above]
        for step in reversed(unlisted):
            if (entry := listing.children.get(paths.name(step))) is None:
                return None
            if illegal := paths.ILLEGAL.search(_name_of(entry)):
                why = f"ZooKeeper does not allow U+{ord(illegal[0]):04X} in a name"
                if "\udc80" <= illegal[0] <= "\udcff":
                    why = "its name is not UTF-8"
                raise InputError(f"{self._on_disk(step)} cannot be a node: {why}.")
            if not entry.is_dir():
                return entry if step == path else None
            listing = self._listings[step] = self._enter(step, entry)
        return listing

    def _enter(self, path: str, entry: os.DirEntry[str]) -> _FolderEntries:
        real = self._resolve(entry, self._on_disk(path))
        if any(self._listings[above].real == real for above in paths.ancestors(path)):
            raise InputError(f"{self._on_disk(path)} leads back to a folder that it is in.")
        return _list(real)

    def _resolve(self, entry: os.DirEntry[str], shown: str) -> str:
        """Its path without links. A link must not bring in a file that the tree leaves out."""
        if not entry.is_symlink():
            return entry.path
        real = Path(os.path.realpath(entry))
        link = f"{shown} is a link to {Path(entry).readlink()}"
        if not real.is_relative_to(self._real):
            raise InputError(f"{link}, which is outside {self._folder}.")
        # Kubernetes mounts each key as a link into `..data`.
        names = real.relative_to(self._real).parts
        if any(name.startswith(HIDDEN) and not name.startswith("..") for name in names):
            raise InputError(f"{link}, which is hidden.")
        if not real.exists():
            raise InputError(f"{link}, which is missing.")
        return str(real)

    def _on_disk(self, path: str) -> str:
        """What the user calls the file of a node."""
        return self.name.rstrip("/") + path


def _list(real: str) -> _FolderEntries:
    with os.scandir(real) as entries:
        named = {_name_of(each): each for each in entries}
    # `ls` prints names as they are, since no server's name holds a control character.
    for name in list(filter(paths.ILLEGAL.search, named)):
        named[printable(name)] = named.pop(name)
    data_file, names = named.pop(DATA_FILE, None), sorted(named)
    children = {name: named[name] for name in names if not name.startswith(HIDDEN)}
    return _FolderEntries(
        real, children, data_file, [name for name in names if name not in children]
    )


def _name_of(entry: os.DirEntry[str]) -> str:
    """Its name as UTF-8, in any locale."""
    return os.fsencode(entry.name).decode(errors="surrogateescape")
