"""The main screen: lays out the panels, paints the live tree into them, and runs keys' actions."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from textual import on
from textual.app import ComposeResult, SystemCommand
from textual.binding import BindingType
from textual.containers import Grid

from zkui.connections.errors import Refused
from zkui.connections.session import State
from zkui.live.listing import Order
from zkui.live.tree import LiveTree
from zkui.screens import keys
from zkui.screens.actions import load
from zkui.screens.background import call
from zkui.screens.browser_base import BrowserBase
from zkui.screens.exploring import navigation, pins, zoom
from zkui.screens.keys import KeyAction
from zkui.screens.paint_scheduler import PaintScheduler
from zkui.sources.source import Source
from zkui.widgets.event_view import EventView
from zkui.widgets.header import Header, Status
from zkui.widgets.key_bar import KeyBar
from zkui.widgets.lines import FixedLines, shorten
from zkui.widgets.tree_view import RowState, TreeView
from zkui.znodes import paths
from zkui.znodes.percent_encoding import readable_path
from zkui.znodes.printable import printable

if TYPE_CHECKING:
    from zkui.sources.datadir.directory import PastTree

_TRY_TIME_TRAVEL = (
    "Step through every change in this server's data directory, see deleted nodes, "
    "and restore them."
)
_KEYS_OF_THE_FILTER_BAR = (KeyAction.OPEN, KeyAction.CLOSE, KeyAction.FILTER)
_KEYS_THAT_READ_THE_MOMENT = (
    *(KeyAction.SELECT_CHANGED, KeyAction.NODE_HISTORY, KeyAction.RESTORE, KeyAction.COMMAND),
    *(KeyAction.FIND, KeyAction.SIZES, KeyAction.EXPORT, KeyAction.DIFF, KeyAction.TOP),
    *(KeyAction.LOCKS, KeyAction.SERVICES, KeyAction.PROPERTIES, KeyAction.APPS),
)


class Browser(BrowserBase):
    AUTO_FOCUS = "#tree"
    ALLOW_SELECT = False
    ALLOW_IN_MAXIMIZED_VIEW = "Header, #zoomed, KeyBar"
    ESCAPE_TO_MINIMIZE = False
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings()
    HORIZONTAL_BREAKPOINTS = [(0, "-thin"), (70, "-narrow"), (130, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-flat"), (15, "-tiny"), (22, "-short"), (32, "-tall")]
    CSS_PATH = "browser.tcss"

    def __init__(self, source: Source, path: str = paths.ROOT, pins: Sequence[str] = ()) -> None:
        self._scheduler = PaintScheduler(self, self._paint, lambda: self.live.log.total)
        live = LiveTree(source, self._scheduler.request, self._worker_crashed)
        super().__init__(source, live, TreeView(self._describe))
        self.event_view.hint = "w pins a watch" if self.server else ""
        self._header = Header()
        self._zoomed_node = FixedLines("zoomed")
        self._zoomed_node.can_focus = False
        self._first_path, self._first_pins = path, pins
        # Not isinstance, since importing the class would make every source pay for NumPy.
        if hasattr(source, "moment"):
            from zkui.screens.past.time_travel import TimeTravel

            self.past = TimeTravel(self, live, cast("PastTree", source), self._arrive)

    def compose(self) -> ComposeResult:
        yield from (self._header, self._zoomed_node)
        with Grid():
            yield from (self.tree_view, self.panels.data, self.panels.stat, self.panels.acl)
        yield self.past.timeline if self.past else self.event_view
        yield self.filter_bar
        yield KeyBar(keys.in_footer(self))

    def on_mount(self) -> None:
        self.live.start()
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self._name_zoomed_node())
        if self._first_path != paths.ROOT:
            self.jump(self._first_path)
        for path in self._first_pins:
            pins.toggle_subtree(self, path)
        if self.past:
            # Nothing else redraws the ages.
            self.set_interval(1, self._scheduler.request)
        if self.data_directory:
            self.notify(_TRY_TIME_TRAVEL, title="T travels back in time", timeout=15)

    def on_unmount(self) -> None:
        self.live.stop()

    def _worker_crashed(self, error: Exception) -> None:
        """Raise an error from the live tree's thread on the screen's, where it ends the app."""

        def fail() -> None:
            raise error

        self.call_later(fail)

    def _arrive(self, source: Source) -> None:
        """Have every action read another moment."""
        self.source = source
        self._scheduler.skip_pause()
        self._scheduler.request()

    def _paint(self) -> None:
        if self.past:
            self._header.show(self.past.status(self.place_name))
            self.tree_view.lists_absent_nodes = self.past.view.lists_absent_nodes
        else:
            self._header.show(Status.of(self.server) if self.server else self.source.name)
            self.event_view.show(self.live.log)
        self.tree_view.show(self.live.rows())
        if self.destination and self.tree_view.select(self.destination):
            self.destination = None
        elif self.destination and self.past:
            self.past.keep(self.destination)
        self._follow_cursor()
        stale = self.server is not None and self.server.state is not State.CONNECTED
        for panel in (self.tree_view, self.panels.data, self.panels.stat, self.panels.acl):
            panel.mark_stale(stale)

    @on(TreeView.Moved, "#tree")
    def _follow_cursor(self) -> None:
        view = self.tree_view
        if view.selected != self.live.selected:
            self._scheduler.skip_pause()
        self.live.set_view(view.selected, (view.rows[row] for row in view.in_view))
        order, needle = self.live.children.arrangement(self.branch_in_view)
        notes = [f"/{printable(needle)}"] if needle else []
        if order != Order.NAME:
            notes.append(f"by {order}")
        if self.past:
            self.past.follow(self.destination or view.selected)
            if self.past.view.shows_deleted:
                notes.append("with deleted nodes")
        room = max(view.size.width - 4, 8)
        title = printable(readable_path(view.selected))
        view.set_titles(shorten(title, room, room * 2 // 3), " · ".join(notes))
        self._name_zoomed_node()
        self.panels.update()

    def _name_zoomed_node(self) -> None:
        """Name the selected node above a zoomed panel, since keys go on acting on it."""
        if self.maximized:
            label = "Selected: " if self.maximized is self.event_view else ""
            room = max(self.size.width - len(label) - 2, 8)
            path = shorten(printable(readable_path(self.selected)), room, room * 2 // 3)
            self._zoomed_node.show_lines([[(label, "muted"), (path, "strong")]])

    def _describe(self, path: str) -> RowState:
        live = self.live
        parent = live.row_stats.known.get(paths.parent(path))
        counter = parent.stat.next_sequence if parent and parent.stat else 0
        return RowState(
            live.row_stats.known.get(path),
            path in live.expanded,
            self.server is not None and self.server.is_watching(path),
            2 if path in live.pinned_subtrees else int(path in live.pinned_nodes),
            live.row_stats.just_changed(path),
            paths.looks_sequential(paths.name(path), counter),
        )

    @on(EventView.Chosen, "#events")
    def _jump_to_event(self) -> None:
        event = self.event_view.selected
        if event.path:
            self.jump(paths.parent(event.path) if event.kind == "deleted" else event.path)

    @on(TreeView.Chosen, "#tree")
    def _toggle_node(self) -> None:
        navigation.toggle_node(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "perform" and self.filter_bar.has_focus:
            return KeyAction.named(str(parameters[0])) not in _KEYS_OF_THE_FILTER_BAR
        return True

    async def action_perform(self, name: str) -> None:
        """Run the action of a key or a palette command, or say what the source lacks for it."""
        action = KeyAction.named(name)
        key = action.value
        # The palette runs its command later, when a dialog may have opened.
        if not self.is_active:
            return
        if self.past:
            # The message from a cursor key just before this one may still be on its way.
            self._follow_cursor()
        if key not in keys.offered(self):
            self.attempt(lambda: self._refuse(key))
        elif not zoom.make_way_for(self, action):
            return
        elif self.past and self.past.is_moving and action in _KEYS_THAT_READ_THE_MOMENT:
            await self.read_then(self.past.wait, lambda _: call(load(action), self))
        else:
            await call(load(action), self)

    def _refuse(self, key: keys.Key) -> None:
        """Raise the error that says why the key is not offered."""
        if key.needs_past:
            raise Refused(f"{key.help}: that needs a server's data directory. T opens one.")
        if self.past:
            raise Refused(f"{key.help}: that needs a server, and this is the past. R restores.")
        if self.server is None:
            raise Refused(f"{key.help}: that needs a server, and {self.source.name} is not one.")
        if key.needs:
            self.server.require(key.needs)
        self.server.require_writable()

    def palette_commands(self) -> Iterator[SystemCommand]:
        for key in keys.offered(self):
            perform = functools.partial(self.action_perform, KeyAction(key).name)
            yield SystemCommand(key.help, key.shown, perform)
