"""The tree at a moment, judged by what a client read then and by the server's digests."""

import pytest

from zkui.sources.datadir.digest import tree_digest
from zkui.sources.datadir.directory import DataDirectory
from zkui.znodes.scope import EVERYTHING


def seen_by_client(nodes):
    return {
        path: (data, [(e.id.scheme, e.id.id, e.perms) for e in acl], tuple(stat))
        for path, (data, acl, stat) in nodes.items()
    }


def rebuilt(nodes):
    return {node.path: (node.data, list(map(tuple, node.acl)), tuple(node.stat)) for node in nodes}


def test_every_recorded_moment_is_what_the_client_read(recording):
    for zxid, seen in recording.trees.items():
        tree = DataDirectory(recording.path).tree(zxid)
        assert rebuilt(tree.walk("/", EVERYTHING, with_data=True)) == seen_by_client(seen)


def test_one_node_reads_as_it_does_in_a_walk(recording):
    directory = DataDirectory(recording.path)
    for mark in ("ephemerals", "session closed", "created again"):
        tree = directory.tree(recording.marks[mark])
        for node in tree.walk("/", EVERYTHING, with_data=True):
            alone = tree.node(node.path, with_data=True)
            assert (alone.data, alone.stat) == (node.data, node.stat)
            assert tree.children(node.path) == list(node.children)
            assert tree.exists(node.path) == node.stat


@pytest.mark.parametrize("release", ["3.8", "3.9"])
def test_the_digest_is_the_logs_at_every_transaction(recording_of, release):
    directory = DataDirectory(recording_of(release).path)
    logged = [directory.log.transaction(index) for index in reversed(range(len(directory.log)))]
    digests = {each.zxid: each.digest for each in logged if each.digest is not None}
    assert len(digests) > 100
    assert {zxid: tree_digest(directory.tree(zxid)) for zxid in digests} == digests
