"""Moves the browser in time, and keeps its timeline on the moment and the selection."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from textual.screen import Screen

from zkui.errors import ZkuiError
from zkui.live.past.changes import ChangeIndex, NoFurtherChange
from zkui.live.past.chart import Chart
from zkui.live.past.charting import Charting
from zkui.live.past.moment_view import MomentView
from zkui.live.tree import LiveTree
from zkui.screens.background import run_in_background
from zkui.screens.past.change_lines import what_happened
from zkui.sources.datadir.directory import DataDirectory, PastTree
from zkui.widgets.header import PastStatus
from zkui.widgets.timeline import Timeline
from zkui.znodes import paths, units
from zkui.znodes.printable import printable, printable_lines
from zkui.znodes.text_spans import Line

_SKIP = 1 / 20
_CHANGES_SHOWN = 5


class Position(NamedTuple):
    """All that decides what the tree shows."""

    changes: ChangeIndex
    zxid: int
    kept: str
    shows_deleted: bool


Move = Callable[[Position], Position]
"""It runs in the background, and may raise a ZkuiError."""


class _Arrival(NamedTuple):
    view: MomentView
    same_children: set[str]
    problem: ZkuiError | None


class _Drawing(NamedTuple):
    chart: Chart | None
    happened: list[Line]


class TimeTravel:
    """Moves are made in the background and in order, each from where the last ended."""

    def __init__(
        self,
        screen: Screen[None],
        live: LiveTree,
        tree: PastTree,
        arrived: Callable[[PastTree], None],
    ) -> None:
        self._screen, self._live, self._arrived = screen, live, arrived
        self.view = MomentView(ChangeIndex(tree.directory), tree)
        self.timeline = Timeline(self._draw, self._go_to_fraction)
        self.restored_to = ""
        """The profile that the user last chose."""
        self._selected = self._kept = paths.ROOT
        self._waiting: list[Move] = []
        self._problem: ZkuiError | None = None
        self._at_rest = threading.Event()
        self._at_rest.set()
        self._is_drawing = False
        self._charting: Charting | None = None
        self._drawn: object = None
        live.change_source(self.view)

    @property
    def index(self) -> ChangeIndex:
        return self.view.index

    @property
    def is_moving(self) -> bool:
        return not self._at_rest.is_set()

    def wait(self) -> None:
        """Block until every move has been made."""
        self._at_rest.wait()

    def changed_node(self) -> str:
        """The node that the timeline names first as changed at this moment. It blocks."""
        changes = self.index.made_at(self.view.tree.moment.zxid, self._selected, 1)
        return changes[0].path if changes else self._selected

    def status(self, name: str) -> PastStatus:
        log, moment = self.index.directory.log, self.view.tree.moment
        later = len(log) - log.count_until(moment.zxid)
        age = "" if moment.time is None else units.age(moment.time)
        return PastStatus(name, moment.zxid, moment.time, age, later)

    def follow(self, selected: str) -> None:
        self._selected = selected
        self._draw()

    def keep(self, path: str) -> None:
        """Give a node a row, even if it does not exist at this moment."""
        if path != self._kept:
            self._selected = path
            self._move(lambda at: at)

    def step(self, *, forward: bool, recursive: bool) -> None:
        self._move(
            lambda at: at._replace(
                zxid=at.changes.step(at.kept, at.zxid, forward=forward, recursive=recursive)
            )
        )

    def skip(self, *, forward: bool) -> None:
        by = _SKIP if forward else -_SKIP
        self._move(lambda at: at._replace(zxid=at.changes.skip(at.zxid, by)))

    def go_to(self, zxid: int) -> None:
        self._move(lambda at: at._replace(zxid=zxid))

    def go_to_time(self, when: str) -> None:
        self._move(lambda at: at._replace(zxid=at.changes.at_time(when)))

    def toggle_deleted(self) -> None:
        self._move(lambda at: at._replace(shows_deleted=not at.shows_deleted))

    def refresh(self) -> None:
        """Open the directory again, for what the server has written since."""

        def reopen(at: Position) -> Position:
            old = at.changes.directory
            index = ChangeIndex(DataDirectory(old.path, old.log_dir))
            stays = at.zxid != at.changes.spans[-1].last.zxid
            stays &= index.directory.has_moment(at.zxid)
            zxid = at.zxid if stays else index.directory.resolve(None).zxid
            return at._replace(changes=index, zxid=zxid)

        self._move(reopen)

    def _go_to_fraction(self, fraction: float) -> None:
        self._move(lambda at: at._replace(zxid=at.changes.at_fraction(fraction)))

    def _move(self, move: Move) -> None:
        kept = self._kept = self._selected
        self._waiting.append(lambda at: move(at._replace(kept=kept)))
        if not self.is_moving:
            self._at_rest.clear()
            self._start_moving()

    def _start_moving(self) -> None:
        moves, self._waiting = self._waiting, []
        view, open_nodes = self.view, self._live.children.wanted
        run_in_background(
            self._screen, lambda: _travel(view, moves, open_nodes), self._arrive, self._fail
        )

    def _arrive(self, arrival: _Arrival) -> None:
        if arrival.view is not self.view:
            self.view = arrival.view
            self._live.change_source(self.view, arrival.same_children)
            self._arrived(self.view.tree)
        self._problem = arrival.problem or self._problem
        if self._waiting:
            self._start_moving()
            return
        self._at_rest.set()
        if self._problem:
            self._report(self._problem)
            self._problem = None

    def _fail(self, error: ZkuiError) -> None:
        self._arrive(_Arrival(self.view, set(), error))

    def _report(self, error: ZkuiError) -> None:
        # A key that is held down would stack up the same notice.
        self._screen.app.clear_notifications()
        message = printable_lines(str(error))
        if isinstance(error, NoFurtherChange):
            self._screen.notify(message, timeout=4, markup=False)
        else:
            self._screen.notify(message, severity="error", timeout=15, markup=False)

    def _draw(self) -> None:
        index, path, zxid = self.index, self._selected, self.view.tree.moment.zxid
        width = self.timeline.columns
        if self._is_drawing or not width or (index, path, zxid, width) == self._drawn:
            return
        # The bars need only the log's times. The rest may have to read the oldest snapshot.
        is_first = self._charting is None
        self._is_drawing, self._drawn = True, None if is_first else (index, path, zxid, width)
        charting = self._charting
        if charting is None or (charting.index, charting.width) != (index, width):
            charting = self._charting = Charting(index, width)

        def read() -> _Drawing:
            if is_first:
                return _Drawing(charting.bars(zxid), [])
            changes = index.made_at(zxid, path, _CHANGES_SHOWN)
            lines = what_happened(index.directory.log, zxid, changes)
            return _Drawing(charting.chart(path, zxid), lines)

        def show(outcome: _Drawing | ZkuiError) -> None:
            if isinstance(outcome, ZkuiError):
                outcome = _Drawing(None, [[(printable(str(outcome)), "bad")]])
            self.timeline.show(outcome.chart, outcome.happened)
            self._is_drawing = False
            self._draw()

        run_in_background(self._screen, read, show, show)


def _travel(view: MomentView, moves: list[Move], open_nodes: frozenset[str]) -> _Arrival:
    """Make the moves, and build a tree only for where they end."""
    start = at = Position(view.index, view.tree.moment.zxid, view.kept, view.shows_deleted)
    problem = None
    for move in moves:
        try:
            at = move(at)
        except ZkuiError as error:
            problem = error
    if at == start:
        return _Arrival(view, set(), problem)
    tree = view.tree if at[:2] == start[:2] else at.changes.directory.tree(at.zxid)
    moved = MomentView(at.changes, tree, at.kept, shows_deleted=at.shows_deleted, before=view)
    return _Arrival(moved, {p for p in open_nodes if moved.lists_the_same(view, p)}, problem)
