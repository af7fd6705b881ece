"""The one way to run blocking work off the screen's thread and bring back its result.

Textual's own thread workers are not used, since a running one delays quitting.
"""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from textual.dom import DOMNode
from textual.screen import Screen
from textual.worker import Worker

from zkui import background
from zkui.errors import ZkuiError

T = TypeVar("T")


def run_in_background(
    owner: DOMNode,
    work: Callable[[], T],
    then: Callable[[T], object] = lambda _: None,
    failed: Callable[[ZkuiError], object] | None = None,
    *,
    group: str = "",
    delay: float = 0,
) -> Worker[None]:
    """After `delay` seconds run `work` on a thread, then a callback on the screen's thread.

    `then` gets the result and `failed` a ZkuiError; either may be async. Any other error, or one
    with no `failed`, is a crash. Neither is called once the owner has closed, or has started
    newer work in the same `group`. Keys go on working meanwhile, unless the caller awaits the
    returned worker.
    """

    async def run() -> None:
        if delay:
            await asyncio.sleep(delay)
        try:
            result = await asyncio.wrap_future(background.submit(group or "screen work", work))
        except ZkuiError as error:
            if failed is None:
                raise
            await call(failed, error)
        else:
            await call(then, result)

    return owner.run_worker(run, group=group or "default", exclusive=bool(group))


async def finished_within(worker: Worker[None], seconds: float) -> bool:
    """Hold back later keys until the work has ended. If it takes too long, drop its result."""
    waiting = asyncio.ensure_future(worker.wait())
    if late := (await asyncio.wait([waiting], timeout=seconds))[1]:
        worker.cancel()
    await asyncio.gather(waiting, return_exceptions=True)
    return not late


async def call(callback: Callable[[T], object], argument: T) -> None:
    """Call a function that may be async."""
    if inspect.iscoroutine(outcome := callback(argument)):
        await outcome


def ask_from_thread(owner: DOMNode, dialog: Callable[[], Screen[T]]) -> T | None:
    """Show a dialog from background work, and block until it is answered."""
    answer: Future[T | None] = Future()
    owner.call_later(lambda: owner.app.push_screen(dialog(), answer.set_result))
    return answer.result()
