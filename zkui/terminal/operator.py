"""The person at a terminal, as an operation sees them."""

import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass

from zkui.connections.profile import Profile
from zkui.job import Job
from zkui.terminal import progress, prompts
from zkui.terminal.boundary import notify
from zkui.terminal.plans import print_plan
from zkui.writes.plan import Plan


@dataclass
class TerminalOperator:
    shows_progress: bool = True
    """False where data is streaming to the same screen."""

    def job(self, rate: float | None = None) -> AbstractContextManager[Job]:
        return progress.running(rate, shown=self.shows_progress)

    def show_plan(self, plan: Plan, whole: bool) -> None:
        # A whole plan is the command's data. An abridged one belongs with the question.
        print_plan(plan, sys.stdout if whole else sys.stderr, whole=whole)

    def confirm(self, question: str) -> bool:
        return prompts.confirm(question)

    def waives_counters(self, question: str) -> bool:
        """At a terminal only --skip-counter waives one, and the refusal says so."""
        return False

    def notice(self, text: str) -> None:
        notify(text)

    def undo_hint(self, profile: Profile) -> str:
        return f"`zkui undo {profile.name}` reverts it."
