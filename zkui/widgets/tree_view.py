"""The tree of znodes. Textual's own `Tree` takes seconds over 100,000 children."""

from collections.abc import Callable, Container
from typing import NamedTuple
from weakref import WeakKeyDictionary

from zkui.live.listing import WIDE, Listing
from zkui.live.node_notes import NodeNotes
from zkui.live.row_stats import NodeInfo
from zkui.live.rows import Rows
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten, spread, width_of
from zkui.znodes import paths, units
from zkui.znodes.percent_encoding import readable_name
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line, Span

EPHEMERAL, SEQUENTIAL, WATCHED, PINNED, UNREADABLE, CHANGED = "◌", "#", "○", "◉", "⊘", "●"
HOLDER, DELETED, ABSENT = "★", "✗", "…"
LEGEND = (
    ((HOLDER, "good"), "holds the lock, or leads the election"),
    ((EPHEMERAL, "accent"), "ephemeral: it goes when its session ends"),
    ((SEQUENTIAL, "muted"), "sequential: its name ends in a counter"),
    ((WATCHED, "muted"), "watched, because it is open or selected"),
    ((PINNED, "good"), "watched, because you pinned it; doubled for a subtree"),
    ((UNREADABLE, "bad"), "unreadable with this identity"),
    ((CHANGED, "notice"), "just changed"),
)
ABSENT_LEGEND = (
    ((DELETED, "bad"), "deleted by this moment; the panels show it as it last was"),
    ((ABSENT, "muted"), "absent at this moment, as before its creation"),
)

_ROOM_FOR_WORDS = 56
_NAME_END = 10
_ROOM_FOR_A_SCHEME = 30


class RowState(NamedTuple):
    """What decides one row's marks."""

    info: NodeInfo | None
    expanded: bool
    watched: bool
    pins: int
    """1 for a pinned node, 2 for a pinned subtree."""
    just_changed: bool
    sequential: bool

    @property
    def notes(self) -> NodeNotes:
        return self.info.notes if self.info else NodeNotes()


_Content = tuple[str, RowState, Listing | None, bool]


def _fitted(name: str, room: int) -> str:
    url = readable_name(name)
    if url == name:
        return shorten(printable(name), room, min(_NAME_END, room // 2))
    # URLs differ in their address, where other names differ at the end.
    if len(url) > room < _ROOM_FOR_A_SCHEME:
        url = url.partition("://")[2]
    return shorten(printable(url), room, 0)


class TreeView(CursorLines):
    def __init__(self, describe: Callable[[str], RowState]) -> None:
        super().__init__(id="tree")
        self._describe = describe
        self.rows = Rows({})
        self.selected = paths.ROOT
        self._drawn: dict[int, _Content] = {}
        self.lists_absent_nodes = False
        """Whether some rows are of deleted nodes, so that names cannot tell who holds a lock."""
        self._hidden_levels = 0
        self._holders: WeakKeyDictionary[Listing, Container[str]] = WeakKeyDictionary()

    def show(self, rows: Rows) -> None:
        """Draw new rows, keeping the cursor on its node and at its height on the screen."""
        if rows is not self.rows:
            before = self.cursor, self.in_view
            height = self.cursor - self.scroll_offset.y
            self.rows, self.cursor = rows, self._row_nearest_selection(rows)
            self.resize_content(len(rows))
            if self.scroll_offset.y or self.cursor >= self.size.height:
                self.scroll_to(y=max(self.cursor - height, 0), animate=False)
            if (self.cursor, self.in_view) != before:
                self.refresh()
            self.moved()
        for index in self.in_view:
            if self._drawn.get(index) != self._content_of(index):
                self.refresh_line(index)

    def _content_of(self, index: int) -> _Content:
        path = self.rows[index]
        state = self._describe(path)
        return path, state, self.rows.listings.get(path), self._holds(path, state)

    def _holds(self, path: str, state: RowState) -> bool:
        """Whether the node holds a lock, judged by its siblings' names without any read."""
        stat, name = state.info and state.info.stat, paths.name(path)
        if self.lists_absent_nodes or not (stat and stat.is_ephemeral):
            return False
        siblings = self.rows.listings.get(paths.parent(path))
        if siblings is None or not siblings.readable or len(siblings.names) > WIDE:
            return False
        if siblings not in self._holders:
            from zkui.applications.lock_names import holders_among, leader_keys_among

            leader_keys = leader_keys_among(paths.parent(path), siblings.names)
            self._holders[siblings] = holders_among(siblings.names) | {n.name for n in leader_keys}
        return name in self._holders[siblings]

    def select(self, path: str) -> bool:
        row = self.rows.row_of(path)
        if row is not None:
            self.move_to(row)
        return row is not None

    def moved(self) -> None:
        self.selected = self.rows[self.cursor]
        # Deep trees slide left, so that the names near the cursor stay readable.
        hidden = max(paths.depth(self.selected) - max(self.text_width // 6, 2), 0)
        if hidden != self._hidden_levels:
            self._hidden_levels = hidden
            self.refresh()
        super().moved()

    def chooses_on_one_click(self, x: int) -> bool:
        return 0 <= x - 2 * self._level(self.selected) < 2

    def _row_nearest_selection(self, rows: Rows) -> int:
        for path in (self.selected, *paths.ancestors(self.selected)):
            row = rows.row_of(path)
            if row is None:
                continue
            siblings = rows.listings.get(path)
            if path == self.selected or not siblings:
                return row
            # The node is gone, so the sibling that took its place is next.
            before = self.rows.listings.get(path)
            child = paths.relative(self.selected, path).split("/")[1]
            position = min((before and before.position(child)) or 0, len(siblings) - 1)
            return rows.row_of(paths.join(path, siblings[position])) or row
        return 0

    def _level(self, path: str) -> int:
        return min(max(paths.depth(path) - self._hidden_levels, 0), self.text_width // 3)

    def line(self, index: int) -> Line:
        if len(self._drawn) > 4 * self.size.height:
            self._drawn.clear()
        path, state, listing, holds = self._drawn[index] = self._content_of(index)
        stat = state.info and state.info.stat
        denied = bool(state.info and state.info.is_unreadable)
        denied |= listing is not None and not listing.readable
        total = stat.num_children if stat else len(listing.names) if listing else 0
        name = paths.name(path) or path
        right = self._marks(state, denied, holds)
        if state.expanded and listing is None and total:
            right.append((" loading…", "muted"))
        elif listing is not None and listing.arrangement.filter:
            right.append((f" {len(listing):,} of {total:,}", "notice"))
        else:
            right.append((f" {f'{total:,}' if total else '':>2}", "muted"))
        notes = state.notes
        is_parent = total or listing or notes.has_absent_children
        arrow = ("▾ " if state.expanded else "▸ ") if is_parent else "  "
        left = [("│ " * self._level(path), "faint"), (arrow, "muted")]
        room = max(self.text_width - width_of(left) - width_of(right) - 1, 4)
        style = "notice" if state.just_changed else "muted" if denied else "plain"
        style = "key" if style == "plain" and total else style
        if notes.is_absent:
            style = "muted" if notes.deleted_at is None else "deleted"
        return spread([*left, (_fitted(name, room), style)], right, self.text_width)

    def _marks(self, state: RowState, denied: bool, holds: bool) -> list[Span]:
        words = self.text_width >= _ROOM_FOR_WORDS
        stat = state.info and state.info.stat
        if state.notes.is_absent:
            if state.notes.deleted_at is None:
                return [(f" {'absent' if words else ABSENT}", "muted")]
            when = units.brief_moment(state.notes.deleted_at)
            return [(f" deleted {when}" if words else f" {DELETED}", "bad")]
        marks = (
            (state.just_changed, CHANGED, "notice"),
            (holds, "holder" if words else HOLDER, "good"),
            (stat and stat.is_ephemeral, "ephemeral" if words else EPHEMERAL, "accent"),
            (state.sequential, SEQUENTIAL, "muted"),
            (denied, "unreadable" if words else UNREADABLE, "bad"),
            (state.watched and state.pins, PINNED * state.pins, "good"),
            (state.watched and not state.pins, WATCHED, "muted"),
        )
        return [(f" {mark}", style) for applies, mark, style in marks if applies]
