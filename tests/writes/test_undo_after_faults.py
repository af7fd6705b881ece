"""Undo where the change, or an earlier try to undo it, did not run to its end."""

import pytest
from kazoo.security import make_acl, make_digest_acl

from tests.support.clients import client_of
from tests.support.history import history
from tests.support.relay import Relay
from tests.support.releases import NULL, ON_KEEPER, need
from tests.support.shells import run_lines
from tests.support.subtrees import applied, contents, planned, transfer, undo
from tests.support.trees import plant
from tests.writes.moves import plan_move
from zkui.connections.errors import OutcomeUnknown
from zkui.connections.requests import WRITES, Mode
from zkui.job import Job
from zkui.writes import edits
from zkui.writes.create_plan import plan_create
from zkui.writes.outcome import Incomplete
from zkui.writes.undo.effects import recorded_changes
from zkui.writes.undo.journal import Journal, JournalError
from zkui.writes.undo.planning import UndoRefused
from zkui.znodes import acl

LIMIT = 2_000
FROZEN, NO_CREATE = acl.parse("world:anyone:ra"), acl.parse("world:anyone:rda")


class Cutter:
    """Cuts at the write that `countdown` reaches: before the server has it, or before its reply."""

    countdown, arrives = 0, False

    def __call__(self, request):
        if request.op in WRITES:
            self.countdown -= 1
            if self.countdown == 0:
                return request.link.cut if self.arrives else request.link.cut()
        return None

    def stops(self, work, nth):
        self.countdown = nth
        try:
            work()
        except (Incomplete, OutcomeUnknown):
            return True
        finally:
            self.countdown = 0
        return False


@pytest.fixture(params=["write lost", "reply lost"])
def cutter(request):
    cutter = Cutter()
    cutter.arrives = request.param == "reply lost"
    return cutter


@pytest.fixture
def cut_relay(server, cutter):
    with Relay(server.endpoint, tap=cutter) as relay:
        yield relay


@pytest.fixture
def cut_client(cut_relay):
    with client_of(cut_relay.endpoint, login="ops:pw", max_request=LIMIT) as client:
        yield client


def state(other, top):
    return {
        path: (data, other.get_acls(top + path)[0]) for path, data in contents(other, top).items()
    }


def awkward_tree(top, closed):
    """A value that no create can carry, and ACLs that block what is done below them."""
    largest = b"x" * (LIMIT - 20 - len(f"{top}/a/large"))
    items = {f"/q/{'i' * 500}-{number:010}": b"job" for number in range(6, 10)}
    closed = {"data": b"", "acl": closed}
    large = {**closed, "data": largest}
    return {"/": closed, "/a": b"", "/a/large": large, "/q": {**closed, "sequence": 10}, **items}


def undo_all(client, **options):
    with pytest.raises(UndoRefused, match="nothing to undo"):
        for _ in range(10):
            undo(client, **options)


def delete_all(client, top):
    return applied(client, edits.plan_delete_all(client, top, Job()))


def each_write(step):
    """Calls it with 1, 2 and so on, until it says that its work had no such write."""
    assert next(nth for nth in range(1, 50) if not step(nth)) > 2


@pytest.mark.parametrize("again", [False, True])
def test_an_import_stopped_at_any_write_is_undone(cut_client, cutter, other, root, again):
    top, before = f"{root}/top", state(other, root)

    def step(nth):
        tree = awkward_tree(top, FROZEN)
        stopped = cutter.stops(lambda: transfer(cut_client, top, tree), nth)
        if again:
            transfer(cut_client, top, tree)
        undo_all(cut_client)
        assert state(other, root) == before
        return stopped

    each_write(step)


@pytest.mark.parametrize("again", [False, True])
def test_a_deleteall_stopped_at_any_write_is_undone(cut_client, cutter, other, root, again):
    top = f"{root}/top"
    tree = awkward_tree(top, NO_CREATE) | {"/" + "a" * 1200: b"", "/" + "b" * 1200: b""}
    transfer(cut_client, top, tree)
    before = state(other, root)
    history_begins = history(cut_client)[0].id

    def step(nth):
        stopped = cutter.stops(lambda: delete_all(cut_client, top), nth)
        if again and other.exists(top):
            delete_all(cut_client, top)
        for entry in history(cut_client):
            if entry.id > history_begins and entry.state != "undone" and not entry.reverts:
                undo(cut_client, entry_id=entry.id)
        assert state(other, root) == before
        assert cut_client.exists(f"{top}/q").next_sequence >= 10
        return stopped

    each_write(step)


@pytest.mark.parametrize("record", [True, False])
@pytest.mark.parametrize("deleted", [False, True])
def test_an_undo_stopped_at_any_write_is_finished_by_the_next(
    cut_client, cutter, other, root, deleted, record
):
    def step(nth):
        top = f"{other.create(f'{root}/{nth:02}')}/top"
        before = state(other, root)
        transfer(cut_client, top, awkward_tree(top, NO_CREATE if deleted else FROZEN))
        if deleted:
            before = state(other, root)
            delete_all(cut_client, top)
        if stopped := cutter.stops(lambda: undo(cut_client, record=record), nth):
            undo(cut_client)
        assert state(other, root) == before
        return stopped

    each_write(step)


def test_a_parent_that_must_stay_is_closed_again(client, other, root):
    transfer(client, f"{root}/top", {"/": {"acl": FROZEN}, "/a": b"", "/b": b""})
    other.set(f"{root}/top/a", b"theirs")
    undo(client, skip_changed=True)
    assert contents(other, f"{root}/top") == {"/": NULL, "/a": b"theirs"}
    assert client.get_acl(f"{root}/top")[0] == FROZEN


def test_an_undo_that_is_not_recorded_does_not_block_the_next(client, other, root):
    for value in b"first", b"second":
        transfer(client, root, {"/": value})
    undo(client, record=False)
    assert [entry.reverts for entry in history(client)] == [None, None]
    second = history(client)[0]
    kept = recorded_changes([second._replace(id=second.id + 1)])
    assert [(change.data, change.old_data) for change in kept] == [(None, None)]
    undo(client)
    assert other.get(root)[0] == b""


def test_an_undo_that_is_not_recorded_needs_no_room_in_the_journal(
    client, other, root, monkeypatch
):
    def full(*_):
        raise JournalError("database or disk is full")

    transfer(client, root, {"/": b"new"})
    monkeypatch.setattr(Journal, "add", full)
    undo(client, record=False)
    assert other.get(root)[0] == b""


def test_undo_goes_back_past_a_set_of_the_same_value(client, other, root):
    for _ in range(2):
        applied(client, edits.plan_set(client, root, b"new"))
    undo_all(client)
    assert other.get(root)[0] == b""


def test_an_acl_is_put_back_on_a_node_that_an_undo_restored(client, other, root):
    delete_all(client, path := other.create(f"{root}/a"))
    undo(client)
    applied(client, edits.plan_set_acl(client, path, FROZEN, Job()))
    undo(client)
    assert client.get_acl(path)[0] == acl.OPEN


def test_a_parent_that_someone_deleted_is_named_and_can_be_made_again(client, other, root):
    plant(other, root, {"/parent/a": b"1"})
    applied(client, plan_move(client, f"{root}/parent/a", f"{root}/b", Job()))
    other.delete(f"{root}/parent")
    with pytest.raises(UndoRefused, match="/parent has been deleted since"):
        undo(client, skip_changed=True)
    other.create(f"{root}/parent")
    undo(client)
    assert contents(other, root) == {"/": b"", "/parent": b"", "/parent/a": b"1"}


def test_someone_elses_added_acl_entry_is_not_taken_for_an_opening(client, other, root):
    transfer(client, f"{root}/top", {"/": {"acl": FROZEN}})
    theirs = [*other.get_acls(f"{root}/top")[0], make_digest_acl("them", "pw", all=True)]
    other.set_acls(f"{root}/top", theirs)
    undo(client, skip_changed=True)
    assert other.get_acls(f"{root}/top")[0] == theirs


def test_script_lines_that_shared_an_unanswered_request(cut_relay, cutter, other, root):
    cutter.countdown = 1
    lines = ["ls /", f"set {root} 1", f"set {root} 2", f"create {root}/a 3", f"delete {root}/a"]
    assert run_lines(cut_relay.address, *lines).returncode == 1
    with client_of(cut_relay.endpoint) as client:
        undo(client)
        assert not other.exists(f"{root}/a")
        undo_all(client)
    assert contents(other, root) == {"/": b""}


@pytest.mark.parametrize(
    "lines",
    [
        ["create {a} x"],
        ["create {a} x world:anyone:cdrwa,ip:127.0.0.1:r", "set {a} y"],
        ["create {root}/b x", "create {a} x world:anyone:cdrwa,ip:127.0.0.1:r"],
        ["txn 'create {a} x' 'create {root}/b x'"],
    ],
)
def test_an_unanswered_create_of_what_was_there_is_not_undone(
    cut_relay, cutter, other, root, lines
):
    path = other.create(f"{root}/a", b"x")
    if "ip:" in "".join(lines):
        need("3.4")
        other.set_acls(path, [*other.get_acls(path)[0], make_acl("ip", "127.0.0.1", read=True)])
    cutter.countdown = 1
    script = [line.format(a=path, root=root) for line in lines]
    assert run_lines(cut_relay.address, "ls /", *script).returncode == 1
    with client_of(cut_relay.endpoint) as client:
        assert history(client)
        undo_all(client, delete_unconfirmed=True)
    assert contents(other, root) == {"/": b"", "/a": b"x"}


def test_an_unanswered_import_of_what_came_after_its_plan_is_not_undone(
    cut_client, cutter, other, root
):
    plan = planned(cut_client, root, {"/": b"", "/a": b"x"})
    other.create(f"{root}/a", b"x")
    assert cutter.stops(lambda: applied(cut_client, plan), 1)
    undo_all(cut_client)
    assert other.exists(f"{root}/a")


@pytest.mark.parametrize("mode", [Mode.PERSISTENT, Mode.EPHEMERAL])
def test_another_sessions_ephemeral_is_not_taken_for_an_unanswered_create(
    cut_client, cutter, other, root, mode
):
    path = f"{root}/leader"
    plan = plan_create(cut_client, path, b"", acl.OPEN, mode)
    assert cutter.stops(lambda: applied(cut_client, plan), 1)
    if not cutter.arrives:
        other.create(path, ephemeral=True)
    undo_all(cut_client, delete_unconfirmed=True)
    # Keeper resumes no session, so zkui's own ephemeral is then another session's too.
    is_left = not cutter.arrives or (ON_KEEPER and mode is Mode.EPHEMERAL)
    assert bool(other.exists(path)) is is_left
