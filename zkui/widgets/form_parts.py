"""The small parts of a form: its message, a checkbox and a picker."""

from collections.abc import Callable, Sequence

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Static

from zkui.znodes.printable import printable_lines


class FormMessage(Static):
    """The message under a form: a hint, or what is wrong."""

    DEFAULT_CSS = """
    FormMessage { color: $text-muted; }
    FormMessage.problem { color: $text-error; }
    """

    def __init__(self) -> None:
        super().__init__(id="verdict", markup=False)

    def show(self, text: str, *, problem: bool = False) -> None:
        self.update(printable_lines(text))
        self.set_class(problem, "problem")


class PlainCheckbox(Checkbox):
    """A checkbox that is empty when off. Textual's shows an X either way, and needs colour."""

    def render(self) -> Content:
        self.BUTTON_INNER = "X" if self.value else " "
        return super().render()


class Picker(Widget, can_focus=True):
    """One of a few words, picked with the left and right keys or a click."""

    BINDINGS = [
        Binding("right,space", "step(1)", priority=True),
        Binding("left", "step(-1)", priority=True),
    ]
    DEFAULT_CSS = """
    Picker { width: 1fr; height: 1; }
    Picker:focus { background: $primary 20%; }
    """

    def __init__(self, words: Sequence[str], value: str, changed: Callable[[], None]) -> None:
        """`changed` runs before the next key, which may be meant for a field that it reveals."""
        super().__init__()
        self._words, self.value, self._changed = words, value, changed

    @property
    def _shown(self) -> Sequence[str]:
        """The words to draw: all if they fit, and otherwise those from the picked one on."""
        fits = sum(len(f"○ {word}  ") for word in self._words) <= self.size.width + 2
        return self._words[0 if fits else self._words.index(self.value) :]

    def render(self) -> Content:
        return Content.assemble(
            *(
                (f"● {word}  ", "bold $text-primary")
                if word == self.value
                else (f"○ {word}  ", "$foreground 55%")
                for word in self._shown
            )
        )

    def action_step(self, by: int) -> None:
        self._pick(self._words[(self._words.index(self.value) + by) % len(self._words)])

    def on_click(self, event: events.Click) -> None:
        columns = [word for word in self._shown for _ in f"○ {word}  "]
        if 0 <= event.x < len(columns):
            self._pick(columns[event.x])

    def _pick(self, word: str) -> None:
        self.value = word
        self.refresh()
        self._changed()
