"""The main screen: joins the live tree to the panels, and answers the keys of `keys.py`."""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid
from textual.screen import Screen

from zkui.connections.client import Client
from zkui.connections.session import State
from zkui.errors import ZkuiError
from zkui.live.jump_history import JumpHistory
from zkui.live.listing import Order
from zkui.live.tree import LiveTree
from zkui.screens import keys
from zkui.screens.background import off_thread
from zkui.screens.exploring.go_to import GoTo
from zkui.screens.filter_bar import FilterBar
from zkui.screens.flows import pin
from zkui.screens.help import Help
from zkui.screens.node_panels import NodePanels
from zkui.screens.pacing import Pacer
from zkui.widgets.event_view import EventView
from zkui.widgets.header import Header, Status
from zkui.widgets.key_bar import KeyBar
from zkui.widgets.lines import LinesView, shorten
from zkui.widgets.tree_view import RowState, TreeView
from zkui.znodes import paths
from zkui.znodes.printable import printable, printable_lines
from zkui.znodes.url_names import readable_path

if TYPE_CHECKING:
    from zkui.screens.changes.operation import ScreenOperator
    from zkui.screens.command.shell import BrowserShell

T = TypeVar("T")


class Browser(Screen[None]):
    AUTO_FOCUS = "#tree"
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings()
    HORIZONTAL_BREAKPOINTS = [(0, "-thin"), (70, "-narrow"), (130, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-flat"), (15, "-tiny"), (22, "-short"), (32, "-tall")]  # noqa: RUF012
    CSS_PATH = "browser.tcss"

    def __init__(self, client: Client, path: str = paths.ROOT, pins: Sequence[str] = ()) -> None:
        super().__init__()
        self.client = client
        self._pacer = Pacer(self, self._paint, lambda: self.live.log.total)
        self.live: LiveTree = LiveTree(client, self._pacer.request, self._worker_crashed)
        self.tree_view = TreeView(self._describe)
        self.panels = NodePanels(self, self.live)
        self.event_view = EventView("events")
        self.event_view.hint = "" if client.profile.is_file else "w pins a watch"
        self.shell: BrowserShell | None = None
        self._header = Header()
        self._filter = FilterBar(self.live, self.tree_view)
        self._first_path, self._first_pins = path, pins
        self._destination: str | None = None
        self._trail = JumpHistory()
        offered = keys.offered(keys.KEYS, client.profile)
        self._withheld = {key.action for key in keys.KEYS if key not in offered}

    def compose(self) -> ComposeResult:
        yield self._header
        with Grid():
            yield from (self.tree_view, self.panels.data, self.panels.stat, self.panels.acl)
        yield self.event_view
        yield self._filter
        offered = keys.offered(keys.KEYS, self.client.profile)
        yield KeyBar([(key.keys, key.shown, key.footer) for key in offered if key.footer])

    def on_mount(self) -> None:
        self.live.start()
        if self._first_path != paths.ROOT:
            self.jump(self._first_path)
        for path in self._first_pins:
            pin.toggle_subtree(self, path)

    def on_unmount(self) -> None:
        self.live.stop()

    def _worker_crashed(self, error: Exception) -> None:
        def fail() -> None:
            raise error

        self.call_later(fail)

    def _paint(self) -> None:
        client = self.client
        self._header.show(
            Status(
                client.profile,
                client.session.endpoint,
                client.state,
                [*filter(None, [client.sasl_user]), *client.users],
                client.watch_count,
                client.session.is_read_only,
            )
        )
        self.tree_view.show(self.live.rows())
        if self._destination and self.tree_view.select(self._destination):
            self._destination = None
        self._follow_cursor()
        self.event_view.show(self.live.log)
        for panel in (self.tree_view, self.panels.data, self.panels.stat, self.panels.acl):
            panel.mark_stale(client.state is not State.CONNECTED)

    @on(TreeView.Moved, "#tree")
    def _follow_cursor(self) -> None:
        view = self.tree_view
        if view.selected != self.live.selected:
            self._pacer.hurry()
        self.live.look_at(view.selected, (view.rows[row] for row in view.in_view))
        order, needle = self.live.branches.arrangement(self.branch_in_view)
        notes = [f"/{printable(needle)}"] * bool(needle) + [f"by {order}"] * (order != Order.NAME)
        room = max(view.size.width - 4, 8)
        title = printable(readable_path(view.selected))
        view.entitle(shorten(title, room, room * 2 // 3), " · ".join(notes))
        self.panels.update()

    def _describe(self, path: str) -> RowState:
        live = self.live
        parent = live.facts.known.get(paths.parent(path))
        counter = parent.stat.next_sequence if parent and parent.stat else 0
        return RowState(
            live.facts.known.get(path),
            path in live.expanded,
            self.client.is_watching(path),
            2 if path in live.pinned_subtrees else int(path in live.pinned_nodes),
            live.facts.just_changed(path),
            paths.looks_sequential(paths.name(path), counter),
        )

    @property
    def branch_in_view(self) -> str:
        """The node whose children the user is looking at."""
        path = self.tree_view.selected
        listing = self.tree_view.rows.listings.get(path)
        is_open = path in self.live.expanded and (listing is None or listing.names)
        return path if is_open else paths.parent(path)

    def say(self, message: str, *, failed: bool = False) -> None:
        self.notify(
            printable_lines(message),
            severity="error" if failed else "information",
            timeout=15 if failed else 4,
            markup=False,
        )

    @property
    def selected(self) -> str:
        return self.tree_view.selected

    async def action_flow(self, name: str) -> None:
        """Call `module.function` in `flows/`, or the module's `start`."""
        module, _, function = name.partition(".")
        flow = importlib.import_module(f"zkui.screens.flows.{module}")
        await getattr(flow, function or "start")(self)

    async def ask(self, dialog: Screen[T | None], then: Callable[[T], object]) -> None:
        """Show a dialog. `then`, which may be async, gets its answer unless it is cancelled."""
        await self.app.push_screen(dialog, lambda answer: None if answer is None else then(answer))  # type: ignore[arg-type]

    async def operate(
        self,
        task: "Callable[[ScreenOperator], T]",
        then: Callable[[T], object] = lambda _: None,
        failed: Callable[[ZkuiError], object] | None = None,
    ) -> None:
        """Run a task on a thread, with its progress, plans and questions on the screen."""
        from zkui.screens.changes.operation import Operation
        from zkui.writes.outcome import Declined

        def ended(outcome: T | ZkuiError, notices: list[str]) -> object:
            if notices:
                self.say("\n".join(notices))
            self.live.facts.outdated.update(self.live.facts.in_view)
            if not isinstance(outcome, ZkuiError):
                return then(outcome)
            if failed:
                return failed(outcome)
            if not isinstance(outcome, Declined):
                self.say(str(outcome), failed=True)
            return None

        operation = Operation(self.client.profile, task, ended)
        await self.ask(operation, self.app.call_later)

    async def attempt(self, job: Callable[[], object]) -> bool:
        """Run a blocking job, and show its error if it fails."""
        try:
            await off_thread(job)
        except ZkuiError as error:
            self.say(str(error), failed=True)
            return False
        return True

    @work(exclusive=True, group="jump")
    async def jump(self, path: str, *, retracing: bool = False) -> None:
        if await self.attempt(lambda: self.live.reveal(path)):
            self._arrive(path, retracing=retracing)

    def action_travel(self, forward: bool) -> None:
        if path := self._trail.step(self._destination or self.selected, forward=forward):
            self.jump(path, retracing=True)

    def _arrive(self, path: str | None, *, retracing: bool = False) -> None:
        if path:
            if not retracing and path != self.selected:
                self._trail.leave(self.selected)
            self._destination = path
            self.live.expand(path, *paths.ancestors(path))
            self.minimize()
            self.tree_view.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if (f"{action}({parameters[0]!r})" if parameters else action) in self._withheld:
            return False
        return action not in ("open", "close", "filter") or not self._filter.has_focus

    async def action_go_to(self) -> None:
        await self.app.push_screen(GoTo(self.live), self._arrive)

    @on(EventView.Chosen, "#events")
    def _jump_to_event(self) -> None:
        event = self.event_view.selected
        if event.path:
            self.jump(paths.parent(event.path) if event.kind == "deleted" else event.path)

    def action_open(self) -> None:
        view = self.tree_view
        if view.selected not in self.live.expanded:
            self.live.expand(view.selected)
        elif view.rows.listings.get(view.selected):
            view.action_step(1)

    def action_close(self) -> None:
        path = self.tree_view.selected
        if path != paths.ROOT and path == self.branch_in_view:
            self.live.collapse(path)
        else:
            self.tree_view.select(paths.parent(path))

    @on(TreeView.Chosen, "#tree")
    def action_toggle_node(self) -> None:
        path = self.tree_view.selected
        (self.live.collapse if path in self.live.expanded else self.live.expand)(path)

    def action_filter(self) -> None:
        self._filter.open_on(self.branch_in_view)

    def action_retreat(self) -> None:
        if self._filter.has_focus:
            self._filter.narrow(self._filter.branch, "")
        elif self.tree_view.has_focus:
            self._filter.narrow(self.branch_in_view, "")
        self.set_focus(self.tree_view)

    def action_next_form(self) -> None:
        self.panels.next_form()

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
            self.tree_view.focus()
        elif isinstance(self.focused, LinesView):
            panel = self.panels.data if self.focused is self.tree_view else self.focused
            self.maximize(panel.focus(), container=False)

    def action_show_events(self) -> None:
        self.event_view.focus()

    def action_refresh(self) -> None:
        self.live.refresh()

    def action_help(self) -> None:
        self.app.push_screen(Help(self.client.profile))
