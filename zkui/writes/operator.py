"""The interface through which an operation shows plans, asks questions and reports."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from zkui.connections.profile import Profile

if TYPE_CHECKING:
    from zkui.job import Job
    from zkui.writes.plan import Plan


class Operator(Protocol):
    """The front end that shows and asks. It must make the text that it is given printable."""

    def job(self, rate: float | None = None) -> "AbstractContextManager[Job]":
        """Shows the job's progress, and lets the user cancel it, while the block runs."""

    def show_plan(self, plan: "Plan", whole: bool) -> None:
        """Shows the plan. Unless `whole` is set, a long one may be cut short."""

    def show_json(self, lines: Iterable[str]) -> None:
        """Shows a plan's JSON, as the command's data."""

    def confirm(self, question: str) -> bool: ...

    def waives_counters(self, question: str) -> bool:
        """Asks whether to skip counters that cost too much. A front end with flags says no."""

    def notice(self, text: str) -> None: ...

    def undo_hint(self, profile: Profile) -> str:
        """A sentence on how this front end reverts the last change."""
