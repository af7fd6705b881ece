"""`S`: measure the selected subtree, and rank its parts."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.exploring.sizes import AGAIN, Measurement, Sizes
from zkui.trees.size_tree import SizeTree
from zkui.trees.walk import Detail, walk

if TYPE_CHECKING:
    from zkui.screens.browser import Browser

_left: "WeakKeyDictionary[Browser, Measurement]" = WeakKeyDictionary()
"""The measurement that was left by a jump, since a large one takes a while to make again."""


async def start(browser: "Browser") -> None:
    measured = _left.pop(browser, None)
    if measured and measured.left_for == browser.selected:
        await _show(browser, measured)
    else:
        await _measure(browser, browser.selected, by_count=False)


async def _measure(browser: "Browser", top: str, *, by_count: bool) -> None:
    def measure(operator: ScreenOperator) -> Measurement:
        with operator.job() as job:
            measured = Measurement(top, SizeTree(walk(browser.client, top, Detail.STAT, job)))
        measured.by_count = by_count
        measured.ranking()
        return measured

    await browser.operate(measure, lambda measured: _show(browser, measured))


async def _show(browser: "Browser", measured: Measurement) -> None:
    async def answered(path: str) -> None:
        if path == AGAIN:
            await _measure(browser, measured.trail[0].path, by_count=measured.by_count)
        else:
            _left[browser] = measured
            browser.jump(path)

    await browser.ask(Sizes(measured), answered)
