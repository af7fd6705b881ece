"""`n`: every type of node, its ACL and its parents."""

import pytest
from kazoo.security import make_acl, make_digest_acl

from tests.support.browser import browsing
from tests.support.clients import client_of
from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.requests import Mode
from zkui.connections.session import State

USABLE = make_acl("world", "anyone", read=True, create=True, admin=True)


async def test_data_parents_and_the_nearest_ancestors_acl(client, other, root):
    other.create(f"{root}/a", acl=[USABLE])
    async with browsing(client) as ui:
        await ui.press("n", *"a//")
        await ui.shows("empty name")
        await ui.press("backspace", *"b/c")
        await ui.shows("Creates /a/b/c and 1 parent", "the parent's: world:anyone:cra")
        await ui.press("shift+tab", "1", "enter", "2", "ctrl+s")
        await ui.is_on("/a/b/c")
    assert other.get(f"{root}/a/b/c")[0] == b"1\n2"
    assert other.get_acls(f"{root}/a/b/c")[0] == other.get_acls(f"{root}/a/b")[0] == [USABLE]


@pytest.mark.parametrize(
    ("keys", "mode"),
    [
        ("tab space", Mode.SEQUENTIAL),
        ("right", Mode.EPHEMERAL),
        ("right tab space", Mode.EPHEMERAL_SEQUENTIAL),
        pytest.param("right right", Mode.CONTAINER, marks=pytest.mark.needs(Capability.CONTAINERS)),
        pytest.param(
            "left tab tab tab 2 h", Mode.TTL, marks=pytest.mark.needs(Capability.TTL_NODES)
        ),
        pytest.param(
            "left tab space tab tab 2 h",
            Mode.TTL_SEQUENTIAL,
            marks=pytest.mark.needs(Capability.TTL_NODES),
        ),
    ],
)
async def test_each_type(client, other, root, monkeypatch, keys, mode):
    # No client can tell a container or a TTL node from any other, so the request is noted too.
    sent, create = [], requests.create
    monkeypatch.setattr(requests, "create", lambda *args: sent.append(args[3:]) or create(*args))
    name = "x" + "0000000000" * mode.is_sequential
    async with browsing(client) as ui:
        await ui.press("n", "x", "tab", *keys.split(), "ctrl+s")
        await ui.is_on(f"/{name}")
    assert sent == [(mode, 7_200_000 * (mode >= Mode.TTL))]
    assert bool(other.exists(f"{root}/{name}").ephemeralOwner) == ("EPHEMERAL" in mode.name)


async def test_what_was_typed_survives_a_failure(client, other, root):
    other.create(f"{root}/x", b"theirs")
    async with browsing(client) as ui:
        await ui.press("n", "x", "shift+tab", *"mine", "ctrl+s")
        await ui.shows("/x already exists", "mine")
        await ui.press("tab", "2", "enter")
        await ui.is_on("/x2")
    assert [other.get(f"{root}/{name}")[0] for name in ("x", "x2")] == [b"theirs", b"mine"]


@pytest.mark.zookeeper("Keeper does not mask digests.")
async def test_a_hidden_acl_is_not_copied_and_not_replaced_by_an_open_one(server, other, root):
    anyone = make_acl("world", "anyone", read=True, create=True)
    other.create(f"{root}/p", acl=[anyone, make_digest_acl("owner", "pw", all=True)])
    with client_of(server.endpoint, chroot=root) as client:
        async with browsing(client, "/p") as ui:
            await ui.press("n", "x", "enter")
            await ui.shows("Choose one for the node")
    assert other.get_children(f"{root}/p") == []
    with client_of(server.endpoint, chroot=root, login="me:pw") as client:
        async with browsing(client, "/p") as ui:
            await ui.press("n", "x", "enter")
            await ui.is_on("/p/x")
    other.add_auth("digest", "me:pw")
    assert other.get_acls(f"{root}/p/x")[0] == [make_digest_acl("me", "pw", all=True)]


async def test_a_chosen_acl_that_locks_out_is_asked_about(client, other, root):
    async with browsing(client) as ui:
        await ui.press("n", "x")
        await ui.click("the parent's: world")
        await ui.shows("ACL of the new node")
        await ui.press("a", "ctrl+s")
        await ui.shows("world:anyone:cdrw ")
        await ui.press("ctrl+s")
        await ui.shows("lock you out")
        assert not other.exists(f"{root}/x")
        await ui.press("y")
        await ui.is_on("/x")
    assert other.get_acls(f"{root}/x")[0][0].perms == 15


@pytest.fixture
def relayed(relay, root):
    relay.tap = lambda _: None  # Only a connection that is tapped from its start can be.
    with client_of(relay.endpoint, chroot=root) as client:
        yield client


async def fill_in_a_sequential_node(ui):
    await ui.press("n", "x", "tab", "tab", "space", "shift+tab", "shift+tab", "shift+tab", *"mine")
    await ui.shows("Creates /x<counter>", "mine")


async def test_a_sequential_node_whose_reply_is_lost_is_found(relayed, relay, other, root):
    other.create(f"{root}/x", b"mine", sequence=True)
    async with browsing(relayed) as ui:
        await fill_in_a_sequential_node(ui)
        relay.cut_before_reply(b"mine")
        await ui.press("ctrl+s")
        await ui.shows("Take it as yours?")
        await ui.press("y")
        await ui.is_on("/x0000000001")
        assert len(other.get_children(root)) == 2
        await ui.press("u")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.until(lambda: other.get_children(root) == ["x0000000000"])


@pytest.mark.parametrize("consumed", [False, True])
async def test_a_retry_first_looks_for_the_earlier_try(relayed, relay, other, root, consumed):
    def go_down_before_the_reply(request):
        if b"mine" in request.packet:
            relay.tap = lambda _: None
            return lambda: relay.cut(stay_down=True)
        return None

    async with browsing(relayed) as ui:
        await fill_in_a_sequential_node(ui)
        relay.tap = go_down_before_the_reply
        await ui.press("ctrl+s")
        await ui.shows("Checking whether the write arrived")
        await ui.press("escape")
        await ui.shows("may have arrived", "mine")
        if consumed:
            other.delete(f"{root}/x0000000000")
        relay.resume()
        await ui.until(lambda: relayed.state is State.CONNECTED)
        await ui.press("ctrl+s")
        if consumed:
            await ui.shows("Take it as not created?")
            await ui.press("n")
            await ui.shows("Nothing more was sent", "mine")
        else:
            await ui.shows("Take it as yours?")
            await ui.press("y")
            await ui.is_on("/x0000000000")
    assert other.exists(root).cversion == 1 + consumed
