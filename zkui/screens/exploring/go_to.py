"""Asks for a path, completing it from the source."""

import functools
from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from zkui.live.completion import Matches, NameCompleter
from zkui.live.tree import LiveTree
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.choices import Choices
from zkui.widgets.line_input import LineInput
from zkui.widgets.value_view import ValueView
from zkui.znodes import paths, units
from zkui.znodes.printable import printable


class GoTo(Dialog[str]):
    """Asks for a path, and dismisses with one that exists."""

    BINDINGS = [
        Binding("tab", "complete", priority=True),
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
    ]
    DEFAULT_CSS = """
    GoTo Input { margin-bottom: 1; }
    GoTo Choices { height: 10; }
    GoTo.-short Choices { height: 1fr; }
    GoTo ValueView { height: 2; }
    """

    def __init__(self, live: LiveTree) -> None:
        super().__init__()
        self._live = live
        self._completer = NameCompleter(live.source)
        self._input = LineInput(placeholder="/path, or a path below the selection")
        self._choices = Choices()
        self._note = ValueView()
        self._note.can_focus = False

    def compose(self) -> ComposeResult:
        with self.frame("Go to", "tab complete · ↑↓ pick · enter go · esc cancel"):
            yield self._input
            yield self._choices
            yield self._note

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self._complete("input", self._suggest)

    def _absolute(self, typed: str) -> str:
        return typed if typed.startswith("/") else paths.join(self._live.selected, typed)

    def _complete(self, group: str, then: Callable[[Matches], object]) -> None:
        """Find, in the background, the names that the typed text may go on to."""
        parent, _, prefix = self._absolute(self._input.value).rpartition("/")
        complete = functools.partial(self._completer.complete, parent or paths.ROOT, prefix)
        run_in_background(self, complete, then, group=group)

    def _with_name(self, name: str) -> str:
        head, slash, _ = self._input.value.rpartition("/")
        return head + slash + name

    @on(Input.Changed)
    def _typed(self) -> None:
        self._choices.show([])
        self._complete("input", self._suggest)

    def _suggest(self, matches: Matches) -> None:
        self._choices.show(matches.names)
        self._note.show_note(units.count(matches.total, "match", "matches"))

    def action_step(self, lines: int) -> None:
        self._choices.action_step(lines)

    def action_complete(self) -> None:
        if self._choices.picked is not None:
            self._input.replace_all(self._with_name(self._choices.picked) + "/")
        else:
            self._complete("tab", functools.partial(self._add_shared_part, self._input.value))

    def _add_shared_part(self, typed: str, matches: Matches) -> None:
        if typed == self._input.value:
            slash = "/" if matches.total == 1 else ""
            self._input.replace_all(self._with_name(matches.shared) + slash)

    @on(Input.Submitted)
    @on(Choices.Chosen)
    def _submit(self) -> None:
        picked = self._choices.picked
        typed = self._input.value if picked is None else self._with_name(picked)
        # Completion leaves a slash at the end. Nothing is written, so dropping it is safe.
        path = self._absolute(typed).removesuffix("/") or paths.ROOT
        run_in_background(
            self,
            lambda: self._live.reveal(path),
            lambda _: self.dismiss(path),
            lambda error: self._note.show_note(printable(str(error)), "bad"),
            group="input",
        )


async def go_to(browser: BrowserBase) -> None:
    await browser.ask(GoTo(browser.live), browser.select_revealed)
