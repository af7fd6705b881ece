"""A new kind of source needs two methods, and only the nodes that are asked for are read."""

import io
import itertools

from tests.support.transfers import tree_of
from zkui.job import Job
from zkui.operations.export import export_tree
from zkui.operations.transfer import transfer_tree
from zkui.sources.opening import Place
from zkui.sources.stored import Provenance, StoredSource
from zkui.terminal.operator import TerminalOperator
from zkui.trees.walk import Detail, walk
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.scope import Scope
from zkui.znodes.stat import Stat

DIGITS = list("0123456789")
BRANCH = "/1/2/3/4/5/6/7/8"


class Digits(StoredSource):
    """A tree with a thousand million leaves, which notes what is read."""

    def __init__(self):
        super().__init__("digits", "/")
        self.nodes_read, self.values_read = [], []

    def node(self, path, *, with_data):
        self.nodes_read.append(path)
        if with_data:
            self.values_read.append(path)
        children = DIGITS if paths.depth(path) < 9 else []
        stat = Stat(1, 1, 0, 0, 0, len(children), 0, 0, len(path), len(children), 1)
        return Node(path, path.encode() if with_data else None, stat=stat, children=children)

    def provenance(self, root):
        return Provenance(f"digits:{root}", root, chroot="/")


def test_only_a_value_reads_data():
    source = Digits()
    assert (source.children("/1"), source.exists("/2").data_length) == (DIGITS, 2)
    assert source.get("/3")[0] == b"/3"
    assert (source.nodes_read, source.values_read) == (["/1", "/2", "/3"], ["/3"])


def test_a_walk_reads_little_ahead():
    source = Digits()
    first = itertools.islice(walk(source, "/", Detail.STAT, Job()), 3)
    assert [node.path for node in first] == ["/", "/0", "/0/0"]
    assert len(source.nodes_read) < 100
    assert not source.values_read


def test_a_walk_reads_nothing_outside_its_scope():
    source = Digits()
    list(walk(source, "/", Detail.DATA, Job(), Scope(exclude=("[1-8]",), depth=1)))
    assert source.nodes_read == ["/", "/0", "/9"]


def test_it_is_exported_and_imported(client, other, root):
    source, output, operator = Digits(), io.BytesIO(), TerminalOperator()
    side = Place(source, BRANCH)
    assert export_tree(side, output, operator).nodes == 11
    assert f"/9: {BRANCH}/9\n".encode() in output.getvalue()
    transfer_tree(side, client, root, operator, TransferOptions(), WriteOptions(yes=True))
    below = ["", *(f"/{digit}" for digit in DIGITS)]
    assert tree_of(other, root) == {path: (BRANCH + path).encode() for path in below}
    assert all(paths.is_within(path, BRANCH) for path in source.nodes_read)
