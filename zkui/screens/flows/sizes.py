"""`S`: measure the selected subtree, and rank its parts."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.exploring.sizes import AGAIN, Sizes, Survey
from zkui.subtrees.size_tree import SizeTree
from zkui.subtrees.walk import Detail, walk

if TYPE_CHECKING:
    from zkui.screens.browser import Browser

_left: "WeakKeyDictionary[Browser, Survey]" = WeakKeyDictionary()
"""The survey that was left by a jump, since a large one takes a while to make again."""


async def start(browser: "Browser") -> None:
    survey = _left.pop(browser, None)
    if survey and survey.left_for == browser.selected:
        await _show(browser, survey)
    else:
        await _measure(browser, browser.selected, by_count=False)


async def _measure(browser: "Browser", top: str, *, by_count: bool) -> None:
    def measure(operator: ScreenOperator) -> Survey:
        with operator.job() as job:
            survey = Survey(top, SizeTree(walk(browser.client, top, Detail.STAT, job)))
        survey.by_count = by_count
        survey.ranking()
        return survey

    await browser.operate(measure, lambda survey: _show(browser, survey))


async def _show(browser: "Browser", survey: Survey) -> None:
    async def answered(path: str) -> None:
        if path == AGAIN:
            await _measure(browser, survey.trail[0].path, by_count=survey.by_count)
        else:
            _left[browser] = survey
            browser.jump(path)

    await browser.ask(Sizes(survey), answered)
