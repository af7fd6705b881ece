"""Completion on Tab. The server is asked in the background, so no key waits for it."""

import asyncio
import contextlib

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from zkui import background
from zkui.shell import completion, words
from zkui.shell.completion import Completions, Edit
from zkui.shell.context import Shell


class _Menu(CompletionState):
    """The completion menu. A choice replaces the whole line, since a word may need quotes."""

    def __init__(self, document: Document, found: Completions, offset: int) -> None:
        items = [Completion("", 0, item.display, item.help) for item in found.items]
        super().__init__(document, items)
        self.found, self._offset = found, offset

    def new_text_and_position(self) -> tuple[str, int]:
        index, original = self.complete_index, self.original_document
        edit = None if index is None else self.found.items[index].edit
        if edit is None:
            return original.text, original.cursor_position
        return _with_line(original, edit), self._offset + edit.cursor


def _with_line(document: Document, edit: Edit) -> str:
    lines = list(document.lines)
    lines[document.cursor_position_row] = edit.line
    return "\n".join(lines)


class TabKey:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._asked: Document | None = None
        self._inserted: Document | None = None
        self.bindings = KeyBindings()
        self.bindings.add("tab", filter=has_focus(DEFAULT_BUFFER))(self._tab)
        self.bindings.add("/", filter=has_focus(DEFAULT_BUFFER))(self._slash)

    def reset(self) -> None:
        self._asked = self._inserted = None

    def status(self, buffer: Buffer) -> str:
        menu = buffer.complete_state
        if isinstance(menu, _Menu) and menu.found.total > len(menu.completions):
            return f"The first {len(menu.completions)} of {menu.found.total:,}; type more of it"
        return "Looking…" if self._asked == buffer.document else ""

    def _tab(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state:
            buffer.complete_next()
        elif self._asked != buffer.document:
            self._asked = buffer.document
            arguments = (asyncio.get_running_loop(), event.app, buffer.document)
            background.start("completion", lambda: self._look_up(*arguments))

    def _slash(self, event: KeyPressEvent) -> None:
        """Type a slash, inside the quotes of a name just completed, to keep it one word."""
        buffer = event.current_buffer
        completed = buffer.complete_state or buffer.document == self._inserted
        line = buffer.document.current_line_before_cursor
        last = words.locate(line)[-1:] if completed else []
        if last and last[0].end == len(line) and line[last[0].start] in "\"'":
            buffer.cursor_left()
        buffer.insert_text("/")

    def _look_up(
        self, loop: asyncio.AbstractEventLoop, app: Application[str], asked: Document
    ) -> None:
        found = completion.complete(self._shell, asked.current_line, asked.cursor_position_col)
        # The loop closes with the line, which may have been entered meanwhile.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(self._offer, app, asked, found)

    def _offer(self, app: Application[str], asked: Document, found: Completions) -> None:
        if self._asked is not asked:
            return
        self._asked = None
        buffer = app.current_buffer
        if buffer.document == asked and not app.is_done:
            offset = asked.cursor_position - asked.cursor_position_col
            if edit := found.shared:
                buffer.document = Document(_with_line(asked, edit), offset + edit.cursor)
                self._inserted = buffer.document
            if found.total > 1 or (found.items and not found.shared):
                buffer.complete_state = _Menu(buffer.document, found, offset)
        app.invalidate()
