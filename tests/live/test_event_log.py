"""Each change is told once, and truly."""

import pytest
from kazoo.security import make_acl

from tests.support.trees import OPS_ONLY, logged, plant, shown
from tests.support.waiting import eventually
from zkui.connections.capabilities import Capability
from zkui.live.event_details import EventDetails
from zkui.live.events import Event
from zkui.live.tree_reader import TreeReader


@pytest.fixture
def tree(other, root, server, watch_tree):
    plant(other, root, {"/app/node": b"1"})
    tree = watch_tree(server.endpoint, chroot=root)
    tree.expand("/app")
    tree.set_view("/app/node", ["/", "/app"])
    eventually(lambda: "/app/node" in shown(tree) and "/app/node" in tree.row_stats.known)
    return tree


SUBTREES = [
    pytest.param(tops, marks=pytest.mark.needs(Capability.PERSISTENT_WATCHES))
    for tops in (["/app"], ["/app/node"], ["/", "/app"])
]


@pytest.mark.parametrize("subtrees", [[], *SUBTREES], ids=str)
def test_overlapping_watches_tell_each_change_once(tree, other, root, subtrees):
    tree.pin_node("/app/node", True)
    for top in subtrees:
        tree.pin_subtree(top, True)
    eventually(lambda: "/app/node" in tree.children.listings)
    node = f"{root}/app/node"
    other.set(node, b"2")
    eventually(lambda: logged(tree) == ["changed /app/node 1 → 2"])
    other.delete(node)
    eventually(lambda: "/app/node" not in shown(tree) and not tree.values.known["/app/node"].stat)
    other.create(node, b"")
    eventually(lambda: "/app/node" in shown(tree) and tree.values.known["/app/node"].stat)
    other.create(f"{root}/last", b"")
    eventually(lambda: "created /last" in logged(tree))
    assert logged(tree)[1:] == ["deleted /app/node", "created /app/node", "created /last"]


def test_a_node_made_anew_is_not_called_changed(tree, other, root):
    swap = other.transaction()
    swap.delete(f"{root}/app/node")
    swap.create(f"{root}/app/node", b"2", [make_acl("world", "anyone", read=True)])
    swap.commit()
    eventually(lambda: tree.row_stats.known["/app/node"].acl[0].letters == "r")
    other.create(f"{root}/last", b"")
    eventually(lambda: set(logged(tree)) == {"replaced /app/node 1 → 2", "created /last"})


def test_an_acl_change_is_noticed_though_it_fires_no_watch(tree, other, root):
    other.set_acls(f"{root}/app/node", OPS_ONLY)
    eventually(lambda: tree.values.known["/app/node"].denied)
    assert logged(tree) == ["ACL changed /app/node"]
    assert tree.row_stats.known["/app/node"].is_unreadable


def test_a_deletion_below_an_unreadable_node_is_told(tree, other, root):
    other.set_acls(f"{root}/app", [make_acl("world", "anyone", delete=True)])
    eventually(lambda: not tree.children.listings["/app"].readable)
    other.delete(f"{root}/app/node")
    eventually(lambda: "deleted /app/node" in logged(tree))


@pytest.mark.needs(Capability.PERSISTENT_WATCHES)
def test_a_value_from_an_earlier_pin_is_not_given_as_the_old_one(tree, other, root):
    tree.pin_subtree("/", True)
    far = other.create(f"{root}/far", b"first")
    eventually(lambda: "created /far first" in logged(tree))
    tree.pin_subtree("/", False)
    other.set(far, b"unseen")
    tree.pin_subtree("/", True)
    other.set(far, b"third")
    eventually(lambda: "changed /far third" in logged(tree))


def test_in_a_flood_an_old_event_never_gets_a_later_value(client, other, root):
    nodes = [other.create(f"{root}/{number}", b"now") for number in range(40)]
    old, new = ([Event("changed", path) for path in nodes] for _ in range(2))
    details = EventDetails(TreeReader(client))
    for event in old + new:
        details.add(event)
    while details.is_behind:
        details.update()
    assert {event.detail for event in old} == {""}
    assert {event.detail for event in new} == {"now"}
