"""A value to edit: in a text area where that keeps every byte, and otherwise only shown."""

from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import TextArea
from textual.widgets.text_area import EditResult

from zkui.widgets.lines import STYLE_RULES
from zkui.widgets.value_view import ValueView
from zkui.znodes.editing import InlineText, obstacle
from zkui.znodes.pretty_printing import Syntax, detect
from zkui.znodes.syntax_colours import highlight
from zkui.znodes.values import ValueForm, present

_ACTIONS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}
_STYLES = ("key", "string", "number", "accent", "muted")


class _Area(TextArea):
    COMPONENT_CLASSES = {f"style-{style}" for style in _STYLES}
    DEFAULT_CSS = "".join(f"_Area > .style-{name} {{ {STYLE_RULES[name]} }}\n" for name in _STYLES)

    syntax = Syntax.TEXT
    tab_indents = False

    def get_line(self, line_index: int) -> Text:
        line, text = self.document.get_line(line_index), Text(end="", no_wrap=True)
        for part, style in highlight(line, self.syntax, 0, len(line)):
            if style in _STYLES:
                text.append(part, self.get_component_rich_style(f"style-{style}", partial=True))
            else:
                text.append(part)
        return text

    async def on_key(self, event: events.Key) -> None:
        """Run a bound key at once. Textual would run it after letters that were typed later."""
        if event.key == "tab" and self.tab_indents:
            self.insert("\t" if "\t" in self.text else "  ", maintain_selection_offset=False)
        elif not (event.key in _ACTIONS and await self.app.run_action(_ACTIONS[event.key], self)):
            return
        event.stop()

    def replace(self, insert: str, start: Any, end: Any, **options: Any) -> EditResult:
        """Insert text, unless the area would alter it. Terminals paste a newline as CR."""
        insert = insert.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
        if reason := obstacle(insert.encode(errors="surrogatepass")):
            self.notify(f"Not pasted: it {reason}. Use ctrl+o or ctrl+r.", severity="error")
            return EditResult(self.cursor_location, "")
        return super().replace(insert, start, end, **options)


class ValueField(Vertical):
    DEFAULT_CSS = """
    ValueField { height: 1fr; }
    ValueField > _Area { height: 1fr; background: $background; scrollbar-size-vertical: 1; }
    ValueField > ValueView { height: 1fr; }
    """

    def __init__(self, content: bytes | None, *, main: bool = False) -> None:
        """The `main` field of a dialog has line numbers, and keeps the tab key."""
        super().__init__()
        self._area, self._view = _Area(compact=True, show_line_numbers=main), ValueView()
        self._area.tab_indents, self._area.cursor_blink = main, False
        # The cursor line's own colour would cover the syntax's.
        self._area.highlight_cursor_line = False
        self._given = content
        self._inline: InlineText | None = None
        self.obstacle = obstacle(content or b"")

    def compose(self) -> ComposeResult:
        yield from (self._area, self._view)

    def on_mount(self) -> None:
        self.show(self._given)

    def show(self, content: bytes | None) -> None:
        self._given, self.obstacle = content, obstacle(content or b"")
        self._area.display, self._view.display = not self.obstacle, bool(self.obstacle)
        if self.obstacle:
            self._inline = None
            self._view.show(present(content, ValueForm.RAW))
        else:
            self._inline = InlineText.of((content or b"").decode())
            self._area.syntax = detect(self._inline.text)
            self._area.load_text(self._inline.text)

    def take_focus(self) -> None:
        self.screen.set_focus(self._view if self.obstacle else self._area)

    @property
    def content(self) -> bytes | None:
        """The value as edited. Null stays null until something is typed."""
        if self._inline is None or self._area.text == self._inline.text:
            return self._given
        return self._inline.encode(self._area.text)

    @property
    def traits(self) -> list[str]:
        """The text's syntax, and its BOM and CRLF, which are kept but not shown."""
        if self._inline is None:
            return []
        hidden = ["BOM"] if self._inline.bom else []
        if self._inline.newline != "\n":
            hidden.append("CRLF")
        return ["null" if self.content is None else self._area.syntax, *hidden]
