"""The one interface for reading a tree, whether it is on a server or in a file."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from zkui.connections.capabilities import Capability
from zkui.connections.errors import ServerError
from zkui.connections.replies import Value
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat


class Source(Protocol):
    """A tree that can be read in batches. `Client` is the source for a live ensemble.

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

    def supports(self, capability: Capability) -> bool: ...

    def stats(self, wanted: Sequence[str]) -> Iterator[Stat | ServerError]: ...

    def acls(self, wanted: Sequence[str]) -> Iterator[tuple[Acl, Stat] | ServerError]: ...

    def child_names(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[list[str] | ServerError]:
        """In no order."""

    def values(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[Value | ServerError]: ...

    def count_descendants(self, path: str) -> int | None:
        """None if it cannot say. A server scans its whole tree for this, so ask seldom."""

    def sync(self, path: str = paths.ROOT) -> None:
        """Make later reads see every write that has been made by now."""

    def error(self, code: int, path: str | None) -> ServerError:
        """The error for a code, with whatever hint this source can add."""
