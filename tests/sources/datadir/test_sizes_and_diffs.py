"""`du` and `diff` of moments take no walk, and must give exactly what a walk gives."""

import itertools
import json
import random

import pytest

from tests.support.data_directories import RELEASES, SETTINGS, Recording, read_tree, zxid_of
from tests.support.random_work import TOPS, RandomWork
from tests.support.releases import classpath_of
from tests.support.servers import Server
from tests.support.transfers import fail, succeed
from tests.support.witness import witness
from zkui.job import Job
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.replay.replayed_tree import ReplayedTree
from zkui.sources.stored import StoredSource
from zkui.trees.size_tree import SizeTree
from zkui.trees.sizes import heaviest_first, measure
from zkui.trees.subtree import Subtree
from zkui.trees.walk import Detail, walk
from zkui.writes.differences import differences
from zkui.znodes import paths
from zkui.znodes.scope import EVERYTHING, Scope

pytestmark = pytest.mark.since("3.4")


class WalkedTree(ReplayedTree):
    """The same moment, with neither shortcut."""

    sizes, without_common = StoredSource.sizes, StoredSource.without_common

    def __init__(self, tree):
        super().__init__(tree.directory.name, tree.base, tree.moment)


@pytest.fixture(scope="module", params=RELEASES)
def worked(request, tmp_path_factory):
    """A directory after random work, in which sessions close and expire."""
    release = request.param
    work = RandomWork(7, release)
    with Server(SETTINGS, classpath=classpath_of(release)) as server:
        recording = Recording(release, server.folder / "data")
        with witness(server) as kazoo:
            work.prepare(kazoo, ballast=40)
            for _ in range(6):
                with witness(server) as visitor:
                    work.abandon_session(server)
                    work.burst([kazoo, visitor], 150)
                    zxid, recording.trees[zxid] = read_tree(kazoo)
        server.stop()
        return recording.copy(tmp_path_factory.mktemp("worked") / "data")


def later_zxids(directory, recording):
    """Those from the first mark on, when all the tops exist."""
    return [zxid for zxid in directory.log.zxids.tolist() if zxid >= min(recording.trees)]


def diff(a, b, top, scope=EVERYTHING, *, acls=True):
    return differences(
        Subtree(a, top, acls=acls), Subtree(b, top, acls=acls), scope, Job(), acls=acls
    )


def outline(sizes, node, most, by_count):
    heaviest, children = sizes.rank(node, most, by_count=by_count)
    below = [(sizes.name(each), outline(sizes, each, most, by_count)) for each in heaviest]
    return sizes.bytes[node], sizes.nodes[node], children, below


def test_each_subtree_is_its_part_of_the_whole_tree(worked):
    zxids = later_zxids(DataDirectory(worked.path), worked)
    for zxid in random.Random(3).sample(zxids, 6):
        tree = DataDirectory(worked.path).tree(zxid)
        whole = sorted(tree.stored_nodes("/"))
        for top in (node.path for node in whole if "/ballast/" not in node.path):
            part = [node for node in whole if paths.is_within(node.path, top)]
            assert sorted(tree.stored_nodes(top)) == part, (tree.name, top)


def test_sizes_are_those_of_a_walk(worked):
    chance, directory = random.Random(1), DataDirectory(worked.path)
    for zxid in chance.sample(later_zxids(directory, worked), 12):
        tree = directory.tree(zxid)
        for top, by_count in itertools.product(
            ["/", "/zookeeper", chance.choice(TOPS)], [False, True]
        ):
            nodes = list(walk(tree, top, Detail.STAT, Job()))
            levels, most = chance.randrange(5), chance.choice([1, 2, 5, 20, 1000])
            usages = [usage for usage in measure(nodes) if usage.level <= levels]
            usages.sort(key=lambda usage: usage.weight(by_count=by_count), reverse=True)
            known, walked = tree.sizes(top), SizeTree(nodes)

            found = heaviest_first(known, top, levels, most, by_count=by_count)

            assert list(found) == usages[:most]
            assert outline(known, known.top, most, by_count) == outline(
                walked, walked.top, most, by_count
            )


def test_differences_are_those_of_a_walk(worked):
    chance, directory = random.Random(2), DataDirectory(worked.path)
    zxids, changes = later_zxids(directory, worked), 0
    for _ in range(60):
        first = chance.randrange(len(zxids))
        second = (first + chance.choice([0, 1, -1, 3, -10, 40, -200])) % len(zxids)
        a, b = directory.tree(zxids[first]), directory.tree(zxids[second])
        top, acls = chance.choice(["/", "/", *TOPS]), chance.random() < 0.8
        # Opened anew, each starts from its own snapshot.
        walked = [WalkedTree(DataDirectory(worked.path).tree(zxids[at])) for at in (first, second)]

        found = diff(a, b, top, acls=acls)

        assert a.without_common(b, top)
        assert found == diff(*walked, top, acls=acls), (a.name, b.name, top)
        changes += len(found.changes)
    assert changes


@pytest.mark.parametrize(
    ("top", "scope"),
    [("/", Scope(depth=2)), ("/", Scope(("ballast", "z"))), ("/zookeeper", EVERYTHING)],
)
def test_a_scope_and_the_servers_own_nodes_are_compared_as_in_a_walk(worked, top, scope):
    directory = DataDirectory(worked.path)
    a, b = directory.tree(min(worked.trees)), directory.tree(max(worked.trees))

    assert diff(a, b, top, scope) == diff(WalkedTree(a), WalkedTree(b), top, scope)


def test_a_gap_in_the_log_hides_no_difference(recording, tmp_path):
    whole, copy = DataDirectory(recording.path), recording.copy(tmp_path / "data")
    zxids = recording.marks["created"], recording.marks["end"]
    [file for file in copy.files("log") if zxid_of(file) <= recording.marks["multi"]][-1].unlink()
    directory = DataDirectory(copy.path)

    found = diff(*map(directory.tree, zxids), "/")

    assert not directory.tree(zxids[0]).without_common(directory.tree(zxids[1]), "/")
    assert found.changes == diff(*(WalkedTree(whole.tree(zxid)) for zxid in zxids), "/").changes
    assert "/config/y" in {change.path for change in found.changes}


def test_du_sums_what_a_client_read(worked):
    zxid, seen = max(worked.trees.items())

    def usage(top):
        sizes = [n.stat.dataLength for path, n in seen.items() if f"{path}/".startswith(f"{top}/")]
        return {"path": top, "bytes": sum(sizes), "nodes": len(sizes)}

    result = succeed(
        "shell", f"{worked.path}@{zxid:#x}", "du", "--json", "--top", "1000", "--depth", "9", "/a"
    )

    total = json.loads(result.stdout)
    parts = sorted(total.pop("heaviest"), key=lambda part: part["path"])
    assert total == usage("/a")
    assert parts == [usage(path) for path in sorted(seen) if path.startswith("/a/")]


def test_du_and_diff_of_a_missing_node_name_it(recording_of):
    recording = recording_of("3.8")
    before, after = (f"{recording.path}@{recording.marks[m]:#x}" for m in ("created", "deleted"))

    assert "/config/x" in fail("shell", after, "du", "/config/x")
    assert "/config/x" in fail("diff", f"{before}:/config/x", after, status=2)


def test_nodes_that_are_read_together_are_as_if_read_singly(worked):
    directory, chance = DataDirectory(worked.path), random.Random(5)
    known = sorted({path for tree in worked.trees.values() for path in tree})
    for zxid in chance.sample(later_zxids(directory, worked), 8):
        tree, wanted = directory.tree(zxid), ["/", "/none", *chance.choices(known, k=40)]
        together = tree.nodes_at(wanted, with_data=True, with_children=True)
        assert list(together) == [tree.node(path, with_data=True) for path in wanted]


def test_a_pruned_walk_is_that_of_any_source(worked):
    tree = DataDirectory(worked.path).tree(max(worked.trees))
    scope = Scope(prune=lambda path, names: names[1::3])
    for top in "/", *TOPS:
        ours, expected = (
            [
                (node.path, node.stat, [*node.children])
                for node in each(tree, top, scope, with_data=True)
            ]
            for each in (ReplayedTree.walk, StoredSource.walk)
        )
        assert ours == expected
    assert len(list(tree.walk("/", scope, with_data=False))) < tree.count_descendants("/")
