"""The part of the main screen that actions and dialogs use. `browser.py` lays it out and paints."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual.message import Message
from textual.screen import Screen
from textual.worker import Worker

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.live.jump_history import JumpHistory
from zkui.live.tree import LiveTree
from zkui.screens.background import finished_within, run_in_background
from zkui.screens.filter_bar import FilterBar
from zkui.screens.node_panels import NodePanels
from zkui.sources.source import Source, require_server, server_of
from zkui.widgets.event_view import EventView
from zkui.widgets.tree_view import TreeView
from zkui.znodes import paths
from zkui.znodes.printable import printable_lines

if TYPE_CHECKING:
    from zkui.screens.changes.operation import ScreenOperator
    from zkui.screens.past.time_travel import TimeTravel
    from zkui.writes.plan import Plan

T = TypeVar("T")

_SECONDS_THAT_KEYS_WAIT = 0.5


class BrowserBase(Screen[None]):
    """The source, the selection and the panels, and the ways to ask, work and report."""

    @dataclass
    class SwitchProfile(Message):
        """Asks the app to connect with a profile, or with none to let the user pick one."""

        profile: Profile | None = None

    @dataclass
    class OpenPast(Message):
        """Asks the app to show a data directory's tree above this screen."""

        source: Source
        path: str

    def __init__(self, source: Source, live: LiveTree, tree_view: TreeView) -> None:
        super().__init__()
        self.source, self.live, self.tree_view = source, live, tree_view
        self.server = server_of(source)
        self.panels = NodePanels(self, live)
        self.event_view = EventView("events")
        self.filter_bar = FilterBar(live, tree_view)
        self.jumps = JumpHistory()
        self.destination: str | None = None
        """The node to select as soon as its row has been read."""
        self.past: TimeTravel | None = None
        """The timeline, if the source is a data directory."""
        self.data_directory: Path | None = None
        """The server's own data directory, where that is known, as in the demo."""
        self.came_from: BrowserBase | None = None
        """The browser under this one, from which the user opened this data directory."""
        self._kept: dict[type, Any] = {}

    @property
    def travel(self) -> "TimeTravel":
        """The timeline, for actions whose keys are offered only with one."""
        assert self.past
        return self.past

    @property
    def place_name(self) -> str:
        """The source's name, without its moment."""
        if self.came_from and self.came_from.data_directory:
            return self.came_from.place_name
        return self.past.index.directory.name if self.past else self.source.name

    @property
    def client(self) -> Client:
        """The source as a server's client, for actions whose keys are offered only on one."""
        return require_server(self.source)

    @property
    def can_write(self) -> bool:
        return self.server is not None and not self.server.profile.read_only

    @property
    def is_protected(self) -> bool:
        return self.server is not None and self.server.profile.protected

    def is_on(self, profile: Profile) -> bool:
        return self.server is not None and self.server.profile == profile

    def supports(self, capability: Capability) -> bool:
        """False once the source is known to lack it. Asking a server here would hold up keys."""
        return (
            not self.server.lacks(capability) if self.server else self.source.supports(capability)
        )

    @property
    def selected(self) -> str:
        return self.tree_view.selected

    @property
    def branch_in_view(self) -> str:
        """The node whose children the user is looking at."""
        path = self.tree_view.selected
        listing = self.tree_view.rows.listings.get(path)
        is_open = path in self.live.expanded and (listing is None or listing.names)
        return path if is_open else paths.parent(path)

    def get_or_create(self, kind: type[T], make: Callable[[], T]) -> T:
        """The one object of a kind that outlives its dialog, made on first use."""
        if kind not in self._kept:
            self._kept[kind] = make()
        found: T = self._kept[kind]
        return found

    def show_notice(self, message: str) -> None:
        self.notify(printable_lines(message), timeout=4, markup=False)

    def show_error(self, error: ZkuiError) -> None:
        self.notify(printable_lines(str(error)), severity="error", timeout=15, markup=False)

    def jump(self, path: str, *, remember: bool = True) -> None:
        """Read the way to a node and select it. With `remember`, going back returns to here."""
        run_in_background(
            self,
            lambda: self.live.reveal(path),
            lambda _: self.select_revealed(path, remember=remember),
            self.show_error,
            group="jump",
        )

    def select_revealed(self, path: str, *, remember: bool = True) -> None:
        """Select a node that the live tree has already revealed."""
        if remember and path != self.selected:
            self.jumps.leave(self.selected)
        self.destination = path
        self.live.expand(path, *paths.ancestors(path))
        self.return_to_tree()

    def return_to_tree(self) -> None:
        """End any zoom and focus the tree, before the next key is routed."""
        self.minimize()
        self.set_focus(self.tree_view)

    async def ask(self, dialog: Screen[T | None], then: Callable[[T], object]) -> None:
        """Show a dialog. `then`, which may be async, gets its answer unless it is cancelled."""
        await self.app.push_screen(dialog, lambda answer: None if answer is None else then(answer))  # type: ignore[arg-type]

    def attempt(
        self, work: Callable[[], T], then: Callable[[T], object] = lambda _: None
    ) -> Worker[None]:
        """Run brief work in the background, and show its error if it fails."""
        return run_in_background(self, work, then, self.show_error)

    async def read_and_open(
        self, read: Callable[[], T], dialog: Callable[[T], Screen[Any]]
    ) -> None:
        """Read what a dialog needs and show it, without losing the keys typed ahead for it."""
        await self.read_then(read, lambda found: self.app.push_screen(dialog(found)))

    async def read_then(self, read: Callable[[], T], show: Callable[[T], Awaitable[None]]) -> None:
        """Hold back later keys for a brief read. A slow one gets the progress dialog."""
        found: list[T] = []
        if not await finished_within(self.attempt(read, found.append), _SECONDS_THAT_KEYS_WAIT):
            await self.operate(lambda _: read(), show)
        elif found:
            await show(found[0])

    async def operate(
        self,
        task: "Callable[[ScreenOperator], T]",
        then: Callable[[T], object] = lambda _: None,
        failed: Callable[[ZkuiError], object] | None = None,
        *,
        target: Profile | None = None,
    ) -> None:
        """Run a task in the background, with its progress, plans and questions on the screen.

        `target` is the ensemble that it changes, if that is not the one in view.
        """
        from zkui.screens.changes.operation import Operation
        from zkui.writes.outcome import Declined

        def ended(outcome: T | ZkuiError, notices: list[str]) -> object:
            if notices:
                self.show_notice("\n".join(notices))
            self.live.mark_rows_outdated()
            if not isinstance(outcome, ZkuiError):
                return then(outcome)
            if failed:
                return failed(outcome)
            if not isinstance(outcome, Declined):
                self.show_error(outcome)
            return None

        word = self.confirmation_word
        if target:
            word = target.name if target.protected else ""
        operation = Operation(word, task, ended)
        if target and self.came_from and self.came_from.is_on(target):
            operation.operator.how_to_undo = "T, then u, undoes it."
        elif target:
            operation.operator.how_to_undo = f"`zkui undo {target.name}` reverts it."
        await self.ask(operation, self.app.call_later)

    @property
    def confirmation_word(self) -> str:
        """What the user must type to change many nodes: the profile's name, if it is protected."""
        return self.source.name if self.is_protected else ""

    async def write(
        self,
        make_plan: "Callable[[Job], Plan]",
        then: Callable[[], object] = lambda: None,
        *,
        record: bool = True,
    ) -> None:
        """Make a plan, have the user review it, and apply it."""
        from zkui.writes import policy

        options = policy.WriteOptions(record=record)
        await self.operate(
            lambda op: policy.write(self.client, lambda job, _: make_plan(job), op, options),
            lambda _: then(),
        )
