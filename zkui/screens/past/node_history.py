"""A node's changes, newest first, with the diff of the selected one."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from zkui.errors import ZkuiError
from zkui.live.past.changes import ChangeIndex
from zkui.reports.node_changes import details, exact_time, heading
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.dialog import Dialog
from zkui.screens.past.change_lines import kind_of, summary
from zkui.screens.past.restore import restore
from zkui.sources.datadir.changes.node_change import ChangeFilter, NodeChange
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import FixedLines, cut, shorten
from zkui.widgets.side_by_side import Pair, SideBySide, pair_up
from zkui.widgets.styled_view import StyledView
from zkui.znodes import paths, units
from zkui.znodes.masking import UNMASKED
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line, Span

_PAGE = 200
_MOST_DIFF_LINES = 5_000
_LATER_CHANGES = _PAGE // 2


class ChosenVersion(NamedTuple):
    change: NodeChange
    restores: bool


class _Version(NamedTuple):
    change: NodeChange
    summary: str


class _VersionDiff(NamedTuple):
    heading: Line
    diff: Sequence[Span] = ()
    pairs: Sequence[Pair] = ()
    """The old and the new value side by side, in place of the diff."""


class _Versions(CursorLines):
    def __init__(self, top: str, zxid: int) -> None:
        super().__init__(id="versions")
        self.top, self.zxid = top, zxid
        self.versions: list[_Version] = []

    def line(self, index: int) -> Line:
        change, said = self.versions[index]
        version = change.new.version if change.new else None
        below = "" if change.path == self.top else paths.relative(change.path, self.top)[1:]
        line: Line = [
            (f"{exact_time(change.time)} ", "muted" if change.zxid <= self.zxid else "faint"),
            kind_of(change, 6),
            (f"{'' if version is None else f'v{version}':4} ", "muted"),
            (below and f"{shorten(printable(below), self.text_width // 3, 10)}  ", "strong"),
            (said, "plain"),
        ]
        return cut(line, self.text_width)


class NodeHistory(Dialog[ChosenVersion]):
    """Opens on the change that the moment in view shows, and reads more as the cursor needs it."""

    BINDINGS = [
        Binding("s", "switch_scope"),
        Binding("R", "restore"),
        Binding("q,H", "dismiss(None)"),
    ]
    DEFAULT_CSS = """
    NodeHistory > .frame { width: 100%; max-width: 130; height: 100%; max-height: 44; }
    NodeHistory _Versions { height: 2fr; }
    NodeHistory > .frame #heading { height: 2; border-top: solid $foreground 25%; }
    NodeHistory #diff, NodeHistory #values { height: 3fr; }
    NodeHistory #values { display: none; }
    """

    def __init__(self, index: ChangeIndex, path: str, zxid: int) -> None:
        super().__init__()
        self._index, self._path, self._zxid = index, path, zxid
        self._list, self._diff = _Versions(path, zxid), StyledView("diff")
        self._heading, self._values = FixedLines("heading"), SideBySide("values")
        self._heading.can_focus = False
        self._recursive = False
        self._unread: Iterator[NodeChange] | None = None
        self._previewed: NodeChange | None = None

    def compose(self) -> ComposeResult:
        with self.frame("History", "enter go there · R restore · s subtree · esc close"):
            yield from (self._list, self._heading, self._diff, self._values)

    def on_mount(self) -> None:
        self.set_focus(self._list)
        self._load()

    def action_switch_scope(self) -> None:
        self._recursive = not self._recursive
        self._load()

    def action_restore(self) -> None:
        self._choose(restores=True)

    @on(_Versions.Chosen)
    def _go_there(self) -> None:
        self._choose(restores=False)

    def _choose(self, *, restores: bool) -> None:
        if self._list.versions:
            self.dismiss(ChosenVersion(self._list.versions[self._list.cursor].change, restores))

    def _load(self) -> None:
        index, path, recursive = self._index, self._path, self._recursive
        self._unread = None

        def read() -> tuple[str, Iterator[NodeChange], list[_Version]]:
            zxids = index.zxids(path, recursive=recursive)
            # Of very many later changes, only the nearest are worth the wait.
            listed = min(int(zxids.searchsorted(self._zxid, "right")) + _LATER_CHANGES, zxids.size)
            only = ChangeFilter(until=int(zxids[listed - 1]) if listed else 0, recursive=recursive)
            changes = index.history.changes(path, only, newest_first=True)
            count = units.count(zxids.size, "change")
            if listed < zxids.size:
                count = f"the first {listed:,} of {count}"
            below = " and below" if recursive else ""
            return f"History of {printable(path)}{below} · {count}", changes, _page(changes)

        def show(found: tuple[str, Iterator[NodeChange], list[_Version]]) -> None:
            title, self._unread, versions = found
            self.query_one(".frame").border_title = Content(title)
            self._list.versions, self._previewed = versions, None
            self._list.redraw(len(versions))
            passed = (n for n, (change, _) in enumerate(versions) if change.zxid <= self._zxid)
            self._list.move_to(next(passed, len(versions) - 1))
            if not versions:
                hint = "" if recursive else " s lists the changes below it."
                self._show_note(f"The logs hold no change of this node.{hint}", "muted")

        run_in_background(self, read, show, self._show_error, group="list")

    @on(_Versions.Moved)
    def _follow_cursor(self) -> None:
        versions, cursor = self._list.versions, self._list.cursor
        if versions and (change := versions[cursor].change) is not self._previewed:
            self._previewed = change
            run_in_background(
                self, lambda: _preview(change), self._show, self._show_error, group="diff"
            )
        if (unread := self._unread) and self._list.in_view.stop > len(versions) - _PAGE // 4:
            self._unread = None

            def add(more: list[_Version]) -> None:
                versions.extend(more)
                self._unread = unread if more else None
                self._list.redraw(len(self._list.versions))

            run_in_background(self, lambda: _page(unread), add, self._show_error, group="list")

    def _show_error(self, error: ZkuiError) -> None:
        self._show_note(printable(str(error)), "bad")

    def _show_note(self, note: str, style: str) -> None:
        self._show(_VersionDiff([], [(note, style)]))

    def _show(self, preview: _VersionDiff) -> None:
        self._heading.show_lines([cut(preview.heading, self._heading.text_width)])
        self._diff.display, self._values.display = not preview.pairs, bool(preview.pairs)
        self._diff.show(preview.diff)
        self._values.show(preview.pairs)
        self._values.scroll_to(y=0, animate=False)


def _page(changes: Iterator[NodeChange]) -> list[_Version]:
    return [_Version(change, summary(change)) for change in itertools.islice(changes, _PAGE)]


def _preview(change: NodeChange) -> _VersionDiff:
    # The list has the time.
    title = [(f"{hex_id(change.zxid)}  ", "muted"), *heading(change)[1:]]
    old, new = change.old, change.new
    if old and new and old.is_data_known and new.is_data_known and old.data != new.data:
        return _VersionDiff(title, pairs=pair_up(old.data, new.data))
    lines = [line[0] for line in itertools.islice(details(change, UNMASKED), _MOST_DIFF_LINES + 1)]
    if len(lines) > _MOST_DIFF_LINES:
        lines[-1] = ("… and more", "muted")
    return _VersionDiff(title, lines)


async def show_node_history(browser: BrowserBase) -> None:
    travel, path = browser.travel, browser.selected

    async def chosen(version: ChosenVersion) -> None:
        if version.restores:
            await restore(browser, version.change.path, version.change.zxid)
        else:
            travel.go_to(version.change.zxid)

    await browser.ask(NodeHistory(travel.index, path, travel.view.tree.moment.zxid), chosen)
