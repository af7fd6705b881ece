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
    """For a worker's thread. The app's own thread stands still meanwhile, so it draws nothing."""
    lent: Future[None] = Future()
    returned = threading.Event()

    def stand_still() -> None:
        try:
            with app.suspend(), keys_left_to_the_editor():
                lent.set_result(None)
                returned.wait()
        except SuspendNotSupported:
            lent.set_exception(ZkuiError("This terminal cannot be handed to an editor."))

    app.call_later(stand_still)
    lent.result()
    try:
        yield
    finally:
        returned.set()
