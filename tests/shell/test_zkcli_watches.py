"""When watch events are printed, and whose."""

import threading

import pytest

from tests.support.releases import since
from tests.support.shells import conversation, events_in, run_lines
from tests.support.waiting import eventually
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.runner import run_line


class Recording(StandardStreams):
    def __init__(self):
        super().__init__()
        self.lines, self.threads = [], set()

    def show(self, result, as_json=False):
        self.threads.add(threading.current_thread().name)
        self.lines += events_in("\n".join(result.plain()))


@pytest.fixture
def guest(client):
    """A shell on a client that someone else owns."""
    shell = Shell(client.profile, Recording(), client)
    yield shell
    shell.stop_watching()


@pytest.mark.since("3.6")
def test_an_event_comes_before_the_next_commands_output(server, root):
    lines, expected = [f"addWatch {root}"], []
    for number in range(50):
        node = f"{root}/{number:02}"
        lines += [f"ls -w {root}", f"create {node} x", f"get {node}", f"delete {node}"]
        expected += ["[]", f"NodeCreated {node}", f"NodeChildrenChanged {root}", "x"]
        expected += [f"NodeDeleted {node}"]
    assert events_in(run_lines(server.address, *lines).stdout) == expected


def test_an_event_is_printed_while_a_script_waits(server, other, root):
    with conversation(server.address) as (say, hear):
        say(f"ls -w {root}")
        assert hear() == "[]"
        other.create(f"{root}/a")
        assert hear() == f"NodeChildrenChanged {root}"


@pytest.mark.since("3.6")
def test_persistent_events_are_printed_while_a_script_waits(server, other, root):
    with conversation(server.address) as (say, hear):
        say(f"ls -w {root}\naddWatch -m PERSISTENT {root}/a\nsync /")
        assert [hear(), hear()] == ["[]", "Sync is OK"]
        other.create(f"{root}/a")
        assert {hear(), hear()} == {f"NodeChildrenChanged {root}", f"NodeCreated {root}/a"}
        other.delete(f"{root}/a")
        assert hear() == f"NodeDeleted {root}/a"


def test_a_new_session_has_no_watches(server, root):
    watch = f"addWatch {root}" if since("3.6") else f"stat -w {root}/a"
    lines = watch, "connect", f"create {root}/a", f"set {root} 1", f"get -w {root}", f"set {root} 2"
    assert events_in(run_lines(server.address, *lines).stdout) == ["1", f"NodeDataChanged {root}"]


def test_only_this_shells_watches_are_printed(guest, client, other, root):
    run_line(guest, f"get -w {root}/a")  # It fails, and so sets none.
    run_line(guest, f"ls -w {root}")
    client.exists(f"{root}/a", watch=True)
    if since("3.6"):
        client.watch(root, recursive=True)
    guest.console.threads.clear()
    other.create(f"{root}/a")
    eventually(lambda: len(guest.console.lines) > 1)
    assert guest.console.threads == {"watches"}
    client.children(root, watch=True)
    run_line(guest, f"delete {root}/a")
    client.await_persistent_events()
    run_line(guest, "sync /")
    assert guest.console.lines == ["[]", f"NodeChildrenChanged {root}", "Sync is OK"]
