"""Says which writes make up one run, which the history lists and `undo --run` reverts as a whole.

A write is a run by itself unless it is made inside `one_run`. Every script imports this module, so
it must stay light.
"""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar

_current: ContextVar[str | None] = ContextVar("run", default=None)


@contextlib.contextmanager
def one_run() -> Iterator[None]:
    """All that this thread writes inside the block is one run."""
    token = _current.set(new_run())
    try:
        yield
    finally:
        _current.reset(token)


def new_run() -> str:
    """A key that no other run has, in any process."""
    return os.urandom(12).hex()


def current_run() -> str:
    """The key of the run that a write belongs to if it begins now."""
    return _current.get() or new_run()
