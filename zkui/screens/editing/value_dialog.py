"""A dialog with a value in it, which can go to $EDITOR, come from a file or go to one."""

from pathlib import Path
from typing import TypeVar

from textual.binding import Binding

from zkui.files import atomic_write, read_limited
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Field, Form, confirm_replacing, file_named
from zkui.screens.editing.edit_dialog import EditDialog
from zkui.screens.suspend_terminal import suspend_terminal
from zkui.terminal.editor import drafting
from zkui.widgets.value_field import ValueField
from zkui.znodes import units

T = TypeVar("T")


class ValueDialog(EditDialog[T]):
    BINDINGS = [
        Binding("ctrl+o", "after_typed_keys('open_editor')", priority=True),
        Binding("ctrl+r", "after_typed_keys('read_file')", priority=True),
        Binding("ctrl+t", "after_typed_keys('write_file')", priority=True),
    ]

    def __init__(self, browser: BrowserBase, field: ValueField) -> None:
        super().__init__(browser)
        self.field = field
        self.limit = browser.client.profile.max_request

    @property
    def text_to_keep(self) -> bytes | None:
        return self.field.content

    def put(self, content: bytes | None, message: str) -> None:
        self.field.show(content)
        self.field.take_focus()
        self.show_message(message)

    def content_of_file(self, file: Path) -> bytes | None:
        return read_limited(file, self.limit)

    async def action_open_editor(self) -> None:
        app, before = self.app, self.field.content

        def edit(operator: ScreenOperator) -> bytes | None:
            with drafting(before, operator.notice) as draft, suspend_terminal(app):
                return draft.edit(self.limit)

        def returned(edited: bytes | None) -> None:
            if edited == before:
                self.show_message("The editor changed nothing.")
            else:
                self.put(edited, "Back from the editor. Nothing is written until ctrl+s.")

        await self.browser.operate(edit, returned, self.failed)

    async def action_read_file(self) -> None:
        def loaded(content: bytes | None) -> None:
            size = units.size(len(content or b""))
            self.put(content, f"Loaded {size}. Nothing is written until ctrl+s.")

        await self.browser.ask(
            _file_form("Load the value from a file", "It replaces what the editor holds."),
            lambda file: self.browser.operate(
                lambda _: self.content_of_file(file), loaded, self.failed
            ),
        )

    async def action_write_file(self) -> None:
        content = self.field.content or b""

        def write(operator: ScreenOperator, file: Path) -> str:
            confirm_replacing(file, operator)
            with atomic_write(file) as stream:
                stream.write(content)
            return f"Wrote {units.size(len(content))} to {file}."

        await self.browser.ask(
            _file_form("Save the value to a file", "Only you will be able to read it."),
            lambda file: self.browser.operate(
                lambda op: write(op, file), self.show_message, self.failed
            ),
        )


def _file_form(title: str, hint: str) -> Form[Path]:
    field = Field("File", placeholder="on the machine that runs zkui")
    return Form(title, [field], lambda answers: file_named(answers.texts[0]), hint=hint)
