"""Asks for a path, completing it from the server."""

from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from zkui.errors import ZkuiError
from zkui.live.completion import Matches, NameCompleter
from zkui.live.tree import LiveTree
from zkui.screens.background import off_thread
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.choices import Choices
from zkui.widgets.ordered_input import OrderedInput
from zkui.widgets.value_view import ValueView
from zkui.znodes import paths, units
from zkui.znodes.printable import printable


class GoTo(Dialog[str]):
    """Dismisses with a path that exists."""

    BINDINGS: ClassVar[list[BindingType]] = [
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
        self._completer = NameCompleter(live.client)
        self._input = OrderedInput(placeholder="/path, or a path below the selection")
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
        self._suggest()

    def _absolute(self, typed: str) -> str:
        return typed if typed.startswith("/") else paths.join(self._live.selected, typed)

    async def _matches(self, typed: str) -> Matches:
        parent, _, prefix = self._absolute(typed).rpartition("/")
        return await off_thread(lambda: self._completer.complete(parent or paths.ROOT, prefix))

    def _with_name(self, name: str) -> str:
        head, slash, _ = self._input.value.rpartition("/")
        return head + slash + name

    @on(Input.Changed)
    def _typed(self) -> None:
        self._choices.show([])
        self._suggest()

    @work(exclusive=True)
    async def _suggest(self) -> None:
        matches = await self._matches(self._input.value)
        self._choices.show(matches.names)
        self._note.show_note(units.count(matches.total, "match", "matches"))

    def action_step(self, lines: int) -> None:
        self._choices.action_step(lines)

    def action_complete(self) -> None:
        if self._choices.picked is not None:
            self._input.replace_all(self._with_name(self._choices.picked) + "/")
        else:
            self._complete_shared(self._input.value)

    @work(exclusive=True, group="tab")
    async def _complete_shared(self, typed: str) -> None:
        matches = await self._matches(typed)
        if typed == self._input.value:
            self._input.replace_all(self._with_name(matches.shared) + "/" * (matches.total == 1))

    @on(Input.Submitted)
    @on(Choices.Chosen)
    def _submit(self) -> None:
        picked = self._choices.picked
        typed = self._input.value if picked is None else self._with_name(picked)
        # Completion leaves a slash at the end. Nothing is written, so dropping it is safe.
        self._go(self._absolute(typed).removesuffix("/") or paths.ROOT)

    @work(exclusive=True)
    async def _go(self, path: str) -> None:
        try:
            await off_thread(lambda: self._live.reveal(path))
        except ZkuiError as error:
            self._note.show_note(printable(str(error)), "bad")
        else:
            self.dismiss(path)
