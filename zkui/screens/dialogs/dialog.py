"""The frame that every dialog shares."""

from collections.abc import Callable
from typing import TypeVar

from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Label

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A modal screen that escape dismisses with None."""

    BINDINGS = [Binding("escape", "dismiss(None)", "Cancel")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (22, "-roomy")]
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > .frame {
        width: 78; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: round $primary; background: $background;
        border-title-style: bold; border-subtitle-color: $text-muted;
    }
    Dialog > .frame LinesView, Dialog > .frame LinesView:focus { border: none; padding: 0; }
    Dialog .row { height: 1; margin-bottom: 1; }
    Dialog .row > Label { width: 10; color: $text-muted; }
    Dialog .row > Input { width: 1fr; }
    Dialog.-short > .frame { padding: 0 !important; }
    Dialog.-short > .frame > * { margin-top: 0 !important; margin-bottom: 0 !important; }
    """

    _pending_dismissal: Callable[[], object] | None = None

    @staticmethod
    def frame(title: str, keys: str) -> Vertical:
        frame = Vertical(classes="frame")
        frame.border_title, frame.border_subtitle = Content(title), Content(keys)
        return frame

    @staticmethod
    def row(label: str | Label, *fields: Widget, id: str | None = None) -> Horizontal:
        label = Label(label) if isinstance(label, str) else label
        return Horizontal(label, *fields, classes="row", id=id)

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """Close this dialog, and no other screen.

        Textual pops whichever screen is on top: after two quick escapes, the browser itself.
        """
        if self.is_active:
            return super().dismiss(result)
        # If it is only covered, as by the palette, it leaves once it is back on top.
        self._pending_dismissal = self._pending_dismissal or (lambda: self.dismiss(result))
        return AwaitComplete()

    def on_screen_resume(self) -> None:
        if self._pending_dismissal:
            self._pending_dismissal()

    def action_after_typed_keys(self, action: str) -> None:
        """Run a priority key's action once the focused field has handled the keys in its queue."""
        (self.focused or self).call_later(self.call_later, self.run_if_on_top, action)

    async def run_if_on_top(self, action: str) -> None:
        if self.is_active:
            await self.run_action(action)
