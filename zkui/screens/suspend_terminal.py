"""Hands the terminal to another program."""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from textual.app import App, SuspendNotSupported

from zkui.errors import ZkuiError
from zkui.terminal.editor import keys_left_to_the_editor


@contextlib.contextmanager
def suspend_terminal(app: App[Any]) -> Iterator[None]:
    """Leave the full screen, from background work. The screen's thread is blocked meanwhile."""
    suspended: Future[None] = Future()
    returned = threading.Event()

    def block_screen() -> None:
        try:
            with app.suspend(), keys_left_to_the_editor():
                suspended.set_result(None)
                # Another thread may receive a hang-up's signals. Their handlers run on this one,
                # and only when it wakes.
                while not returned.wait(0.1):
                    pass
        except SuspendNotSupported:
            suspended.set_exception(ZkuiError("This terminal cannot be handed to an editor."))

    app.call_later(block_screen)
    suspended.result()
    try:
        yield
    finally:
        returned.set()
