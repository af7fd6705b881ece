"""The one walk, as the shell's searching commands use it."""

from collections.abc import Generator, Iterator, Sequence

from zkui.connections.errors import NoAuth
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.shell.context import Shell
from zkui.shell.error_lines import zkcli_line
from zkui.sources.source import Source, server_of
from zkui.trees.walk import Detail, walk
from zkui.znodes import units
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable
from zkui.znodes.scope import Scope

_MOST_NAMED = 20


class Walk:
    """A walk that goes on past unreadable nodes, as `find` does. `finish` then reports them."""

    def __init__(self, shell: Shell, top: str, scope: Scope, rate: int | None = None) -> None:
        self._shell, self._top, self._scope, self._rate = shell, top, scope, rate
        self._unreadable: list[str] = []

    def nodes(self, detail: Detail, *, streaming: bool = True) -> Generator[Node, None, None]:
        """The nodes in tree order. Unreadable ones have no stat or data."""
        with self._shell.console.job(self._rate, streaming=streaming) as job:
            yield from self.read(detail, job)

    def read(self, detail: Detail, job: Job) -> Iterator[Node]:
        """The same, as part of a job that is under way."""
        unreadable, excluded = Presence.UNREADABLE, Presence.EXCLUDED
        for node in walk(self._shell.source, self._top, detail, job, self._scope):
            if node.presence is unreadable:
                self._unreadable.append(node.path)
            if node.presence is not excluded:
                yield node

    def finish(self) -> None:
        fail_if_unreadable(self._shell, self._unreadable)


def known_acl(source: Source, node: Node) -> Acl:
    """A walked node's ACL. It is empty for one that is unreadable, or that a file only implies."""
    if node.acl is None and node.presence is Presence.PERSISTENT and not server_of(source):
        raise ZkuiError(f"{source.name} records no ACL for {printable(node.path)}.")
    return node.acl or ()


def fail_if_unreadable(shell: Shell, unreadable: Sequence[str]) -> None:
    if unreadable:
        denied = (shell.source.error(NoAuth.code, path) for path in unreadable[:_MOST_NAMED])
        lines = [zkcli_line(error) or str(error) for error in denied]
        count = units.count(len(unreadable), "unreadable subtree")
        raise ZkuiError("\n".join([*lines, f"The result leaves out {count}."]))
