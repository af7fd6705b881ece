"""Lets a plan go on when the server removes one of its containers or TTL nodes meanwhile.

In a plan that `skips_missing`, any node may go in that way.
"""

from zkui.connections.errors import NoNode
from zkui.writes import counters
from zkui.writes.plan import Action, Plan
from zkui.writes.request_batches import Batch
from zkui.writes.sender import Failure, Sender, is_multi
from zkui.znodes import paths


class ExpiredNodes:
    """Skips the deletes, counter steps and ACL changes of nodes that have expired."""

    def __init__(self, plan: Plan, sender: Sender) -> None:
        self._sender = sender
        changes = () if plan.atomic or plan.script_lines else plan.changes
        self._may_expire = {c.path for c in changes if plan.skips_missing or c.mode.expires}

    def skip(self, batch: Batch, failures: list[Failure]) -> list[Failure]:
        """Sends a failed `multi` again without them. Returns the failures with other causes."""
        while failures and is_multi(batch):
            if (gone := self._expired(batch, failures[0])) is None:
                return failures
            counter_child = paths.join(gone, counters.COUNTER_CHILD)
            batch = batch._replace(
                changes=[change for change in batch.changes if change.path != gone],
                parts=[part for part in batch.parts if part.path not in (gone, counter_child)],
            )
            failures = self._sender.send(batch)() if batch.parts else []
        return [failure for failure in failures if self._expired(batch, failure) is None]

    def _expired(self, batch: Batch, failure: Failure) -> str | None:
        path = failure.error.path
        if path is None or not isinstance(failure.error, NoNode):
            return None
        if paths.name(path) == counters.COUNTER_CHILD:
            path = paths.parent(path)
        if path not in self._may_expire:
            return None
        lacks_parent = any(c.path == path and c.action is Action.CREATE for c in batch.changes)
        return None if lacks_parent else path
