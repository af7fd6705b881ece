"""Writes on ClickHouse Keeper, and between it and ZooKeeper, judged by plain kazoo."""

import uuid

import pytest
from kazoo.exceptions import NoAuthError
from kazoo.security import OPEN_ACL_UNSAFE, make_acl, make_digest_acl

from tests.support.clients import client_of
from tests.support.keeper import Keeper
from tests.support.shells import run_lines
from tests.support.subtrees import applied, contents, transfer, undo
from tests.support.transfers import succeed
from tests.support.witness import witness
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.connections.requests import Mode
from zkui.job import Job
from zkui.operations.creating import Creator, NewNode
from zkui.terminal.operator import TerminalOperator
from zkui.trees.subtree import Subtree
from zkui.writes import edits
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.transfer_plan import TransferOptions, plan_transfer
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.ensemble_fingerprint import EnsembleMatch, recognise
from zkui.writes.undo.entries import Fingerprint
from zkui.writes.undo.history import History
from zkui.writes.undo.planning import UndoRefused
from zkui.znodes import acl

OPS = make_digest_acl("ops", "pw", all=True)
LOGIN = "addauth digest ops:pw"
METADATA = b"metadata format version: 1\n"


@pytest.fixture
def judge(keeper):
    with witness(keeper, auth_data=[("digest", "ops:pw")]) as kazoo:
        yield kazoo


@pytest.fixture
def top(judge):
    return judge.create(f"/test-{uuid.uuid4().hex[:12]}")


@pytest.fixture
def ops(keeper):
    with client_of(keeper.endpoint, login="ops:pw") as client:
        yield client


def plant_table(kazoo, table):
    kazoo.create(f"{table}/blocks", makepath=True)
    for _ in range(3):
        kazoo.delete(kazoo.create(f"{table}/blocks/block-", sequence=True))
    kazoo.create(f"{table}/log/entry-", b"\xff", sequence=True, makepath=True)
    kazoo.create(f"{table}/metadata", METADATA)
    kazoo.set(f"{table}/metadata", METADATA)
    kazoo.create(f"{table}/null", None)
    kazoo.create(f"{table}/frozen/secret", b"secret", makepath=True)
    kazoo.set_acls(f"{table}/frozen/secret", [OPS])
    kazoo.set_acls(f"{table}/frozen", [make_acl("world", "anyone", read=True, delete=True)])


def state(kazoo, top):
    """Keeper gives an open node's ACL as empty, and null data as empty."""
    found = {}
    for path, data in contents(kazoo, top).items():
        entries, stat = kazoo.get_acls((top + path).rstrip("/"))
        counter = (stat.cversion + stat.numChildren) // 2
        found[path] = data or b"", entries or OPEN_ACL_UNSAFE, counter, stat.version
    return found


def test_a_tree_goes_from_zookeeper_to_keeper_and_back(server_39, keeper, judge, top):
    with witness(server_39, auth_data=[("digest", "ops:pw")]) as zookeeper:
        plant_table(zookeeper, f"{top}/a")
        wanted = state(zookeeper, f"{top}/a")
        with (
            client_of(server_39.endpoint, login="ops:pw") as source,
            client_of(keeper.endpoint, login="ops:pw") as target,
        ):
            copy(source, f"{top}/a", target, f"{top}/b")
            assert state(judge, f"{top}/b") == wanted
            copy(target, f"{top}/b", source, f"{top}/c")
        assert state(zookeeper, f"{top}/c") == wanted
    assert judge.create(f"{top}/b/blocks/", sequence=True).endswith("0000000003")


def copy(source, root, target, top):
    plan = plan_transfer(Subtree(source, root), target, top, Job(), TransferOptions())
    applied(target, plan)


def test_mv_deleteall_and_their_undos(keeper, judge, top):
    plant_table(judge, f"{top}/a")
    wanted = state(judge, f"{top}/a")

    def run(*lines):
        result = run_lines(keeper.address, LOGIN, *lines)
        assert result.returncode == 0, result.stderr

    run(f"mv {top}/a {top}/b --yes", f"deleteall {top}/b")
    assert not judge.get_children(top)
    run("undo --yes")
    assert state(judge, f"{top}/b") == wanted
    run("undo --yes")
    assert (judge.get_children(top), state(judge, f"{top}/a")) == (["a"], wanted)


def test_undo_of_set_acl_opens_the_node_again(keeper, ops, judge, top):
    judge.set(top, b"public")
    applied(ops, edits.plan_set_acl(ops, top, acl.CREATOR, Job()))
    with witness(keeper) as anonymous:
        with pytest.raises(NoAuthError):
            anonymous.get(top)
        undo(ops)
        assert anonymous.get(top)[0] == b"public"


def test_null_data_that_came_back_empty_does_not_stop_an_undo(keeper, ops, judge, top):
    new = NewNode(f"{top}/form/a", None, None, Mode.PERSISTENT, 0, parents=True)
    assert Creator(ops).create(new, TerminalOperator()) == new.path
    assert not run_lines(keeper.address, f"create {top}/a", f"set {top}/a x").returncode
    for _ in range(3):
        succeed("undo", keeper.address, "--yes")
    assert not judge.get_children(top)


def test_an_acl_entry_that_keeper_would_drop_is_refused(ops, judge, top):
    nodes = {"/": b"", "/a": {"acl": acl.parse("auth::cdrwa,ip:10.0.0.1:r")}}
    with pytest.raises(acl.AclError, match=f"{top}/a. ClickHouse Keeper has no ip: ACLs"):
        transfer(ops, top, nodes)
    assert not judge.get_children(top)


def test_setquota_is_refused_by_name(keeper, judge, top):
    result = run_lines(keeper.address, f"setquota -n 5 {top}")
    assert result.returncode == 1 and "Keeper" in result.stderr
    assert not judge.exists("/zookeeper")


@pytest.mark.parametrize("action", [Action.CREATE, Action.SET_DATA, Action.SET_ACL, Action.DELETE])
def test_keepers_own_nodes_are_never_written(ops, action):
    with pytest.raises(Refused, match="belongs to Keeper"):
        applied(ops, Plan("", [Change(action, "/keeper/api_version", acl=acl.OPEN)]))


def test_an_acl_for_the_whole_tree_leaves_out_keepers_own_nodes():
    # On the shared Keeper, other tests leave nodes that this session may not read.
    with Keeper() as server, client_of(server.endpoint, login="ops:pw") as ops:
        plan = edits.plan_set_acl(ops, "/", acl.CREATOR, Job(), recursive=True)
    assert not [change for change in plan.changes if change.path.startswith("/keeper")]


def test_a_high_session_number_does_not_identify_a_keeper(ops, monkeypatch):
    monkeypatch.setattr(type(ops), "session_id", 70_001)
    undos, known = ChangesByUndo(History(ops.profile), 0, 0), [Fingerprint(70_000, ())]
    assert recognise(ops, known, undos, last_zxid=0, root_pzxid=0) is EnsembleMatch.UNKNOWN


def test_an_entry_from_a_wiped_keeper_is_not_vouched_for_by_a_later_one(monkeypatch):
    def delete_below(server, name):
        with witness(server) as kazoo:
            kazoo.create(f"/{name}/secret", b"secret", makepath=True)
        with client_of(server.endpoint) as client:
            applied(client, edits.plan_delete(client, f"/{name}/secret"))

    # Every Keeper counts its sessions from 1.
    monkeypatch.setattr(Client, "session_id", 3)
    with Keeper() as server:
        delete_below(server, "old")
        server.restart(wipe=True)
        delete_below(server, "new")
        with witness(server) as kazoo, client_of(server.endpoint) as client:
            for _ in range(30):
                kazoo.set("/new", b"")
            kazoo.create("/old")
            with pytest.raises(UndoRefused, match="not made on the ensemble"):
                undo(client, since=0)
            assert not kazoo.get_children("/old")
