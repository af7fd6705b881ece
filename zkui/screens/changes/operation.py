"""Runs an operation on a thread: its progress, its questions, and its end."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import ProgressBar, Static

from zkui.connections.profile import Profile
from zkui.errors import ZkuiError
from zkui.job import Cancelled, Job
from zkui.screens.background import ask_from_thread, run_in_background
from zkui.screens.changes.review import Review
from zkui.screens.dialogs.confirmation import Question
from zkui.screens.dialogs.dialog import Dialog
from zkui.screens.dialogs.password import PasswordPrompt
from zkui.terminal.progress import describe
from zkui.writes import preview
from zkui.writes.outcome import Declined
from zkui.writes.plan import Plan

T = TypeVar("T")
A = TypeVar("A")

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


class ScreenOperator:
    """The browser's `Operator`: asks through dialogs. It is called on the operation's thread."""

    def __init__(self, confirmation_word: str, screen: Screen[Any]) -> None:
        self._confirmation_word, self._screen = confirmation_word, screen
        self._plan: Plan | None = None
        self._cancelled = threading.Event()
        self.current_job: Job | None = None
        self.notices: list[str] = []
        self.how_to_undo = "u undoes it."

    def cancel(self) -> None:
        self._cancelled.set()
        if self.current_job:
            self.current_job.cancel()

    @contextlib.contextmanager
    def job(self, rate: float | None = None, *, streaming: bool = False) -> Iterator[Job]:
        self.current_job = job = Job(rate, watched=True)
        try:
            if self._cancelled.is_set():
                raise Cancelled("Cancelled.")
            yield job
        finally:
            self.current_job = None

    def show_plan(self, plan: Plan, whole: bool) -> None:
        if whole:
            self.ask(functools.partial(Review, plan, preview.summary(plan)))
        else:
            self._plan = plan

    def show_json(self, lines: Iterable[str]) -> None:
        self.notice("\n".join(lines))

    def confirm(self, question: str) -> bool:
        plan, self._plan = self._plan, None
        if plan is None:
            return bool(self.ask(lambda: Question(question)))
        word = self._confirmation_word if len(plan.changes) > 1 else ""
        return bool(
            self.ask(functools.partial(Review, plan, preview.summary(plan), question, word))
        )

    def waives_counters(self, question: str) -> bool:
        return bool(self.ask(lambda: Question(question)))

    def notice(self, text: str) -> None:
        self.notices.append(text)

    def undo_hint(self, profile: Profile) -> str:
        return self.how_to_undo

    def ask_password(self, prompt: str) -> str:
        if (password := self.ask(lambda: PasswordPrompt(prompt))) is None:
            raise Declined("Cancelled.")
        return password

    def ask(self, dialog: Callable[[], Screen[A]]) -> A | None:
        """Show a dialog, and wait for its answer."""
        return ask_from_thread(self._screen, dialog)


class Operation(Dialog[Callable[[], object]], Generic[T]):
    """The progress dialog, which takes the keys at once but appears only if the work is slow.

    It dismisses with a function that reports the outcome.
    """

    BINDINGS = [Binding("escape,ctrl+c", "cancel", priority=True)]
    DEFAULT_CSS = """
    Operation { background: transparent; }
    Operation > .frame { width: 60; display: none; }
    Operation ProgressBar, Operation Bar { width: 1fr; }
    """

    def __init__(
        self,
        confirmation_word: str,
        task: Callable[[ScreenOperator], T],
        ended: Callable[[T | ZkuiError, list[str]], object],
    ) -> None:
        super().__init__()
        self.operator = ScreenOperator(confirmation_word, self)
        self._work, self._ended = task, ended

    def compose(self) -> ComposeResult:
        with self.frame("Working", "esc cancel"):
            yield Static(markup=False)
            yield ProgressBar(show_eta=False)

    def on_mount(self) -> None:
        self.set_timer(_QUIET_SECONDS, lambda: self.set_interval(_REDRAW_SECONDS, self._redraw))
        run_in_background(self, lambda: self._work(self.operator), self._close, self._close)

    def _close(self, outcome: T | ZkuiError) -> None:
        self.dismiss(functools.partial(self._ended, outcome, self.operator.notices))

    def _redraw(self) -> None:
        job = self.operator.current_job
        self.query_one(".frame").display = self.is_active
        self.query_one(Static).update(describe(job) if job else "Waiting for the server…")
        total, done = (job.total, job.done) if job else (None, 0)
        self.query_one(ProgressBar).update(total=total, progress=done)

    def action_cancel(self) -> None:
        self.operator.cancel()
