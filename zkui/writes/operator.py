"""All that an operation needs of whoever runs it."""

from contextlib import AbstractContextManager
from typing import Protocol

from zkui.connections.profile import Profile
from zkui.job import Job
from zkui.writes.plan import Plan


class Operator(Protocol):
    """Text that it is given may hold names from a server or a file, and is not yet printable."""

    def job(self, rate: float | None = None) -> AbstractContextManager[Job]:
        """Shows the job's progress, and lets the user cancel it, while the block runs."""

    def show_plan(self, plan: Plan, whole: bool) -> None:
        """A whole plan is what the user asked for. Any other precedes a write, and may be cut."""

    def confirm(self, question: str) -> bool: ...

    def waives_counters(self, question: str) -> bool:
        """Whether to go on without counters that cost too much.

        Only a front end that has no flags asks.
        """

    def notice(self, text: str) -> None: ...

    def undo_hint(self, profile: Profile) -> str:
        """A sentence on how this front end reverts the last change."""
