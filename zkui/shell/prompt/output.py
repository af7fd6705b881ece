"""The prompt's console: it pages long results, and holds back what would garble the screen."""

import contextlib
import itertools
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from zkui.reports.results import Result
from zkui.shell.console import StandardStreams
from zkui.shell.prompt.pager import Pager, pager_command
from zkui.terminal.boundary import Interrupted
from zkui.znodes.printable import printable_lines

if TYPE_CHECKING:
    from zkui.job import Job

_MOST_HELD = 100_000


class PromptConsole(StandardStreams):
    """Writes only from the main thread. Other threads' output is held until it can be printed."""

    def __init__(self) -> None:
        super().__init__()
        self.interactive = self.may_page = True
        self._held: deque[list[str]] = deque(maxlen=_MOST_HELD)
        self._dropped = 0
        self._pager: Pager | None = None
        self._jobs: list[Job] = []

    @property
    def holds_output(self) -> bool:
        return bool(self._held)

    def print_held(self, most: int = _MOST_HELD) -> None:
        if self._dropped:
            dropped, self._dropped = self._dropped, 0
            super().notice(f"{dropped:,} messages came while the screen was busy, and were lost.")
        batch = [self._held.popleft() for _ in range(min(most, len(self._held)))]
        sys.stdout.write("".join(f"{line}\n" for line in itertools.chain.from_iterable(batch)))
        self.flush()

    def show(self, result: Result, as_json: bool = False) -> None:
        if self._must_hold():
            self._hold(self.for_terminal(result, as_json))
        else:
            self.print_held()
            super().show(result, as_json)

    def notice(self, text: str) -> None:
        if self._must_hold():
            self._hold([printable_lines(text)])
        else:
            self.print_held()
            super().notice(text)

    def answer(self, result: Result, as_json: bool = False) -> None:
        command = pager_command() if self.may_page else []
        if not command:
            return self.show(result, as_json)
        self.print_held()
        self._pager = pager = Pager(command, on_quit=self._cancel_jobs)
        try:
            pager.show(self.for_terminal(result, as_json))
        except Interrupted:
            if not pager.was_quit:
                raise
        finally:
            self._pager = None
            self.print_held()
            if pager.problem:
                self.notice(pager.problem)
        return None

    @contextlib.contextmanager
    def job(self, rate: float | None = None, *, streaming: bool = False) -> Iterator["Job"]:
        covered = bool(self._pager and self._pager.has_shown)
        with super().job(rate, streaming=streaming or covered) as job:
            self._jobs.append(job)
            try:
                yield job
            finally:
                self._jobs.remove(job)

    def _cancel_jobs(self) -> None:
        """Stop the work behind a pager that was quit. A search with no output would not notice."""
        for job in tuple(self._jobs):
            job.cancel()

    def _must_hold(self) -> bool:
        return bool(self._pager) or threading.current_thread() is not threading.main_thread()

    def _hold(self, lines: Iterable[str]) -> None:
        self._dropped += len(self._held) == _MOST_HELD
        self._held.append(list(lines))
