import pytest
from kazoo.security import make_digest_acl

from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.waiting import eventually
from zkui.connections import requests
from zkui.connections.four_letter import four_letter
from zkui.connections.requests import Mode, WatchKind
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.znodes.acl import OPEN


@pytest.fixture
def client(relay):
    with client_of(relay.endpoint) as client:
        yield client


@pytest.fixture(params=[pytest.param("server", marks=pytest.mark.since("3.6")), "server_39"])
def any_server(request):
    return request.getfixturevalue(request.param)


def heard(client):
    return [event for event in client.events if isinstance(event, WatchEvent)]


def test_a_one_shot_watch_is_armed_until_it_fires(client, other, root):
    client.get(root, watch=True)
    assert client.is_watching(root)
    other.set(root, b"1")
    other.set(root, b"2")
    client.get(root)
    assert heard(client) == [WatchEvent(EventKind.CHANGED, root)]
    assert not client.is_watching(root)


def test_a_refused_read_arms_nothing(client, other, root):
    other.create(f"{root}/secret", acl=[make_digest_acl("ops", "pw", all=True)])
    client.send([requests.get(f"{root}/{name}", watch=True) for name in ("secret", "missing")])()
    assert client.watch_count == 0


def test_changes_during_an_outage_are_reported_after_it(client, relay, other, root):
    nodes = [f"{root}/{number}" for number in range(250)]
    client.call(requests.multi([requests.create(path, b"", OPEN) for path in nodes]))
    client.send([requests.get(path, watch=True) for path in nodes])()
    relay.cut(stay_down=True)
    eventually(lambda: client.state is State.RECONNECTING)
    assert not client.is_watching(nodes[0])
    other.set(nodes[0], b"new")
    other.delete(nodes[-1])
    relay.resume()
    client.get(root)
    assert sorted(heard(client)) == [
        WatchEvent(EventKind.DELETED, nodes[-1]),
        WatchEvent(EventKind.CHANGED, nodes[0]),
    ]
    assert client.watch_count == 248


def test_a_one_shot_watch_does_not_break_a_persistent_one(any_server):
    with client_of(any_server.endpoint) as client:
        client.call(requests.create("/both", b"", OPEN))
        client.watch("/both", recursive=False)
        for _ in range(3):
            client.get("/both", watch=True)
            client.call(requests.set_data("/both", b"", -1))
        client.call(requests.delete("/both", -1))
        eventually(lambda: WatchEvent(EventKind.DELETED, "/both", True) in client.events)
        assert client.events.count(WatchEvent(EventKind.CHANGED, "/both", True)) == 3
        assert client.events.count(WatchEvent(EventKind.CHANGED, "/both", False)) == 3


@pytest.mark.since("3.6")
def test_a_recursive_watch_reports_nodes_but_not_children_or_acls(client, other, root):
    client.watch(root, recursive=True)
    other.create(f"{root}/a")
    client.call(requests.set_acl(f"{root}/a", OPEN, 0))
    other.set(f"{root}/a", b"1")
    other.delete(f"{root}/a")
    eventually(lambda: len(heard(client)) >= 3)
    changes = EventKind.CREATED, EventKind.CHANGED, EventKind.DELETED
    assert heard(client) == [WatchEvent(change, f"{root}/a", True) for change in changes]
    assert client.is_watching(root)


def test_unwatch_frees_the_server_of_just_that_kind(any_server):
    def on_server():
        return four_letter(any_server.endpoint, "wchp", timeout=30, via=None).count("\t0x")

    path = "/zookeeper/quota"
    with client_of(any_server.endpoint) as client:
        eventually(lambda: on_server() == 0)
        client.get(path, watch=True)
        client.children(path, watch=True)
        client.watch(path, recursive=True)
        assert (client.watch_count, on_server()) == (3, 2)  # wchp leaves out child watches.
        client.unwatch(path)
        assert (client.watch_count, on_server()) == (2, 1)
        client.unwatch(path, WatchKind.DATA)
        assert (client.watch_count, on_server()) == (1, 0)
        for _ in range(2):
            client.unwatch(path, WatchKind.CHILDREN)
        assert not client.is_watching(path)


@pytest.mark.parametrize("modes", [(True, False), (False, True), (True, False, True)])
def test_both_modes_on_one_path_report_the_same_after_a_reconnect(any_server, modes):
    def reported(name):
        client.events.clear()
        client.call(requests.create(f"{top}/{name}", b"", OPEN))
        client.await_persistent_events()
        return sorted(event.change for event in heard(client))

    with Relay(any_server.endpoint) as relay, client_of(relay.endpoint) as client:
        top = "/" + client.call(requests.create("/modes", b"", OPEN, Mode.SEQUENTIAL)).strip("/")
        for recursive in modes:
            client.watch(top, recursive=recursive)
        before = reported("before")
        both_are_back = relay.connections + 2
        relay.cut()
        eventually(lambda: relay.connections >= both_are_back and client.watch_count == 1)
        eventually(lambda: client.state is State.CONNECTED)
        client.await_persistent_events()
        assert reported("after") == before != []
