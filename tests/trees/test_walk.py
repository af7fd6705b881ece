import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.subtrees import contents
from tests.support.trees import OPS_ONLY, plant, plant_children
from tests.support.witness import witness
from zkui.connections import bulk
from zkui.connections.errors import NoNode
from zkui.job import Cancelled, Job
from zkui.trees import listing
from zkui.trees.subtree import Subtree
from zkui.trees.walk import Detail, read_nodes, walk
from zkui.znodes import paths
from zkui.znodes.acl import OPEN
from zkui.znodes.node import Presence, tree_order
from zkui.znodes.scope import EVERYTHING, Scope

NAMES = st.sampled_from(["a", "a b", "a-b", "ab", "b", "é"])
TREES = st.sets(st.lists(NAMES, min_size=1, max_size=4).map("/".join), max_size=25)


def walked(client, top, detail=Detail.NAMES, scope=EVERYTHING):
    return {paths.relative(n.path, top): n for n in walk(client, top, detail, Job(), scope)}


@settings(max_examples=30)
@given(TREES, st.sampled_from(Detail), st.integers(1, 7))
def test_every_node_comes_once_in_tree_order(client, other, root, monkeypatch, tree, detail, size):
    monkeypatch.setattr(bulk, "PIPELINE", size)
    monkeypatch.setattr(bulk, "_FEW", 1)
    monkeypatch.setattr(bulk, "REPLY_BYTES", size * bulk.BYTES_A_NAME)
    monkeypatch.setattr(listing, "_NAMES_A_ROUND", size + 1)
    top = other.create(f"{root}/{uuid.uuid4()}")
    for path in tree:
        other.ensure_path(f"{top}/{path}")
    found = [paths.relative(node.path, top) for node in walk(client, top, detail, Job())]
    assert found == sorted(contents(other, top), key=tree_order)


@pytest.mark.parametrize("where", ["server", "server_34", "server_39"])
@pytest.mark.parametrize("latency", [0, 0.03])
@pytest.mark.parametrize("detail", [Detail.DATA, Detail.ACL])
def test_values_are_exact_on_any_server_and_link(request, where, latency, detail):
    server, top = request.getfixturevalue(where), f"/{uuid.uuid4()}"
    with witness(server) as other, Relay(server.endpoint, latency) as relay:
        plant_children(other, f"{top}/wide", 600)
        plant(other, top, {"/null": None, "/large": b"x" * 900_000, "/z": b"\0"})
        with client_of(relay.endpoint, chroot=top) as client:
            found = walked(client, "/", detail)
        assert {path: node.data for path, node in found.items()} == contents(other, top)
        assert found["/z"].acl == (OPEN if detail is Detail.ACL else None)


@pytest.mark.parametrize("detail", Detail)
def test_an_unreadable_node_is_marked_and_hides_nothing_beside_it(client, other, root, detail):
    plant(other, root, {"/a/below": b"", "/b": b""})
    other.set_acls(f"{root}/a", OPS_ONLY)
    found = walked(client, root, detail)
    assert list(found) == ["/", "/a", "/b"]
    assert found["/a"].presence is Presence.UNREADABLE


def test_nodes_that_go_during_the_walk_are_left_out(client, other, root):
    plant_children(other, f"{root}/a", 3000)
    plant(other, root, {"/z/below": b""})
    nodes = walk(client, root, Detail.ACL, Job())
    next(nodes)
    other.delete(f"{root}/z", recursive=True)
    assert [node.path for node in nodes][-1] == f"{root}/a/n02999"


def test_a_missing_top_is_an_error(client, root):
    with pytest.raises(NoNode, match="absent"):
        walked(client, f"{root}/absent")


@pytest.mark.parametrize("glob", ["b", "/a/b", "a/b", "a/b/", "{root}/a/b", "*/b"])
def test_a_glob_may_be_a_name_or_either_path(client, other, root, glob):
    plant(other, root, {"/a/b/c": b"", "/a/bb": b""})
    found = walked(client, root, scope=Scope((glob.format(root=root),)))
    assert list(found) == ["/", "/a", "/a/b", "/a/bb"]
    assert [p for p, node in found.items() if node.presence is Presence.EXCLUDED] == ["/a/b"]


def test_every_parent_has_its_counter_whatever_its_children_are(client, other, root):
    for _ in range(3):
        other.delete(other.create(f"{root}/empty/n-", sequence=True, makepath=True))
    other.create(f"{root}/lock/n-", ephemeral=True, sequence=True, makepath=True)
    nodes = Subtree(client, root).nodes(EVERYTHING, Job())
    counters = {paths.relative(node.path, root): node.sequence for node in nodes if node.sequence}
    assert counters == {"/": 2, "/empty": 3, "/lock": 1}
    assert [node.sequence for node in read_nodes(client, [f"{root}/empty"], Job())] == [3]


def test_a_cancelled_walk_stops_and_the_session_lives_on(client, other, root):
    plant_children(other, root, 3000)
    nodes = walk(client, root, Detail.ACL, job := Job())
    next(nodes)
    job.cancel()
    with pytest.raises(Cancelled):
        list(nodes)
    assert job.done < 3000
    assert client.exists(root)


def test_a_small_tree_costs_no_probe(server, other, root):
    plant(other, root, {"/a/b/c": b"1", "/d": b"2"})
    with client_of(server.endpoint) as client:
        client.supports = lambda _: pytest.fail("it asked what the server supports")
        assert len(walked(client, root, Detail.ACL)) == 5


def test_acls_can_be_read_without_the_values(client, other, root):
    plant(other, root, {"/a": b"value"})
    node = walked(client, root, Detail.ACL_ALONE)["/a"]
    assert (node.acl, node.stat.data_length, node.data) == (OPEN, 5, None)
