"""Export then import gives the same tree."""

import itertools
import os

from hypothesis import given, settings
from hypothesis import strategies as st
from kazoo.security import OPEN_ACL_UNSAFE, make_acl

from tests.support.releases import has, since
from tests.support.transfers import data_and_acl, succeed, tree_of
from tests.support.trees import OPS_ONLY, plant
from zkui.connections.capabilities import Capability
from zkui.operations.export import export_tree
from zkui.operations.transfer import transfer_tree
from zkui.sources.location import DiskLocation
from zkui.sources.opening import Place
from zkui.terminal.operator import TerminalOperator
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions

WORDS = ["no", "010", "null", "~", "1.10", "<<", "? a", "- a", "a: b", "#", "'", " a ", "\u202e"]
BREAKS = ["\r\n", "\n", "\r", "\ufeff", "\x85", "\u2028", " ", "\t", "---", "\0", "\U0001f600"]

letters = st.characters(min_codepoint=0x20, max_codepoint=0xD7FF, exclude_categories=["Cc"])
names = (st.sampled_from(WORDS) | st.text(letters, min_size=1, max_size=6)).filter(
    lambda name: "/" not in name and name not in (".", "..")
)
texts = st.text() | st.lists(st.sampled_from(WORDS + BREAKS), max_size=6).map("".join)
values = st.none() | st.binary() | texts.map(str.encode)
NETWORK = "10.0.0.0/8" if since("3.5") else "10.0.0.1"  # 3.4 takes no mask.
BY_ADDRESS = [make_acl("ip", "127.0.0.1", all=True), make_acl("ip", NETWORK, read=True)]
acls = st.sampled_from(
    [
        OPEN_ACL_UNSAFE,
        [make_acl("world", "anyone", read=True)],
        [make_acl("world", "anyone", read=True, admin=True), *OPS_ONLY],
        *([BY_ADDRESS] if has(Capability.IP_ACLS) else []),
    ]
)
trees = st.recursive(
    st.tuples(values, acls, st.just({})),
    lambda subtrees: st.tuples(values, acls, st.dictionaries(names, subtrees, max_size=5)),
    max_leaves=15,
)


def grow(kazoo, path, tree):
    data, acl, children = tree
    kazoo.create(path, data)
    for name, subtree in children.items():
        grow(kazoo, f"{path}/{name}", subtree)
    kazoo.set_acls(path, acl)


def test_any_tree(client, other, root, tmp_path):
    numbers, file, operator = itertools.count(), tmp_path / "a.yaml", TerminalOperator()
    if not since("3.7"):  # Without whoami, only a login can keep a locked parent usable.
        client.add_auth("digest", "me:pw")

    @settings(max_examples=80)
    @given(trees)
    def round_trip(tree):
        source, target = (f"{root}/{next(numbers)}" for _ in range(2))
        grow(other, source, tree)
        export_tree(Place(client, source), file, operator)
        arguments = (
            DiskLocation(file),
            client,
            target,
            operator,
            TransferOptions(),
            WriteOptions(yes=True),
        )
        transfer_tree(*arguments)
        assert tree_of(other, target, data_and_acl) == tree_of(other, source, data_and_acl)
        assert transfer_tree(*arguments) is None

    round_trip()


def through_a_pipe(source, target, *flags):
    backup = succeed("export", source, input=b"").stdout
    succeed("import", "-", target, "--yes", *flags, input=backup)


def test_values_at_the_servers_limit(other, root, here):
    # All that a plain create of this path can carry.
    size = 1_048_575 - 47 - len(f"{root}/a/1")
    plant(other, root, {"/a/1": os.urandom(size), "/a/2": b"a \r\n" * (size // 4), "/a/3": None})
    through_a_pipe(f"{here}/a", f"{here}/b")
    assert tree_of(other, f"{root}/b") == tree_of(other, f"{root}/a")


def test_a_depth_of_thousands(other, root, here):
    for depth in range(2500):
        other.create(f"{root}/a" + "/d" * depth, str(depth).encode())
    through_a_pipe(f"{here}/a", f"{here}/b")
    assert tree_of(other, f"{root}/b") == tree_of(other, f"{root}/a")


def test_the_next_sequential_node_sorts_after_the_restored_ones(other, root, here):
    other.create(f"{root}/a")
    for path in [other.create(f"{root}/a/item-", sequence=True) for _ in range(50)][:47]:
        other.delete(path)
    through_a_pipe(f"{here}/a", f"{here}/b")
    through_a_pipe(f"{here}/a", f"{here}/c", "--no-sequence")
    assert tree_of(other, f"{root}/b") == tree_of(other, f"{root}/a")
    assert other.create(f"{root}/b/item-", sequence=True).endswith("item-0000000050")
    assert other.create(f"{root}/c/item-", sequence=True).endswith("item-0000000003")
