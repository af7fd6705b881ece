"""Where one command's results go, and its questions are asked."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from textual.screen import Screen

from zkui.connections.profile import Profile
from zkui.job import Cancelled
from zkui.reports.results import Result
from zkui.screens.changes.operation import ScreenOperator
from zkui.shell.console import styled_lines
from zkui.widgets.transcript_view import MOST_CHARACTERS, MOST_LINES, Transcript
from zkui.znodes.printable import printable_lines

A = TypeVar("A")

# Less than the transcript holds, so that a result never pushes out its own beginning.
_MOST_LINES = MOST_LINES - 2_000
_MOST_CHARACTERS = MOST_CHARACTERS * 9 // 10
_PAUSE_IN_TYPING = 0.4


class ScreenConsole(ScreenOperator):
    """The browser's `shell.Console`. It is called on the command's thread."""

    interactive = True
    pretty: bool | None = None

    def __init__(self, confirmation_word: str, screen: Screen[Any], transcript: Transcript) -> None:
        super().__init__(confirmation_word, screen)
        self._transcript = transcript
        self.last_key_at = 0.0
        self.lines_of_last_notice = 0

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def show(self, result: Result, as_json: bool = False) -> None:
        if self.current_job:
            self._transcript.anchor = None
        self.answer(result, as_json)

    def answer(self, result: Result, as_json: bool = False) -> None:
        room = _MOST_CHARACTERS
        for number, line in enumerate(styled_lines(result, as_json)):
            room -= sum([len(text) for text, _ in line])
            if number == _MOST_LINES or room < 0:
                cut = f"Cut short after {number:,} lines. `zkui shell` gives all of it."
                self._transcript.add([(cut, "notice")])
                return
            if self.is_cancelled:
                raise Cancelled("Cancelled.")
            self._transcript.add(line)

    def flush(self) -> None:
        pass

    def notice(self, text: str) -> None:
        lines = printable_lines(text).split("\n")
        for line in lines:
            self._transcript.add([(line, "accent")])
        self._transcript.anchor, self.lines_of_last_notice = None, len(lines)

    def undo_hint(self, profile: Profile) -> str:
        return "`undo` reverts it."

    def wait_for_pause_in_typing(self) -> None:
        """Block while the user types, or the rest would go to a dialog in which `y` agrees."""
        while (wait := self.last_key_at + _PAUSE_IN_TYPING - time.monotonic()) > 0:
            time.sleep(wait)
        if self.is_cancelled:
            raise Cancelled("Cancelled.")

    def ask(self, dialog: Callable[[], Screen[A]]) -> A | None:
        self.wait_for_pause_in_typing()
        return super().ask(dialog)
