"""Measures a subtree, and ranks its parts by size or count, one level at a time."""

import time
from weakref import WeakKeyDictionary

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.dialog import Dialog
from zkui.sources.source import Source
from zkui.sources.subtree_sizes import Ranking, SubtreeSizes
from zkui.trees.size_tree import sizes_of
from zkui.widgets.lines import FixedLines, shorten
from zkui.widgets.size_list import Branch, SizeList
from zkui.znodes import units
from zkui.znodes.printable import printable

MOST_RANKED = 5_000
AGAIN = ""
"""The answer that asks for a new measurement."""


class Measurement:
    """A measured subtree, and the user's place in it."""

    def __init__(self, top: str, sizes: SubtreeSizes, *, by_count: bool) -> None:
        self.sizes, self.made = sizes, time.time()
        self.trail = [Branch(sizes.top, top)]
        self.cursor: Branch | None = None
        self.by_count = by_count
        self.jumped_to = ""
        self._rankings: dict[tuple[int, bool], Ranking] = {}

    def ranking(self) -> Ranking:
        """Rank the children of the branch in view. Slow for a wide node, so the result is kept."""
        key = self.trail[-1].node, self.by_count
        if key not in self._rankings:
            self._rankings[key] = self.sizes.rank(key[0], MOST_RANKED, by_count=self.by_count)
        return self._rankings[key]


class Sizes(Dialog[str]):
    """Lists a measurement. Dismisses with a path to show in the tree, or with AGAIN."""

    BINDINGS = [
        Binding("right,l", "step_in", priority=True),
        Binding("enter", "choose", priority=True),
        Binding("left,h,backspace", "step_out", priority=True),
        Binding("s", "switch_order", priority=True),
        Binding("g", "jump", priority=True),
        Binding("r", f"dismiss({AGAIN!r})", priority=True),
        Binding("q,escape", "dismiss(None)", priority=True),
    ]
    DEFAULT_CSS = """
    Sizes > .frame { width: 100%; max-width: 130; height: 100%; }
    Sizes FixedLines { height: 3; }
    Sizes SizeList { height: 1fr; }
    """

    def __init__(self, measured: Measurement) -> None:
        super().__init__()
        self._measured = measured
        self._totals, self._list = FixedLines(), SizeList(measured.sizes)
        self._totals.can_focus = False
        self._frame = self.frame("", "")

    def compose(self) -> ComposeResult:
        with self._frame:
            yield from (self._totals, self._list)

    async def on_mount(self) -> None:
        self.set_focus(self._list)
        await self._show(self._measured.cursor)

    async def _show(self, cursor: Branch | None) -> None:
        """Rank the branch in view and draw it. Later keys wait, since they act on the new rows."""
        await run_in_background(
            self, self._measured.ranking, lambda r: self._draw(r, cursor)
        ).wait()

    def _draw(self, ranking: Ranking, cursor: Branch | None) -> None:
        measured = self._measured
        sizes, branch = measured.sizes, measured.trail[-1]
        self._list.show(branch, ranking, by_count=measured.by_count)
        self._list.select(cursor)
        below = branch.path.rstrip("/") + "/"
        denied = sum(f"{path}/".startswith(below) for path in sizes.unreadable)
        totals = [
            (units.size(sizes.bytes[branch.node]), "strong"),
            (f" in {units.count(sizes.nodes[branch.node], 'node')}", "plain"),
            (f" · {denied:,} unreadable" if denied else "", "bad"),
            (f" · measured at {units.clock(measured.made)}", "muted"),
        ]
        self._totals.show_lines([totals, [], self._list.heading()])
        self._frame.border_title = Content(f"Sizes in {shorten(printable(branch.path), 60, 40)}")
        order = "data" if measured.by_count else "count"
        self._frame.border_subtitle = (
            f"→ in · ← out · s by {order} · g go to node · r measure again · esc close"
        )

    @property
    def _is_on_parent(self) -> bool:
        child = self._list.selected
        return child is not None and self._measured.sizes.nodes[child.node] > 1

    async def action_step_in(self) -> None:
        if (child := self._list.selected) and self._is_on_parent:
            self._measured.trail.append(child)
            await self._show(None)

    async def action_step_out(self) -> None:
        if len(self._measured.trail) > 1:
            await self._show(self._measured.trail.pop())

    @on(SizeList.Chosen)
    async def action_choose(self) -> None:
        if self._is_on_parent:
            await self.action_step_in()
        else:
            self.action_jump()

    async def action_switch_order(self) -> None:
        self._measured.by_count = not self._measured.by_count
        await self._show(None)

    def action_jump(self) -> None:
        measured = self._measured
        measured.cursor = self._list.selected
        measured.jumped_to = (measured.cursor or measured.trail[-1]).path
        self.dismiss(measured.jumped_to)


_kept_after_jump: WeakKeyDictionary[Source, Measurement] = WeakKeyDictionary()
"""The measurement that the user jumped out of. A large one takes a while to make again."""


async def show_sizes(browser: BrowserBase) -> None:
    measured = _kept_after_jump.pop(browser.source, None)
    if measured and measured.jumped_to == browser.selected:
        await _show(browser, measured)
    else:
        await _measure(browser, browser.selected, by_count=False)


async def _measure(browser: BrowserBase, top: str, *, by_count: bool) -> None:
    def measure(operator: ScreenOperator) -> Measurement:
        with operator.job() as job:
            measured = Measurement(top, sizes_of(browser.source, top, job), by_count=by_count)
        measured.ranking()
        return measured

    await browser.operate(measure, lambda measured: _show(browser, measured))


async def _show(browser: BrowserBase, measured: Measurement) -> None:
    async def answered(path: str) -> None:
        if path == AGAIN:
            await _measure(browser, measured.trail[0].path, by_count=measured.by_count)
        else:
            _kept_after_jump[browser.source] = measured
            browser.jump(path)

    await browser.ask(Sizes(measured), answered)
