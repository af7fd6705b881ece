"""The base of every panel: it draws only the lines in view, from text that is never markup."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.binding import Binding
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip

from zkui.widgets.textual_internals import set_content_height
from zkui.znodes.text_spans import Line, Span

STYLE_RULES = {
    "plain": "color: $foreground;",
    "strong": "color: $foreground; text-style: bold;",
    "muted": "color: $foreground 55%;",
    "faint": "color: $foreground 25%;",
    "key": "color: $text-primary;",
    "string": "color: $text-success;",
    "number": "color: $text-warning;",
    "accent": "color: $text-accent;",
    "good": "color: $text-success;",
    "notice": "color: $text-warning; text-style: bold;",
    "bad": "color: $text-error;",
    "deleted": "color: $text-error; text-style: strike;",
    "badge": "color: $background; background: $warning; text-style: bold;",
    "match": "color: $text-warning; text-style: bold underline;",
}


def width_of(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def shorten(text: str, width: int, keep_end: int = 0) -> str:
    """Cut text to `width` cells, with an ellipsis before the last `keep_end` characters."""
    if len(text) <= 2 * width and cell_len(text) <= width:
        return text
    end = text[len(text) - min(keep_end, max(width - 2, 0)) :]
    while cell_len(end) >= width and end:
        end = end[1:]
    return set_cell_size(text[: 2 * width], max(width - 1 - cell_len(end), 0)) + "…" + end


def cut(line: Line, width: int) -> Line:
    """Cut a line to `width` cells, with an ellipsis."""
    kept: list[Span] = []
    for text, style in line:
        if (room := width - width_of(kept)) > 0:
            kept.append((shorten(text, room), style))
    return kept


def spread(left: Line, right: Line, width: int) -> Line:
    """One line with `left` at its start and `right` at its end."""
    return [*left, (" " * max(width - width_of(left) - width_of(right), 1), "plain"), *right]


class LinesView(ScrollView):
    COMPONENT_CLASSES = {"cursor", *(f"style-{style}" for style in STYLE_RULES)}
    BINDINGS = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
        Binding("G", "scroll_end", show=False),
    ]
    DEFAULT_CSS = """
    LinesView {
        background: $background; overflow-x: hidden;
        border: round $foreground 25%; padding: 0 0 0 1;
        border-title-color: $foreground 70%; border-subtitle-color: $foreground 55%;
        scrollbar-size-vertical: 1; scrollbar-gutter: stable;
        scrollbar-background: $background; scrollbar-color: $foreground 25%;
    }
    LinesView:focus {
        border: round $primary; border-title-color: $text-primary; border-title-style: bold;
    }
    LinesView > .cursor { background: $foreground 10%; }
    LinesView:focus > .cursor { background: $primary 30%; }
    LinesView:focus:nocolor > .cursor { text-style: reverse; }
    """ + "".join(
        f"LinesView > .style-{style} {{ {rule} }}\n" for style, rule in STYLE_RULES.items()
    )

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.line_count = 0
        self._stale = False
        self._titles = ("", "")
        self._styles: dict[tuple[str, bool], Style] = {}

    def line(self, index: int) -> Line:
        raise NotImplementedError

    def has_cursor_on(self, index: int) -> bool:
        return False

    @property
    def text_width(self) -> int:
        return max(self.scrollable_content_region.width, 1)

    @property
    def in_view(self) -> range:
        top = self.scroll_offset.y
        return range(top, min(top + self.size.height, self.line_count))

    def redraw(self, line_count: int) -> None:
        self.resize_content(line_count)
        self.refresh()

    def resize_content(self, line_count: int) -> None:
        if line_count != self.line_count:
            self.line_count = line_count
            # The size of a panel does not depend on its content, so no layout is needed.
            set_content_height(self, line_count)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self.border_title = Content(title) if title else None
            self.border_subtitle = Content(subtitle) if subtitle else None

    def mark_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self._styles.clear()
            self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._styles.clear()

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        spans = self.line(index) if index < self.line_count else ()
        selected = bool(spans) and self.has_cursor_on(index)
        segments = [Segment(text, self._style(style_name, selected)) for text, style_name in spans]
        return Strip(segments).adjust_cell_length(self.text_width, self._style("plain", selected))

    def _style(self, name: str, selected: bool) -> Style:
        if (name, selected) not in self._styles:
            style = self.get_component_rich_style(f"style-{'muted' if self._stale else name}")
            if selected:
                cursor = self.get_component_rich_style("cursor")
                style += Style(bgcolor=cursor.bgcolor, reverse=cursor.reverse)
            self._styles[name, selected] = style
        return self._styles[name, selected]


class FixedLines(LinesView):
    """A panel that is handed all its lines."""

    _lines: Sequence[Line] = ()

    def show_lines(self, lines: Sequence[Line]) -> None:
        if lines != self._lines:
            self._lines = lines
            self.redraw(len(lines))

    def line(self, index: int) -> Line:
        return self._lines[index]
