"""What a search has found: each node's path, and the match in its value."""

from collections.abc import Sequence

from rich.cells import cell_len

from zkui.trees.search import Excerpt, Hit
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten, width_of
from zkui.znodes import paths
from zkui.znodes.percent_encoding import readable_name, readable_path
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_LEAD = 12


class HitList(CursorLines, can_focus=False):
    DEFAULT_CSS = "HitList > .cursor { background: $primary 30%; }"
    DEFAULT_CSS += "HitList:nocolor > .cursor { text-style: reverse; }"

    _hits: Sequence[Hit] = ()
    _longest = 0

    def show(self, hits: Sequence[Hit]) -> None:
        """Show the hits. If it is the same list as before, only its new ones are measured."""
        known = self.line_count if hits is self._hits else 0
        if not known:
            self._longest = 0
        self._hits, count = hits, len(hits)
        self._longest = max([self._longest, *(len(hit.path) for hit in hits[known:count])])
        if count != known or not known:
            self.redraw(count)

    @property
    def selected(self) -> Hit | None:
        return self._hits[self.cursor] if self.cursor < self.line_count else None

    def line(self, index: int) -> Line:
        hit, width = self._hits[index], self.text_width
        column = min(self._longest, width * 11 // 20)
        path = _path(hit, column if hit.in_value else width)
        if not hit.in_value:
            return path
        before, match, after = hit.in_value.on_one_line()
        room = width - column - 2
        lead = max(room - cell_len(match + after), min(_LEAD, room // 3))
        value = [(_end(before, lead), "muted"), (match, "match")]
        rest = shorten(after, max(room - width_of(value), 1))
        return [*path, (" " * (column - width_of(path) + 2), "plain"), *value, (rest, "muted")]


def _end(text: str, width: int) -> str:
    return shorten(text[::-1], width)[::-1] if width else ""


def _path(hit: Hit, width: int) -> Line:
    path = readable_path(hit.path)
    name = readable_name(paths.name(hit.path))
    folder = printable(path[: len(path) - len(name)])
    before, match, after = map(printable, hit.in_name or Excerpt(name, "", ""))
    folder = _end(folder, max(width - cell_len(before + match + after), min(width // 4, 10)))
    room = width - cell_len(folder)
    match = shorten(match, max(room - 2, 1))
    room -= cell_len(match)
    before = _end(before, max(room - cell_len(after), room // 2, 0))
    after = shorten(after, max(room - cell_len(before), 1))
    return [(folder, "muted"), (before, "plain"), (match, "match"), (after, "plain")]
