"""The journal's runs for this ensemble, with their diffs, and their undo."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from zkui.connections.profile import Profile
from zkui.errors import ZkuiError
from zkui.operations.undo import undo_change
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.review import Review, diff_of
from zkui.screens.dialogs.dialog import Dialog
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.styled_view import StyledView
from zkui.writes import preview
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Declined
from zkui.writes.plan import Change, Plan
from zkui.writes.policy import WriteOptions
from zkui.writes.undo.effects import recorded_changes
from zkui.writes.undo.entries import Entry, EntryState, Run
from zkui.writes.undo.history import History
from zkui.writes.undo.planning import UndoOptions, UnknownEnsemble
from zkui.znodes import paths, units
from zkui.znodes.masking import Masking
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line, Span

T = TypeVar("T")

_CHANGES_PREVIEWED = 30


class _Runs(CursorLines):
    runs: Sequence[Run] = ()

    def line(self, index: int) -> Line:
        run = self.runs[index]
        state = "" if run.state is EntryState.DONE else f"{run.state}: "
        return [
            (units.moment(int(run.time * 1000)) + "  ", "muted"),
            (state, "notice"),
            (printable(run.description), "muted" if run.state is EntryState.UNDONE else "plain"),
            (f"  {preview.tally(run.counts, done=True)}", "muted"),
        ]


class HistoryDialog(Dialog[UndoOptions]):
    """A line for each run, or for each entry of one run. Dismisses with what to undo."""

    BINDINGS = [
        Binding("u", "undo"),
        Binding("s", "undo_since"),
        Binding("l", "list_entries"),
        Binding("q", "dismiss(None)"),
    ]
    DEFAULT_CSS = """
    HistoryDialog > .frame { width: 100%; max-width: 130; height: 100%; max-height: 44; }
    HistoryDialog _Runs { height: 2fr; }
    HistoryDialog > .frame StyledView, HistoryDialog > .frame StyledView:focus {
        height: 3fr; border-top: solid $foreground 25%;
    }
    """

    def __init__(self, profile: Profile, runs: Sequence[Run], *, of_script: bool = False) -> None:
        super().__init__()
        self._profile, self._list, self._diff = profile, _Runs(), StyledView()
        self._list.runs, self._of_script = runs, of_script

    def compose(self) -> ComposeResult:
        keys = ["enter changes"]
        if any(run.entries > 1 for run in self._list.runs):
            keys.append("l lines")
        if not self._profile.read_only:
            keys += ["u undo"] if self._of_script else ["u undo", "s undo since"]
        title = "Lines of a script on" if self._of_script else "History of"
        with self.frame(f"{title} {self._profile.name}", " · ".join([*keys, "esc close"])):
            yield self._list
            yield self._diff

    def on_mount(self) -> None:
        self._list.redraw(len(self._list.runs))
        if not self._list.runs:
            self._diff.show([("zkui has changed nothing here yet.", "muted")])
        self.set_focus(self._list)

    @property
    def _selected(self) -> Run | None:
        return self._list.runs[self._list.cursor] if self._list.runs else None

    @on(_Runs.Moved)
    def _preview(self) -> None:
        self._read_selected("preview", self._first_diffs, self._diff.show)

    @on(_Runs.Chosen)
    def _open(self) -> None:
        if run := self._selected:
            summary = preview.tally(run.counts, done=True)
            self._read_selected(
                "open",
                lambda entries: self._plan(run.description, recorded_changes(entries)),
                lambda plan: self.app.push_screen(Review(plan, summary)),
            )

    def action_list_entries(self) -> None:
        def show(lines: list[Run]) -> None:
            self.app.push_screen(HistoryDialog(self._profile, lines, of_script=True), self._choose)

        if (run := self._selected) and run.entries > 1:
            self._read_selected("open", lambda entries: list(map(Run.of, entries[::-1])), show)

    def action_undo(self) -> None:
        if run := self._selected:
            self._choose(UndoOptions(run.last.id, run=run.entries > 1))

    def action_undo_since(self) -> None:
        if (run := self._selected) and not self._of_script:
            self._choose(UndoOptions(since=run.time))

    def _choose(self, options: UndoOptions | None) -> None:
        if options and not self._profile.read_only:
            self.dismiss(options)

    def _entries(self, run: Run) -> list[Entry]:
        """A run's journal entries, oldest first."""
        if run.entries == 1:
            return [run.last]
        return History(self._profile).entries_of(run.last.run)[::-1]

    def _read_selected(
        self, group: str, read: Callable[[list[Entry]], T], then: Callable[[T], object]
    ) -> None:
        """Run `read` on the selected run's entries in the background."""
        if run := self._selected:
            run_in_background(
                self, lambda: read(self._entries(run)), then, self._show_error, group=group
            )

    def _plan(self, description: str, changes: Iterable[Change]) -> Plan:
        masking = Masking().with_alias(paths.ROOT, self._profile.chroot)
        return Plan(description, list(changes), masking=masking)

    def _first_diffs(self, entries: list[Entry]) -> list[Span]:
        plan = self._plan("", itertools.islice(recorded_changes(entries), _CHANGES_PREVIEWED))
        return [span for change in plan.changes for span in diff_of(change, plan)]

    def _show_error(self, error: ZkuiError) -> None:
        self._diff.show([(printable(str(error)), "bad")])


async def show_history(browser: BrowserBase) -> None:
    client = browser.client
    await browser.operate(
        lambda _: History(client.profile).runs(),
        lambda runs: browser.ask(
            HistoryDialog(client.profile, runs), lambda options: undo(browser, options)
        ),
    )


async def undo(browser: BrowserBase, chosen: UndoOptions | None = None) -> None:
    client, options = browser.client, chosen or UndoOptions()

    def task(operator: Operator) -> Applied | None:
        try:
            return undo_change(client, operator, WriteOptions(), options)
        except UnknownEnsemble as unknown:
            if not operator.confirm(f"{unknown.doubt} Do you know that it is the same one?"):
                raise Declined from None
        return undo_change(client, operator, WriteOptions(), options._replace(same_ensemble=True))

    await browser.operate(task)
