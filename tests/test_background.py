import threading
import time

import pytest

from tests.support.waiting import PATIENCE
from zkui import background


def test_work_runs_on_a_named_daemon_thread():
    thread = background.submit("reading", threading.current_thread).result(PATIENCE)
    assert (thread.name, thread.daemon) == ("reading", True)


def test_an_exception_is_raised_where_the_result_is_read():
    with pytest.raises(ZeroDivisionError):
        background.submit("dividing", lambda: 1 / 0).result(PATIENCE)


def test_an_exception_with_no_reader_reaches_the_crash_report(monkeypatch):
    crashes = []
    monkeypatch.setattr(threading, "excepthook", crashes.append)
    background.start("dividing", lambda: 1 / 0).join(PATIENCE)
    assert [crash.exc_type for crash in crashes] == [ZeroDivisionError]


def test_a_group_waits_for_work_that_its_work_added():
    group, done = background.ThreadGroup("asking"), []
    group.start(lambda: group.start(lambda: done.append("inner")))
    group.wait(time.monotonic() + PATIENCE)
    assert done == ["inner"]


def test_a_group_leaves_late_work_running():
    group, released, done = background.ThreadGroup("asking"), threading.Event(), threading.Event()
    group.start(lambda: released.wait() and done.set())
    group.wait(time.monotonic())
    assert not done.is_set()
    released.set()
    assert done.wait(PATIENCE)
