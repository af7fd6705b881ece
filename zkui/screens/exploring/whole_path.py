"""A path that is too long for the tree, in full."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.value_view import ValueView
from zkui.znodes.printable import printable
from zkui.znodes.url_names import readable_path
from zkui.znodes.values import Presented


class WholePath(Dialog[bool]):
    """Dismisses with True to have the path copied."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)"),
        Binding("i,q,enter", "dismiss(None)"),
    ]
    DEFAULT_CSS = "WholePath ValueView { height: 1fr; max-height: 12; }"

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def compose(self) -> ComposeResult:
        with self.frame("Path", "y copy · esc close"):
            yield ValueView()

    def on_mount(self) -> None:
        lines = [readable_path(self._path)]
        if lines != [self._path]:
            lines += ["", "As stored, and as copied:", self._path]
        self.query_one(ValueView).show(Presented("", list(map(printable, lines))))
