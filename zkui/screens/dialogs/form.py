"""A dialog of a few fields, checked as they are typed, and the files that are named in one."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Checkbox, Input, Label

from zkui.errors import InputError, ZkuiError
from zkui.files import user_path
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.form_parts import FormMessage, PlainCheckbox
from zkui.widgets.line_input import LineInput
from zkui.writes.operator import Operator
from zkui.writes.outcome import Declined

T = TypeVar("T")

FIELD_KEYS: list[BindingType] = [
    Binding("enter", "after_typed_keys('submit')", priority=True),
    Binding("tab,down", "app.focus_next", priority=True),
    Binding("shift+tab,up", "app.focus_previous", priority=True),
]


class Field(NamedTuple):
    label: str
    value: str = ""
    placeholder: str = ""


class Answers(NamedTuple):
    texts: list[str]
    switches: list[bool]


class Form(Dialog[T]):
    """A form that dismisses with `read(answers)`. A ZkuiError from `read` is shown under it."""

    BINDINGS = FIELD_KEYS
    DEFAULT_CSS = """
    Form > .frame { padding: 1 2 0 2; overflow-y: auto; scrollbar-size-vertical: 1; }
    Form FormMessage { dock: bottom; min-height: 2; max-height: 50vh; }
    Form.-roomy FormMessage { min-height: 3; padding-top: 1; }
    """
    SUBMIT_KEYS = "enter go on"

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        read: Callable[[Answers], T],
        switches: Sequence[str] = (),
        hint: str = "",
    ) -> None:
        super().__init__()
        self._title, self._fields, self._read, self._hint = title, fields, read, hint
        self._touched = False
        self.inputs = [LineInput(field.value, field.placeholder) for field in fields]
        self.switches = [PlainCheckbox(label, compact=True) for label in switches]
        self.message = FormMessage()

    def compose(self) -> ComposeResult:
        space = "space switch · " if self.switches else ""
        column = max(10, *(len(field.label) + 1 for field in self._fields))
        with self.frame(self._title, f"{space}{self.SUBMIT_KEYS} · esc cancel"):
            for field, entry in zip(self._fields, self.inputs, strict=True):
                label = Label(field.label)
                label.styles.width = column
                yield self.row(label, entry)
            for switch in self.switches:
                switch.styles.margin = (0, 0, 0, column if self.app.size.width > 60 else 0)
                yield switch
            yield self.message

    def on_mount(self) -> None:
        self.message.show(self._hint)
        self.set_focus(self.inputs[0])
        self.inputs[0].action_end()

    def on_resize(self) -> None:
        if self.focused:
            self.call_after_refresh(self.focused.scroll_visible, animate=False)

    @property
    def answers(self) -> Answers:
        return Answers([i.value for i in self.inputs], [s.value for s in self.switches])

    def hint_for(self, answers: Answers) -> str:
        """The message to show while the user types. Raises ZkuiError if the answers are wrong."""
        self._read(answers)
        return self._hint

    @on(Input.Changed)
    @on(Checkbox.Changed)
    def _check(self) -> None:
        # Nothing is wrong until the user has typed something.
        self._touched |= self.answers.texts != [field.value for field in self._fields]
        try:
            self.message.show(self.hint_for(self.answers) if self._touched else self._hint)
        except ZkuiError as error:
            self.message.show(str(error), problem=True)

    def action_submit(self) -> None:
        try:
            self.dismiss(self._read(self.answers))
        except ZkuiError as error:
            self.message.show(str(error), problem=True)


def file_named(text: str) -> Path:
    if not text.strip():
        raise InputError("Name a file.")
    return user_path(text.strip())


def confirm_replacing(file: Path, operator: Operator) -> None:
    if os.path.exists(file) and not operator.confirm(f"{file} exists. Replace it?"):  # noqa: PTH110
        raise Declined("No file was written.")
