"""Sequence counters and data versions, judged by what the server then hands to plain kazoo."""

import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.servers import Server
from tests.support.snapshots import restart_with_counters
from tests.support.subtrees import applied, planned
from tests.support.transfers import export_text, fail, succeed
from tests.support.witness import witness
from tests.writes.moves import plan_move
from zkui.connections.errors import BadVersion
from zkui.job import Job
from zkui.operations.export import export_tree
from zkui.operations.move import move_subtree
from zkui.operations.transfer import transfer_tree
from zkui.operations.undo import undo_change
from zkui.sources.location import DiskLocation
from zkui.sources.opening import Place
from zkui.terminal.operator import TerminalOperator
from zkui.trees import counters as tree_counters
from zkui.writes import counters
from zkui.writes.edits import plan_delete, plan_delete_all
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.writes.undo.planning import UndoOptions
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import EVERYTHING, Scope
from zkui.znodes.stat import Stat

YES = WriteOptions(yes=True)
CLICKHOUSE_METADATA = b"metadata format version: 1\ndate column: \n"


def next_number(kazoo, parent):
    return int(kazoo.create(f"{parent}/probe-", sequence=True)[-10:])


def use_up(kazoo, parent, count):
    kazoo.ensure_path(parent)
    for _ in range(count):
        kazoo.delete(kazoo.create(f"{parent}/used-", sequence=True))


def by_copy(client, source, target, folder, scope=EVERYTHING):
    transfer_tree(
        Place(client, source), client, target, TerminalOperator(), TransferOptions(scope), YES
    )
    return target


def by_narrow_export(client, source, target, folder, scope=EVERYTHING):
    export_tree(Place(client, source), folder / "file.yaml", TerminalOperator(), scope=scope)
    transfer_tree(
        DiskLocation(folder / "file.yaml"),
        client,
        target,
        TerminalOperator(),
        TransferOptions(),
        YES,
    )
    return target


def by_narrow_import(client, source, target, folder, scope=EVERYTHING):
    export_tree(Place(client, source), folder / "file.yaml", TerminalOperator())
    options = TransferOptions(scope)
    transfer_tree(
        DiskLocation(folder / "file.yaml"), client, target, TerminalOperator(), options, YES
    )
    return target


def by_move(client, source, target, folder):
    move_subtree(client, source, client, target, TerminalOperator(), YES)
    return target


def by_undo(client, source, target, folder):
    applied(client, plan_delete_all(client, source, Job()))
    undo_change(client, TerminalOperator(), YES, UndoOptions())
    return source


TRANSFERS = [by_copy, by_narrow_export, by_narrow_import]
HISTORIES = st.dictionaries(
    st.sampled_from(["", "/a", "/a/b", "/skip", "/c"]),
    st.lists(st.sampled_from(["kept", "dropped", "ephemeral", "skip"]), max_size=4),
)


def grow(kazoo, top, histories, ephemerals=True):
    for parent, history in sorted({"": [], **histories}.items()):
        kazoo.ensure_path(top + parent)
        for kind in history:
            ephemeral = ephemerals and kind == "ephemeral"
            child = kazoo.create(f"{top}{parent}/{kind}-", sequence=True, ephemeral=ephemeral)
            if kind == "dropped":
                kazoo.delete(child)


@settings(max_examples=40)
@given(
    HISTORIES,
    st.sampled_from(TRANSFERS),
    st.sampled_from([EVERYTHING, Scope(("skip*",)), Scope(depth=0), Scope(depth=1)]),
    st.integers(0, 3),
)
def test_no_copy_hands_out_a_number_again(
    client, other, root, tmp_path, histories, transfer, scope, used_there
):
    source, target = (f"{root}/{uuid.uuid4()}" for _ in "ab")
    grow(other, source, histories)
    if used_there:
        use_up(other, target, used_there)
    transfer(client, source, target, tmp_path, scope)
    for parent in {"", *histories}:
        if other.exists(target + parent):
            copied, original = (next_number(other, top + parent) for top in (target, source))
            assert copied >= original if used_there and not parent else copied == original


@settings(max_examples=15)
@given(HISTORIES, st.sampled_from([by_move, by_undo]))
def test_a_move_and_an_undo_keep_every_counter(client, other, root, tmp_path, histories, restore):
    source, twin, target = (f"{root}/{uuid.uuid4()}" for _ in "abc")
    for top in source, twin:
        grow(other, top, histories, ephemerals=restore is by_undo)
    place = restore(client, source, target, tmp_path)
    for parent in {"", *histories}:
        assert next_number(other, place + parent) == next_number(other, twin + parent)


def test_a_move_stops_if_its_source_hands_out_a_number_meanwhile(client, other, root):
    use_up(other, f"{root}/a", 2)
    plan = plan_move(client, f"{root}/a", f"{root}/b", Job())
    use_up(other, f"{root}/a", 1)
    with pytest.raises(BadVersion):
        applied(client, plan)
    assert other.get_children(root) == ["a"]


def test_undoing_the_delete_of_one_empty_parent_keeps_its_counter(client, other, root):
    use_up(other, f"{root}/s", 3)
    applied(client, plan_delete(client, f"{root}/s"))
    undo_change(client, TerminalOperator(), YES, UndoOptions())
    assert next_number(other, f"{root}/s") == 3


@pytest.mark.parametrize("restore", [by_copy, by_narrow_export, by_move, by_undo])
def test_a_version_is_kept_where_it_is_state(client, other, root, tmp_path, restore):
    nodes = {
        "/kafka/brokers/seqid": (b"", 1_203, 1_203),
        "/table/metadata": (CLICKHOUSE_METADATA, 2, 2),
        "/other/metadata": (b"{}", 2, 0),
    }
    for path, (data, sets, _) in nodes.items():
        other.create(f"{root}/a{path}", data, makepath=True)
        batch = other.transaction()
        for _ in range(sets):
            batch.set_data(f"{root}/a{path}", data)
        batch.commit()
    place = restore(client, f"{root}/a", f"{root}/b", tmp_path)
    for path, (data, _, version) in nodes.items():
        value, stat = other.get(place + path)
        assert (value, stat.version) == (data, version)
    if restore is by_copy:
        undo_change(client, TerminalOperator(), YES, UndoOptions())
        assert not other.exists(place)


def test_an_existing_version_is_raised_but_never_lowered(client, other, root):
    other.create(f"{root}/seqid", b"old")
    applied(client, planned(client, root, {"/": b"", "/seqid": {"data": b"new", "version": 7}}))
    assert (other.get(f"{root}/seqid")[0], other.exists(f"{root}/seqid").version) == (b"new", 7)
    plan = planned(client, root, {"/": b"", "/seqid": {"data": b"new", "version": 5}})
    assert not plan.changes
    assert "version 7, past the source's 5" in plan.notes[0]


@pytest.mark.parametrize("counter", [0, 5, 2**30 - 1, 2**30, 1_700_000_000, 2**31 - 1])
@pytest.mark.parametrize("children", [0, 3])
def test_a_counter_is_read_past_the_point_where_cversion_turns_negative(counter, children):
    cversion = int.from_bytes(((2 * counter - children) % 2**32).to_bytes(4), signed=True)
    assert Stat(0, 0, 0, 0, 0, cversion, 0, 0, 0, children, 0).next_sequence == counter


@pytest.mark.zookeeper("It edits ZooKeeper's snapshot.")
def test_high_counters_on_a_real_server(tmp_path):
    high = {"negative": 2**30 + 5, "like-a-time": 1_700_000_000}
    behind = {"/a": 2, "/b": 2}
    for name, counter in high.items():
        behind |= {f"/a/{name}": counter, f"/b/{name}": counter - 1_500}
    with Server() as server:
        restart_with_counters(server, behind)
        here, file = server.address, tmp_path / "a.yaml"
        with witness(server) as kazoo:
            assert kazoo.exists("/a/negative").cversion < 0
            said = fail("shell", here, "mv", "/a", "/new", "--yes")
            assert "/new/negative (+1,073,741,829)" in said
            assert "/new/like-a-time (+1,700,000,000)" in said
            assert not kazoo.exists("/new")
            succeed("export", f"{here}:/a", "-o", file)
            succeed("import", file, f"{here}:/b", "--yes")
            assert {name: next_number(kazoo, f"/b/{name}") for name in high} == high


def test_costly_counters_are_named_and_waived_alone(server, other, root, tmp_path):
    file = tmp_path / "file.yaml"
    counted = {"/small": 4, "/locks/a": 1_700_000_000, "/locks/b": 2**30, "/wrapped": -5}
    nodes = (f"{path}: {{data: '', sequence: {count}}}" for path, count in counted.items())
    file.write_text(export_text(root, *nodes))
    said = fail("import", file, server.address, "--yes")
    assert f"{root}/locks/a (+1,700,000,000)" in said
    assert f"{root}/wrapped (+2,147,483,643)" in said
    assert f"{root}/small" not in said
    waivers = ["--skip-counter", "*/locks/*"]
    said = fail("import", file, server.address, "--yes", *waivers)
    assert f"{root}/wrapped" in said
    assert "/locks" not in said
    assert not other.get_children(root)
    succeed("import", file, server.address, "--yes", *waivers, "--skip-counter", f"{root}/wrapped")
    assert [next_number(other, root + path) for path in counted] == [4, 0, 0, 0]


def test_mv_and_undo_take_a_waiver(server, other, root):
    for name in "kept", "waived":
        use_up(other, f"{root}/a/{name}", 2)
    succeed("shell", server.address, "deleteall", f"{root}/a")
    succeed("undo", server.address, "--yes", "--skip-counter", f"{root}/a/waived")
    assert [next_number(other, f"{root}/a/{name}") for name in ("kept", "waived")] == [2, 0]
    use_up(other, f"{root}/a/waived", 5)
    words = "mv", f"{root}/a", f"{root}/b", "--yes", "--skip-counter", "waived"
    succeed("shell", server.address, *words)
    assert [next_number(other, f"{root}/b/{name}") for name in ("kept", "waived")] == [3, 1]


def test_the_plan_gives_a_cost_of_more_than_a_moment(client, root):
    for counter, notes in (100, 0), (6_000_000, 1):
        plan = planned(client, root, {"/": {"data": b"", "sequence": counter}})
        counters.limit_cost(plan, (), lambda question: False)
        assert len(plan.notes) == notes
    assert "6,000,000 steps: about 2 minutes and " in plan.notes[0]


def test_an_export_leaves_out_the_counters_that_its_children_imply(monkeypatch):
    def kept():
        nodes = [
            Node("/", sequence=3, children=["empty", "full", "lock"]),
            Node("/empty", sequence=2),
            Node("/full", sequence=1, children=["x"]),
            Node("/full/x"),
            Node("/lock", sequence=1, children=["x"]),
            Node("/lock/x", presence=Presence.EPHEMERAL),
        ]
        written = [(n.path, n.sequence) for n in tree_counters.without_implied_counters(nodes)]
        assert [path for path, _ in written] == [node.path for node in nodes]
        return {path: counter for path, counter in written if counter}

    assert kept() == {"/empty": 2, "/lock": 1}
    monkeypatch.setattr(tree_counters, "_MOST_NODES_HELD", 2)
    assert kept() == {"/": 3, "/empty": 2, "/lock": 1}
