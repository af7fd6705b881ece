import uuid

import pytest
from kazoo.security import make_acl

from tests.support.clients import client_of
from tests.support.releases import SYSTEM_NODE, since
from tests.support.servers import Server
from tests.support.subtrees import applied, contents, planned, transfer, undo
from tests.support.trees import plant
from tests.writes.moves import plan_move
from zkui.connections.errors import BadVersion, OutcomeUnknown, ReadOnly, Refused, TooLarge
from zkui.connections.identity import Identity
from zkui.errors import InputError
from zkui.job import Job
from zkui.writes.edits import plan_set_acl
from zkui.writes.outcome import Incomplete
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl
from zkui.znodes.node import Presence
from zkui.znodes.scope import Scope

MANY = {"/": b"", **{f"/n{n:05}": b"%d" % n * 100 for n in range(4000)}}
READ_ONLY = acl.parse("world:anyone:r")


def test_a_plan_that_fits_one_request_is_all_or_nothing(client, other, root):
    nodes = {"/": b"", **{f"/n{n:05}": b"" for n in range(3000)}, "/z": b"new"}
    plant(other, root, {"/z": b"old"})
    plan = planned(client, root, nodes)
    other.create(f"{root}/n02999")
    with pytest.raises(Exception, match="n02999 already exists"):
        applied(client, plan)
    assert contents(other, root) == {"/": b"", "/n02999": b"", "/z": b"old"}


@pytest.mark.parametrize("prune", [False, True])
@pytest.mark.parametrize("recreated", [False, True])
def test_a_write_after_the_plan_is_never_overwritten(client, other, root, prune, recreated):
    plant(other, root, {"/a": b"old"})
    plan = planned(client, root, {"/": b""} if prune else {"/": b"", "/a": b"new"}, prune=prune)
    if recreated:
        other.delete(f"{root}/a")
        other.create(f"{root}/a", b"theirs")
    else:
        other.set(f"{root}/a", b"theirs")
    with pytest.raises(BadVersion):
        applied(client, plan)
    assert other.get(f"{root}/a")[0] == b"theirs"


def test_a_lost_reply_says_how_far_it_got_and_a_second_run_finishes(relay, other, root):
    with client_of(relay.endpoint) as client:
        plan = planned(client, root, MANY)
        relay.cut_before_reply(b"/n02100")
        with pytest.raises(Incomplete, match="2,000 of 4,000 changes were made, and perhaps"):
            applied(client, plan)
        transfer(client, root, MANY)
        assert contents(other, root) == MANY
        undo(client)
        undo(client)
        assert contents(other, root) == {"/": b""}


def test_a_lost_reply_to_the_only_write_is_unknown_and_can_be_undone(relay, other, root):
    with client_of(relay.endpoint) as client:
        plan = planned(client, root, {"/": b"fresh value"})
        relay.cut_before_reply(b"fresh value")
        with pytest.raises(OutcomeUnknown):
            applied(client, plan)
        assert other.get(root)[0] == b"fresh value"
        undo(client)
        assert other.get(root)[0] == b""


@pytest.mark.parametrize("where", ["server", "server_34"])
@pytest.mark.parametrize("login", [None, "ops:pw"])
def test_a_blocking_acl_goes_on_after_the_children_and_the_counter(request, where, login):
    server, top = request.getfixturevalue(where), f"/{uuid.uuid4()}"
    nodes = {"/": {"acl": READ_ONLY, "sequence": 7}, "/n-0000000003": {"acl": READ_ONLY}}
    with client_of(server.endpoint, login=login) as client:
        transfer(client, top, nodes)
        found, stat = client.get_acl(top)
        assert (found, stat.next_sequence, stat.num_children) == (READ_ONLY, 7, 1)


def test_a_private_parent_is_never_opened_to_everyone_meanwhile(server_34):
    private = (acl.AclEntry("digest", acl.digest_id("ops", "pw"), acl.ALL),)
    with client_of(server_34.endpoint) as client, pytest.raises(Refused, match="Log in"):
        transfer(client, f"/{uuid.uuid4()}", {"/": {"acl": private}, "/a": b""})


def test_a_move_that_cannot_delete_leaves_no_interim_acl(client, root):
    transfer(client, f"{root}/from", {"/": {"acl": READ_ONLY}, "/a": b""})
    with pytest.raises(Incomplete, match="Permission denied"):
        applied(client, plan_move(client, f"{root}/from", f"{root}/to", Job()))
    assert client.get_acl(f"{root}/to")[0] == READ_ONLY


def test_an_acl_that_opens_a_node_goes_before_its_data(client, other, root):
    other.set_acls(root, [make_acl("world", "anyone", read=True, admin=True)])
    transfer(client, root, {"/": b"new", "/a": b""})
    assert contents(other, root) == {"/": b"new", "/a": b""}


def test_the_largest_value_that_can_be_set_can_be_restored(client, other, root):
    path = f"{root}/big"
    largest = b"x" * (client.profile.max_request - 20 - len(path))
    transfer(client, path, {"/": largest})
    assert other.get(path)[0] == largest
    undo(client)
    assert not other.exists(path)
    with pytest.raises(TooLarge, match="1 more than fit"):
        transfer(client, path, {"/": largest + b"x"})


def test_prune_spares_ephemerals_omissions_and_their_ancestors(client, other, root):
    plant(other, root, dict.fromkeys(["/a/x", "/b/keep", "/b/x", "/c/below", "/d"], b""))
    other.create(f"{root}/a/session", ephemeral=True)
    nodes = {"/": b"", "/c": {"presence": Presence.UNREADABLE}}
    transfer(client, root, nodes, prune=True, scope=Scope(("keep",)))
    kept = {"/", "/a", "/a/session", "/b", "/b/keep", "/c", "/c/below"}
    assert set(contents(other, root)) == kept


def test_siblings_that_share_a_beginning_keep_their_children(client, other, root):
    nodes = dict.fromkeys(["/", "/a", "/a/x", "/a b", "/a b/x", "/ab", "/ab/x"], b"v")
    transfer(client, f"{root}/new/parents", nodes)
    assert contents(other, f"{root}/new/parents") == nodes


def test_guards_stop_every_plan(server, other, root):
    with client_of(server.endpoint, read_only=True) as client, pytest.raises(ReadOnly):
        transfer(client, root, {"/": b"new"})
    with client_of(server.endpoint, protected=True) as client:
        with pytest.raises(InputError, match="Add --yes"):
            applied(client, planned(client, root, {"/": b"new"}), yes=False)
        with pytest.raises(Refused, match=r"belongs to \w*Keeper"):
            applied(client, Plan("", [Change(Action.DELETE, f"{SYSTEM_NODE}/quota")]))
    assert other.get(root)[0] == b""


def test_an_unwritable_journal_stops_the_write(server, other, root, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with client_of(server.endpoint) as client:
        with pytest.raises(Exception, match=r"undo journal.*--no-undo"):
            transfer(client, root, {"/": b"new"})
        assert other.get(root)[0] == b""
        applied(client, planned(client, root, {"/": b"new"}), record=False)
    assert other.get(root)[0] == b"new"


def test_a_move_into_itself_is_refused_under_another_name(server, client, other, root):
    plant(other, root, {"/a/k": b"1"})
    with client_of(server.endpoint, chroot=root) as to, pytest.raises(Refused, match="into itself"):
        plan_move(client, f"{root}/a", "/a/new/place", Job(), to=to)


def test_an_acl_for_the_whole_tree_passes_over_the_configuration():
    with Server() as server, client_of(server.endpoint, login="ops:pw") as client:
        private = (acl.AclEntry("digest", Identity(client).digests[0], acl.ALL),)
        transfer(client, "/a", {"/": b""})
        plan = plan_set_acl(client, "/", private, Job(), recursive=True)
        assert ("/zookeeper/config" in "".join(plan.notes[:1])) == since("3.5")
        applied(client, plan)
        assert client.get_acl("/")[0] == client.get_acl("/a")[0] == private
        undo(client)
        assert client.get_acl("/a")[0] == acl.OPEN


def test_an_acl_that_opens_just_enough_goes_first_too(client, other, root):
    other.set_acls(root, [make_acl("world", "anyone", read=True, admin=True)])
    transfer(client, root, {"/": {"data": b"new", "acl": acl.parse("world:anyone:rwa")}})
    assert other.get(root)[0] == b"new"
    undo(client)
    assert other.get(root)[0] == b""


def test_an_interim_acl_does_not_make_a_value_too_large(client, other, root):
    path = f"{root}/big"
    value = b"x" * (client.profile.max_request - 50 - len(path))
    transfer(client, path, {"/": {"data": value, "acl": READ_ONLY}, "/a": b""})
    assert contents(other, path) == {"/": value, "/a": b""}
