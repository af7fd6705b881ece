"""The base of every source that is read from disk and never changes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple, TypeVar

from zkui.connections.capabilities import Capability
from zkui.connections.errors import NoAuth, NoNode, ServerError
from zkui.connections.replies import Value
from zkui.sources.subtree_sizes import SubtreeSizes
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence
from zkui.znodes.quota import Figures
from zkui.znodes.scope import EVERYTHING, Scope
from zkui.znodes.stat import NO_ZXID, Stat

T = TypeVar("T")


@dataclass
class Provenance:
    """What is known about a subtree besides its nodes: where it is from, and what it lacks."""

    name: str
    root: str
    """The whole path that its top had on the server."""
    _: KW_ONLY
    knows_root: bool = True
    """False where `root` is only a path in the file, as in plain configuration."""
    is_configuration: bool = False
    """Whether it is YAML or properties, which almost any text can pass for."""
    chroot: str | None = None
    """The chroot that it was read under: `/` for none, and None if that is unknown."""
    scope: Scope = EVERYTHING
    """What was left out of it. The globs are for paths below the chroot."""
    has_counters: bool = False
    """Whether its nodes' sequence counters are known."""
    quotas: dict[str, Figures] | None = None
    """The limits, by paths relative to the root. None if they are unknown."""
    latest_zxid: int = 0
    """The last zxid that its ensemble is known to have reached, even after this moment, or 0."""
    notes: list[str] = field(default_factory=list)
    """What a plan that is made from it should tell the user."""

    @property
    def local_root(self) -> str:
        """The path of its top below the chroot, as whoever read it saw it."""
        return paths.relative(self.root, self.chroot or paths.ROOT)


class Remainder(NamedTuple):
    """Two sources without the nodes that are known to be the same in both, and how many went."""

    ours: "StoredSource"
    theirs: "StoredSource"
    persistent: int
    ephemeral: int


class StoredSource(ABC):
    """A `Source` whose nodes are on disk, at the whole paths that they had on their server.

    A new kind supplies `node` and `provenance`, and gets every read from them. Only the nodes that
    are asked for are read. It may also override `walk`, if it has a quicker way.
    """

    chroot = paths.ROOT
    system_node: str | None = None
    zxid: int | None = None
    """The moment that it shows, if it is a server's whole state at one."""
    has_profiles = False
    """Whether its top-level nodes named `,PROFILE` hold the properties of Spring profiles."""
    has_ephemerals = True
    """False where they may have been left out, so that a missing one proves nothing."""
    time: int | None = None
    """When the tree was in this state, in milliseconds, if that and its nodes' times are known."""

    def __init__(self, name: str, top: str) -> None:
        self.name = name
        self.top = top
        """The highest node that it holds. The nodes above only lead there."""

    @abstractmethod
    def node(self, path: str, *, with_data: bool) -> Node | None:
        """A new `Node` with its stat and sorted children, or None if there is none.

        Without `with_data`, its data need not be read.
        """

    def node_alone(self, path: str, *, with_data: bool) -> Node | None:
        """The same, but its children need not be listed."""
        return self.node(path, with_data=with_data)

    def nodes_at(
        self, wanted: Sequence[str], *, with_data: bool, with_children: bool
    ) -> Iterator[Node | None]:
        """The same for several paths, in order, for a source that reads them quicker together."""
        read = self.node if with_children else self.node_alone
        return (read(path, with_data=with_data) for path in wanted)

    @abstractmethod
    def provenance(self, root: str) -> Provenance:
        """What is known about the subtree at `root`. Raises if the source lacks part of it."""

    def walk(self, top: str, scope: Scope, *, with_data: bool) -> Iterator[Node]:
        """A subtree in tree order, or nothing if its top is missing.

        A node that the scope excludes comes as EXCLUDED, and nothing at or below it is read.
        """
        is_excluded, pending = scope.excluder(top), [top]
        while pending:
            path = pending.pop()
            if is_excluded and is_excluded(path):
                yield Node(path, presence=Presence.EXCLUDED)
            elif node := self.node(path, with_data=with_data):
                names = scope.names_to_visit(path, node.children)
                below = (paths.join(path, name) for name in reversed(names))
                pending += filter(scope.only, below)
                yield node

    def sizes(self, top: str) -> SubtreeSizes | None:
        """What a walk of the subtree would add up to, if the source knows that without one."""
        return None

    def without_common(self, other: "StoredSource", top: str) -> Remainder | None:
        """What is left to compare at `top`, if the source knows where the two can differ.

        The ancestors of those nodes stay. The server's own nodes go, and are not counted.
        """
        return None

    def supports(self, capability: Capability) -> bool:
        return capability is Capability.NULL_DATA

    def close(self) -> None:  # noqa: B027
        """Release what is held open, which by default is nothing."""

    def sync(self, path: str = paths.ROOT) -> None:  # noqa: B027
        """Do nothing, since nothing changes."""

    def count_descendants(self, path: str) -> int | None:
        return None

    def error(self, code: int, path: str | None) -> ServerError:
        path, hint = path or paths.ROOT, ""
        if code == NoAuth.code:
            hint = f"It could not be read when {self.name} was made."
        return ServerError.by_code.get(code, ServerError)(code, path, hint)

    def get(self, path: str) -> Value:
        return _single(self.values([paths.check(path)]))

    def children(self, path: str) -> list[str]:
        return _single(self.child_names([paths.check(path)]))

    def get_acl(self, path: str) -> tuple[Acl, Stat]:
        return _single(self.acls([paths.check(path)]))

    def exists(self, path: str) -> Stat | None:
        try:
            return _single(self.stats([paths.check(path)]))
        except NoNode:
            return None

    def stats(self, wanted: Sequence[str]) -> Iterator[Stat | ServerError]:
        return self._read(wanted, lambda _, stat: stat)

    def acls(self, wanted: Sequence[str]) -> Iterator[tuple[Acl, Stat] | ServerError]:
        return self._read(wanted, lambda node, stat: (node.acl or (), stat))

    def child_names(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[list[str] | ServerError]:
        return self._read(wanted, lambda node, _: list(node.children), with_children=True)

    def values(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[Value | ServerError]:
        return self._read(wanted, lambda node, stat: (node.data, stat), with_data=True)

    def _read(
        self,
        wanted: Sequence[str],
        part: Callable[[Node, Stat], T],
        *,
        with_data: bool = False,
        with_children: bool = False,
    ) -> Iterator[T | ServerError]:
        nodes = self.nodes_at(wanted, with_data=with_data, with_children=with_children)
        for path, node in zip(wanted, nodes, strict=True):
            if node is None:
                yield self.error(NoNode.code, path)
            elif node.presence is Presence.UNREADABLE or node.stat is None:
                yield self.error(NoAuth.code, path)
            else:
                yield part(node, node.stat)


def partial_stat(node: Node, children: int, size: int) -> Stat:
    """A stat with only the size, the number of children, `is_ephemeral` and `next_sequence`."""
    return Stat(
        czxid=NO_ZXID,
        mzxid=NO_ZXID,
        pzxid=NO_ZXID,
        ctime=NO_ZXID,
        mtime=NO_ZXID,
        version=NO_ZXID,
        aversion=NO_ZXID,
        cversion=2 * max(node.sequence, children) - children,
        ephemeral_owner=NO_ZXID if node.presence is Presence.EPHEMERAL else 0,
        data_length=size,
        num_children=children,
    )


def _single(answers: Iterator[T | ServerError]) -> T:
    answer = next(answers)
    if isinstance(answer, ServerError):
        raise answer
    return answer
