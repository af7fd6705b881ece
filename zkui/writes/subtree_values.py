"""The nodes whose values `replace` and `edit -R` may change."""

from collections.abc import Iterator
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, Refused
from zkui.job import Job
from zkui.trees.subtree import Subtree
from zkui.writes.system_nodes import require_ordinary
from zkui.znodes import units
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import EVERYTHING, Scope

MOST_NAMED = 20


class SubtreeValues(NamedTuple):
    """A subtree on a server, and how to read its values."""

    client: Client
    top: str
    scope: Scope = EVERYTHING
    charset: str | None = None
    skip_unreadable: bool = False

    @property
    def name(self) -> str:
        return f"{self.client.name}:{self.top}"

    def nodes(self, job: Job, notes: list[str]) -> Iterator[Node]:
        """The readable nodes in tree order. Any that were skipped are named in `notes`."""
        require_ordinary(self.client, self.top)
        unreadable = []
        for node in Subtree(self.client, self.top, acls=False).nodes(self.scope, job):
            if node.presence is Presence.UNREADABLE:
                if not self.skip_unreadable:
                    error = self.client.error(NoAuth.code, node.path)
                    raise Refused(f"{error} --skip-unreadable goes on without it.")
                unreadable.append(node.path)
            elif node.presence is not Presence.EXCLUDED:
                yield node
        if unreadable:
            notes.append(f"Left out as unreadable: {named(unreadable)}.")


def named(found: list[str]) -> str:
    return units.listed(found, MOST_NAMED)
