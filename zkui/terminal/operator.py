"""The person at a terminal, as an operation sees them.

Every shell command loads this, so what only some of them need is imported where it is used.
"""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from zkui.connections.profile import Profile
from zkui.terminal import prompts
from zkui.terminal.boundary import notify

if TYPE_CHECKING:
    from zkui.job import Job
    from zkui.writes.plan import Plan


class TerminalOperator:
    def __init__(self, shows_progress: bool = True) -> None:
        """`shows_progress` is False where data is streaming to the same screen."""
        self._shows_progress, self.on_terminal = shows_progress, sys.stdout.isatty()

    def job(
        self, rate: float | None = None, *, streaming: bool = False
    ) -> "AbstractContextManager[Job]":
        from zkui.terminal import progress

        shown = self._shows_progress and not (streaming and self.on_terminal)
        return progress.running(rate, shown=shown)

    def show_plan(self, plan: "Plan", whole: bool) -> None:
        from zkui.terminal.plans import print_plan

        self.flush()
        # A whole plan is the command's data. An abridged one belongs with the question.
        print_plan(plan, sys.stdout if whole else sys.stderr, whole=whole)

    def show_json(self, lines: Iterable[str]) -> None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        self.flush()

    def confirm(self, question: str) -> bool:
        self.flush()
        return prompts.confirm(question)

    def waives_counters(self, question: str) -> bool:
        """At a terminal only --skip-counter waives one, and the refusal says so."""
        return False

    def flush(self) -> None:
        sys.stdout.flush()

    def notice(self, text: str) -> None:
        self.flush()
        notify(text)

    def undo_hint(self, profile: Profile) -> str:
        return f"`zkui undo {profile.name}` reverts it."
