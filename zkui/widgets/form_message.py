"""The message under a form: a hint, or what is wrong."""

from textual.widgets import Static

from zkui.znodes.printable import printable_lines


class FormMessage(Static):
    DEFAULT_CSS = """
    FormMessage { color: $text-muted; }
    FormMessage.problem { color: $text-error; }
    """

    def __init__(self) -> None:
        super().__init__(id="verdict", markup=False)

    def show(self, text: str, *, problem: bool = False) -> None:
        self.update(printable_lines(text))
        self.set_class(problem, "problem")
