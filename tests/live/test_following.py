"""The tree equals the server, and costs it only what is in view."""

import random
import re
import uuid

import pytest
from kazoo.exceptions import NodeExistsError, NoNodeError, NotEmptyError

from tests.support.relay import Relay
from tests.support.releases import has
from tests.support.servers import Server
from tests.support.trees import ADMIN_ONLY, OPS_ONLY, logged, plant, plant_children, shown
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections.capabilities import Capability
from zkui.connections.four_letter import four_letter
from zkui.connections.session import State
from zkui.live.listing import WIDE, Arrangement, Order
from zkui.live.tree import DELETED_BRANCHES_KEPT, DELETED_PINS_KEPT
from zkui.znodes.stat import hex_id

NEEDS_DUMP = pytest.mark.zookeeper("It reads the sessions with `dump`.")
FEW = {"/a/x": b"1", "/a/y": b"2", "/b/z": b"3"}


@pytest.fixture(params=["server", "server_34", "server_39", "keeper"])
def release(request, watch_tree):
    """A tree, a writer and their common top node, on each release of ZooKeeper and on Keeper."""
    server = request.getfixturevalue(request.param)
    with witness(server) as kazoo:
        top = kazoo.create(f"/test-{uuid.uuid4().hex}")
        yield watch_tree(server.endpoint, chroot=top), kazoo, top


@pytest.fixture(scope="module")
def own_server():
    with Server() as server:
        yield server


def watch_count(server):
    return int(
        re.search(
            r"zk_watch_count\t(\d+)", four_letter(server.endpoint, "mntr", None, 30, via=None)
        )[1]
    )


def walk(kazoo, top, path=""):
    yield path or "/"
    for name in sorted(kazoo.get_children(top + path)):
        yield from walk(kazoo, top, f"{path}/{name}")


@pytest.mark.parametrize("newest", [pytest.param(False, marks=pytest.mark.since("3.6")), True])
def test_the_servers_watches_follow_what_is_in_view(request, watch_tree, newest):
    # A server of its own, since the count is the whole server's.
    with Server(classpath=request.getfixturevalue("classpath_39") if newest else None) as server:
        with witness(server) as kazoo:
            plant(kazoo, "", FEW)
            plant_children(kazoo, "/many", 300)
        tree = watch_tree(server.endpoint)

        def settles_at(count, subtrees=0):
            eventually(lambda: tree.source.watch_count == count)
            # Before 3.9 the server counts a recursive watch twice: for data and for children.
            eventually(lambda: watch_count(server) in (count, count + subtrees))

        tree.expand("/a", "/many")
        eventually(lambda: "/many/n00299" in shown(tree))
        for path in shown(tree)[:20]:
            tree.set_view(path, shown(tree)[:20])
            eventually(lambda: tree.selected in tree.values.known)
        settles_at(4)
        assert len(tree.row_stats.known) <= 20
        tree.pin_node("/b", True)
        tree.pin_subtree("/a", True)
        settles_at(7, subtrees=1)
        tree.collapse("/many")
        tree.collapse("/a")
        tree.set_view("/", [])
        settles_at(5, subtrees=1)
        tree.pin_node("/b", False)
        tree.pin_subtree("/a", False)
        settles_at(2)


def test_equals_the_server_after_churn(release):
    tree, kazoo, top = release
    places = [f"/{a}{b}" for a in "abc" for b in ("", "/x", "/y", "/x/z")]
    tree.expand(*places)
    chance = random.Random(7)
    for step in range(400):
        path = chance.choice(places)
        tree.set_view(path, places)
        try:
            if chance.random() < 0.6:
                kazoo.create(top + path, b"%d" % step)
            else:
                kazoo.delete(top + path)
        except NodeExistsError:
            kazoo.set(top + path, b"%d" % step)
        except (NoNodeError, NotEmptyError):
            continue
    truth = list(walk(kazoo, top))
    eventually(lambda: shown(tree) == truth)
    tree.set_view(truth[-1], truth)
    stats = {path: tuple(kazoo.exists(top + path)) for path in truth}
    eventually(lambda: {path: info.stat for path, info in tree.row_stats.known.items()} == stats)
    kazoo.set(top + truth[-1], b"last")
    eventually(lambda: [value.data for value in tree.values.known.values()] == [b"last"])


@pytest.mark.parametrize(
    "mishap", ["cut", pytest.param("expiry", marks=NEEDS_DUMP), "restart", "wiped restart"]
)
def test_catches_up_and_stays_live_after(own_server, watch_tree, mishap):
    server, top = own_server, f"/{uuid.uuid4().hex}"
    with witness(server) as kazoo:
        plant(kazoo, top, FEW)
    with Relay(server.endpoint) as relay:
        timeout = 2 if mishap == "expiry" else 60
        tree = watch_tree(relay.endpoint, chroot=top, session_timeout=timeout)
        tree.expand("/a")
        tree.set_view("/a/x", [])
        # A pinned node has two watches, for its data and its children.
        pin, watches = (
            (tree.pin_subtree, 4) if has(Capability.PERSISTENT_WATCHES) else (tree.pin_node, 5)
        )
        pin("/b", True)
        eventually(lambda: tree.source.watch_count == watches and "/a/y" in shown(tree))
        session = hex_id(tree.source.session_id)
        relay.cut(stay_down=True)
        eventually(lambda: tree.source.state is State.RECONNECTING)
        if mishap == "expiry":
            eventually(
                lambda: session not in four_letter(server.endpoint, "dump", None, 30, via=None)
            )
        elif mishap != "cut":
            server.restart(wipe=mishap == "wiped restart")
        assert "/a/y" in shown(tree)
        with witness(server) as kazoo:
            if mishap == "wiped restart":
                plant(kazoo, top, FEW)
            kazoo.delete(f"{top}/a/y")
            kazoo.set(f"{top}/a/x", b"meanwhile")
            relay.resume()
            eventually(lambda: shown(tree) == ["/", "/a", "/a/x", "/b"])
            eventually(lambda: tree.values.known["/a/x"].data == b"meanwhile")
            eventually(lambda: tree.source.watch_count == watches)
            plant(kazoo, top, {"/a/new": b"", "/b/new": b""})
            eventually(lambda: {"created /a/new", "created /b/new"} <= set(logged(tree)))
        kinds = [event.kind for event in tree.log.events.copy() if event.kind.endswith("connected")]
        assert kinds == ["disconnected", "reconnected"] * (len(kinds) // 2 or 1)
        assert logged(tree).count("deleted /a/y") == 1


def test_an_unreadable_node_is_marked_and_hides_nothing_else(release):
    tree, kazoo, top = release
    plant(kazoo, top, {"/admin": b"", "/locked/open/leaf": b"seen", "/plain": b""})
    kazoo.set_acls(f"{top}/locked", OPS_ONLY)
    kazoo.set_acls(f"{top}/admin", ADMIN_ONLY)
    tree.reveal("/locked/open")
    tree.expand("/locked", "/locked/open")
    expected = ["/", "/admin", "/locked", "/locked/open", "/locked/open/leaf", "/plain"]
    eventually(lambda: shown(tree) == expected)
    tree.set_view("/locked", expected)
    eventually(lambda: len(tree.row_stats.known) == len(expected))
    unreadable = {path for path, info in tree.row_stats.known.items() if info.is_unreadable}
    assert unreadable == {"/admin", "/locked"}
    assert "/locked" in eventually(lambda: tree.values.known.get("/locked")).denied


def test_a_name_that_only_an_old_server_allows_is_shown_as_unreadable(server_34, watch_tree):
    with witness(server_34) as kazoo:
        top = kazoo.create("/old-", sequence=True)
        kazoo.create(f"{top}/a\x7f")
    tree = watch_tree(server_34.endpoint, chroot=top)
    tree.arrange("/", Arrangement(Order.LARGEST))
    tree.expand("/a\x7f")
    tree.set_view("/a\x7f", [])
    assert "U+007F" in eventually(lambda: tree.values.known.get("/a\x7f")).denied
    assert eventually(lambda: tree.row_stats.known.get("/a\x7f")).is_unreadable
    eventually(lambda: shown(tree) == ["/", "/a\x7f"] and len(tree.rows().listings) == 2)


def test_a_deleted_open_node_is_not_polled_and_comes_back_open(tree, other, root, monkeypatch):
    plant(other, root, FEW)
    tree.expand("/a")
    eventually(lambda: "/a/x" in shown(tree))
    other.delete(f"{root}/a", recursive=True)
    eventually(lambda: shown(tree) == ["/", "/b"] and not tree.children.outdated)
    asked, read = [], tree.source.watched_child_names
    monkeypatch.setattr(tree.source, "watched_child_names", lambda ps: asked.extend(ps) or read(ps))
    for name in "cd":
        asked.clear()
        other.create(f"{root}/{name}")
        eventually(lambda: len(shown(tree)) == len(other.get_children(root)) + 1)
    assert set(asked) == {"/"}
    plant(other, root, {"/a/again": b""})
    eventually(lambda: "/a/again" in shown(tree))


def test_a_wide_node_stays_live_and_filters(tree, other, root):
    plant_children(other, f"{root}/wide", WIDE + 1)
    tree.expand("/wide")
    eventually(lambda: len(tree.rows()) == WIDE + 3)
    tree.arrange("/wide", Arrangement(filter="N0499"))
    eventually(lambda: len(tree.rows()) == 12)
    other.create(f"{root}/wide/n0499x")
    eventually(lambda: "/wide/n0499x" in shown(tree))
    assert eventually(lambda: [line for line in logged(tree) if "/wide/" in line]) == [
        "created /wide/n0499x"
    ]


def test_equal_weights_keep_the_order_of_names(tree, other, root):
    plant(other, root, {"/a": b"", "/b": b"", "/c": b"large"})
    tree.arrange("/", Arrangement(Order.LARGEST))
    eventually(lambda: shown(tree) == ["/", "/c", "/a", "/b"])


def test_going_to_a_node_clears_only_the_filters_that_hide_it(tree, other, root):
    plant(other, root, FEW)
    tree.arrange("/", Arrangement(filter="a"))
    tree.arrange("/a", Arrangement(filter="y"))
    tree.reveal("/a/x")
    assert [tree.children.arrangement(path).filter for path in ("/", "/a")] == ["a", ""]


def test_only_the_latest_deleted_nodes_stay_open_and_pinned(tree, other, root):
    names = [f"/n{number}" for number in range(DELETED_BRANCHES_KEPT + 30)]
    plant(other, root, dict.fromkeys([*names, "/stays"], b""))
    for path in (*names, "/stays"):
        tree.expand(path)
        tree.arrange(path, Arrangement(Order.REVERSED))
        tree.pin_node(path, True)
    eventually(lambda: tree.pinned_nodes <= tree.children.listings.keys())
    for path in names:
        other.delete(root + path)
    tree.expand("/one-more")
    tree.pin_node("/one-more", True)
    eventually(lambda: len(tree.pinned_nodes) == DELETED_PINS_KEPT + 1)
    eventually(lambda: len(tree.children.arrangements) <= DELETED_BRANCHES_KEPT + 1)
    assert len(tree.expanded) == DELETED_BRANCHES_KEPT + 2
    assert "/stays" in tree.pinned_nodes & tree.expanded
    # Each pin, the root's data and children, and the children of the node that stays.
    if has(Capability.REMOVE_WATCHES):
        eventually(lambda: tree.source.watch_count == len(tree.pinned_nodes) + 3)
    assert any(event.kind == "unpinned" for event in tree.log.events.copy())
