"""The one-line input. It takes keys in the order in which they were typed."""

import re

from textual import events
from textual.widgets import Input

from zkui.widgets.textual_internals import bindings_for

_LINE_END = re.compile(r"\r\n?|\n")


class LineInput(Input):
    """An input that handles bound keys and letters in the order in which they were typed.

    Textual acts on a bound key only once it has bubbled up, after letters that came later.
    Over a slow link `delete /a`, Enter, `b` would then run `delete /ab`. So this runs its own
    bindings, and those of its screen, as each key arrives.
    """

    def __init__(
        self,
        value: str = "",
        placeholder: str = "",
        *,
        password: bool = False,
        id: str | None = None,
    ) -> None:
        super().__init__(
            value, placeholder, password=password, compact=True, select_on_focus=False, id=id
        )

    async def on_key(self, event: events.Key) -> None:
        if event.is_printable:
            return
        for owner in (self.screen, self):
            for binding in bindings_for(owner, event.key):
                if not self.screen.is_active or await self.app.run_action(binding.action, owner):
                    event.stop()
                    event.prevent_default()
                    return

    def on_paste(self, event: events.Paste) -> None:
        """Check a paste. Textual would keep only its first line, and draw control characters."""
        event.stop()
        event.prevent_default()
        lines = _LINE_END.split(event.text.removeprefix("\ufeff").replace("\t", " "))
        if any(re.search(r"[\x00-\x1f\x7f-\x9f]", line) for line in lines):
            self.notify("Not pasted: it has control characters.", severity="error")
        elif len(filled := [line for line in lines if line.strip()]) > 1:
            self.paste_lines(filled)
        else:
            self.replace((filled or lines)[0], *self.selection)

    def paste_lines(self, lines: list[str]) -> None:
        self.notify(
            f"Not pasted: it has {len(lines):,} lines, and this takes one.", severity="error"
        )

    def replace_all(self, text: str, cursor: int | None = None) -> None:
        self.value = text
        self.cursor_position = len(text) if cursor is None else cursor
