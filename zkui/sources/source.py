"""The one interface for reading a tree, whether it is on a server or in a file."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import Refused, ServerError
from zkui.connections.replies import Value
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat


class Source(Protocol):
    """A tree that can be read: a `Client` for a live ensemble, or a `StoredSource` on disk.

    Each batched read gives one answer for each path, in order: a value, or the error for that
    node. It starts at once and waits only when it is iterated, so the caller can work meanwhile.
    `stats` are the nodes' stats if they were just read, by which a server sizes its requests.
    """

    @property
    def name(self) -> str:
        """What the user calls it: a profile, an address or a file's name."""

    @property
    def chroot(self) -> str:
        """The path on the server of what is `/` here."""

    @property
    def system_node(self) -> str | None:
        """The whole path under which a server keeps its own nodes, such as `/zookeeper`."""

    def supports(self, capability: Capability) -> bool: ...

    def close(self) -> None: ...

    def get(self, path: str) -> Value:
        """One node's data and stat. Like the next two, it raises the node's error."""

    def children(self, path: str) -> list[str]:
        """The names of one node's children, in no order."""

    def get_acl(self, path: str) -> tuple[Acl, Stat]:
        """One node's ACL and stat. The ACL is empty where the source does not know it."""

    def exists(self, path: str) -> Stat | None: ...

    def stats(self, wanted: Sequence[str]) -> Iterator[Stat | ServerError]: ...

    def acls(self, wanted: Sequence[str]) -> Iterator[tuple[Acl, Stat] | ServerError]: ...

    def child_names(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[list[str] | ServerError]:
        """The names of each node's children, in no order."""

    def values(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[Value | ServerError]: ...

    def count_descendants(self, path: str) -> int | None:
        """How many nodes are below the path, or None if the source cannot say.

        A server scans its whole tree for this, so ask seldom.
        """

    def sync(self, path: str = paths.ROOT) -> None:
        """Make later reads see every write that has been made by now."""

    def error(self, code: int, path: str | None) -> ServerError:
        """The error for a code, with whatever hint this source can add."""


def server_of(source: Source) -> Client | None:
    """The source as a connection to a live ensemble, or None if it is not one."""
    return source if isinstance(source, Client) else None


def require_server(source: Source) -> Client:
    """The source as a connection, for what only a server can do: write, watch, log in."""
    if (client := server_of(source)) is None:
        raise Refused(f"That needs a server, and {source.name} is not one.")
    return client
