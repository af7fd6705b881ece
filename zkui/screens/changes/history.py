"""The journal's entries for this ensemble, with their diffs."""

import itertools
from collections.abc import Sequence
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from zkui.connections.profile import Profile
from zkui.errors import ZkuiError
from zkui.screens.background import off_thread
from zkui.screens.changes.review import Review, diff_of
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.inked_view import InkedView
from zkui.writes import preview
from zkui.writes.plan import Plan
from zkui.writes.undo.effects import recorded_changes
from zkui.writes.undo.journal import Entry, EntryState
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.styled import Line, Span

_CHANGES_PREVIEWED = 30


class _Entries(CursorLines):
    entries: Sequence[Entry] = ()

    def line(self, index: int) -> Line:
        entry = self.entries[index]
        state = "" if entry.state is EntryState.DONE else f"{entry.state}: "
        return [
            (units.moment(int(entry.time * 1000)) + "  ", "muted"),
            (state, "notice"),
            (
                printable(entry.description),
                "muted" if entry.state is EntryState.UNDONE else "plain",
            ),
            (f"  {preview.tally(entry.counts, done=True)}", "muted"),
        ]


class History(Dialog[int]):
    """Dismisses with the id of an entry to undo."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("u", "undo"), Binding("q", "dismiss(None)")]
    DEFAULT_CSS = """
    History > .frame { width: 100%; max-width: 130; height: 100%; max-height: 44; }
    History _Entries { height: 2fr; }
    History > .frame InkedView, History > .frame InkedView:focus {
        height: 3fr; border-top: solid $foreground 25%;
    }
    """

    def __init__(self, profile: Profile, entries: Sequence[Entry]) -> None:
        super().__init__()
        self._profile, self._list, self._diff = profile, _Entries(), InkedView()
        self._list.entries = entries

    def compose(self) -> ComposeResult:
        undo = "" if self._profile.read_only else "u undo · "
        with self.frame(f"History of {self._profile.name}", f"enter all changes · {undo}esc close"):
            yield self._list
            yield self._diff

    def on_mount(self) -> None:
        self._list.redraw(len(self._list.entries))
        self._diff.show(
            [("zkui has changed nothing here yet.", "muted")] * (not self._list.entries)
        )
        self.set_focus(self._list)

    @property
    def _entry(self) -> Entry | None:
        return self._list.entries[self._list.cursor] if self._list.entries else None

    @on(_Entries.Moved)
    @work(exclusive=True)
    async def _preview(self) -> None:
        if entry := self._entry:
            self._diff.show(await off_thread(lambda: _first_diffs(entry)))

    @on(_Entries.Chosen)
    @work(exclusive=True, group="open")
    async def _open(self) -> None:
        if entry := self._entry:
            try:
                plan = Plan(
                    entry.description, await off_thread(lambda: list(recorded_changes(entry)))
                )
            except ZkuiError as error:
                self._diff.show([(printable(str(error)), "bad")])
            else:
                self.app.push_screen(Review(plan, preview.tally(entry.counts, done=True)))

    def action_undo(self) -> None:
        if self._entry and not self._profile.read_only:
            self.dismiss(self._entry.id)


def _first_diffs(entry: Entry) -> list[Span]:
    try:
        changes = itertools.islice(recorded_changes(entry), _CHANGES_PREVIEWED)
        return [span for change in changes for span in diff_of(change)]
    except ZkuiError as error:
        return [(printable(str(error)), "bad")]
