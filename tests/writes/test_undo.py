import os
import sqlite3
import time
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.clients import client_of
from tests.support.history import history
from tests.support.releases import ON_KEEPER
from tests.support.servers import Server
from tests.support.subtrees import applied, contents, transfer, undo
from tests.support.trees import plant
from tests.support.witness import witness
from zkui.connections.errors import OutcomeUnknown, Refused
from zkui.job import Job
from zkui.writes import edits
from zkui.writes.outcome import Incomplete
from zkui.writes.undo import journal
from zkui.writes.undo.journal import Journal, JournalError, open_journal
from zkui.writes.undo.planning import UndoRefused, plan_undo
from zkui.znodes import acl

PATHS = ["/", "/a", "/a/b", "/a/b/c", "/d"]
ACLS = [acl.OPEN, acl.parse("world:anyone:cdrwa,ip:10.0.0.1:r")]
if ON_KEEPER:
    ACLS[1] = acl.parse("world:anyone:cdra,world:anyone:w")
NODE = st.fixed_dictionaries(
    {"data": st.sampled_from([None, b"", b"x", b"\xff"]), "acl": st.sampled_from(ACLS)}
)
TREE = st.lists(NODE, min_size=1, max_size=5).map(lambda ns: dict(zip(PATHS, ns, strict=False)))


@settings(max_examples=40)
@given(st.lists(TREE, min_size=1, max_size=4))
def test_each_undo_goes_one_change_further_back(client, other, root, trees):
    top = other.create(f"{root}/{uuid.uuid4()}")

    def state():
        found = contents(other, top)
        return {path: (found[path], other.get_acls(top + path)[0]) for path in found}

    states = []
    for tree in trees:
        before = state()
        if transfer(client, top, tree, prune=True).count:
            states.append(before)
    for before in reversed(states):
        undo(client)
        assert state() == before


@pytest.mark.parametrize(
    ("meddle", "why"),
    [
        (lambda zk, top: zk.set(f"{top}/set", b"new"), "/set has been changed since"),
        (lambda zk, top: zk.set(f"{top}/made", b"theirs"), "/made has been changed since"),
        (lambda zk, top: zk.create(f"{top}/made/theirs"), "/made has children"),
        (lambda zk, top: zk.create(f"{top}/gone", b"theirs"), "/gone has been created again"),
        (lambda zk, top: zk.delete(f"{top}/set"), "/set has been deleted since"),
    ],
)
def test_undo_refuses_where_someone_has_written_since(client, other, root, meddle, why):
    plant(other, root, {"/set": b"old", "/gone": b"old"})
    transfer(client, root, {"/": b"top", "/set": b"new", "/made": b""}, prune=True)
    meddle(other, root)
    before = contents(other, root)
    with pytest.raises(UndoRefused, match=why):
        undo(client)
    assert contents(other, root) == before
    undo(client, skip_changed=True)
    assert other.get(root)[0] == b""


def test_a_restored_queue_goes_on_counting(client, other, root):
    for _ in range(5):
        other.create(f"{root}/q/item-", sequence=True, makepath=True)
    other.delete(f"{root}/q/item-0000000000")
    transfer(client, root, {"/": b""}, prune=True)
    undo(client)
    assert other.create(f"{root}/q/item-", sequence=True).endswith("0000000005")


def test_a_data_version_that_is_state_comes_back(server, other, root):
    other.create(f"{root}/brokers/ids", makepath=True)
    other.create(f"{root}/brokers/topics")
    path = other.create(f"{root}/brokers/seqid")
    for _ in range(7):
        other.set(path, b"")
    with client_of(server.endpoint) as client:
        applied(client, edits.plan_delete_all(client, f"{root}/brokers", Job()))
        undo(client)
    assert other.exists(path).version == 7


@pytest.mark.parametrize("top", ["", "/app"])
def test_another_ensemble_at_the_same_address_is_refused(top):
    def fill(server):
        with witness(server) as other:
            plant(other, top, {"/stays": b""})
            for _ in range(20):
                other.set(f"{top}/stays", b"")

    with Server() as server:
        fill(server)
        with client_of(server.endpoint) as client:
            transfer(client, f"{top}/doomed", {"/": b"secret"})
            transfer(client, top or "/", {"/": b"", "/stays": b""}, prune=True)
        server.restart(wipe=True)
        fill(server)
        with witness(server) as other:
            for _ in range(20):
                other.set(f"{top}/stays", b"")
        with (
            client_of(server.endpoint) as client,
            pytest.raises(UndoRefused, match="not made on the ensemble"),
        ):
            undo(client)


def test_a_history_belongs_to_its_hosts_and_chroot(server, server_39, client, root):
    transfer(client, root, {"/": b"new"})
    assert len(history(client)) == 1
    assert not history(client_of(server_39.endpoint))
    assert not history(client_of(server.endpoint, chroot=root))


def test_the_journal_is_private(client, root):
    transfer(client, root, {"/": b"new"})
    folder = open_journal().path.parent
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_the_journal_is_bounded_in_age_and_size(client, root, monkeypatch):
    monkeypatch.setattr(journal, "KEPT_BYTES", 1_000_000)
    for _ in range(12):
        transfer(client, root, {"/": os.urandom(100_000), "/a": os.urandom(10)})
    assert 2 <= len(history(client)) <= 8
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    open_journal().prune()
    assert not history(client)


def test_a_newer_journal_is_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "journal").executescript(
        "PRAGMA user_version = 3"
    ).connection.close()
    with pytest.raises(JournalError, match="newer zkui"):
        Journal(tmp_path / "journal")


@pytest.mark.parametrize("cut_at", [b"/n0100", b"/n1100"])
def test_a_second_undo_takes_off_the_interim_acl_of_an_interrupted_one(relay, other, root, cut_at):
    top, closed = f"{root}/top", acl.parse("world:anyone:rd")
    nodes = {"/": {"acl": closed}, **{f"/n{n:04}": b"x" * 500 for n in range(2500)}}
    with client_of(relay.endpoint) as client:
        transfer(client, top, nodes)
        transfer(client, root, {"/": b""}, prune=True)
        plan = plan_undo(client, Job())
        relay.cut_before_reply(cut_at)
        with pytest.raises((Incomplete, OutcomeUnknown)):
            applied(client, plan)
        assert client.get_acl(top)[0] != closed
        undo(client)
        found, stat = client.get_acl(top)
        assert (found, stat.num_children) == (closed, 2500)


def test_a_counter_too_high_to_restore_can_be_waived(client, other, root, monkeypatch):
    queue = {"/": {"sequence": 50}, "/item-0000000049": b"job"}
    transfer(client, f"{root}/q", queue)
    transfer(client, root, {"/": b""}, prune=True)
    monkeypatch.setattr("zkui.writes.counters.LONGEST_ADVANCE", 10)
    with pytest.raises(Refused, match=f"{root}/q.*--skip-counter"):
        undo(client)
    applied(client, plan_undo(client, Job()), skip_counters=("q",))
    assert other.get(f"{root}/q/item-0000000049")[0] == b"job"


@pytest.mark.parametrize("step", ["confirm", "mark"])
def test_a_disk_that_fills_after_the_write_does_not_fail_it(client, other, root, monkeypatch, step):
    def full(*_):
        raise JournalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, step, full)
        assert transfer(client, root, {"/": b"new"}).recorded
    undo(client)
    assert other.get(root)[0] == b""


def test_undo_goes_back_past_an_auth_acl(server, root):
    with client_of(server.endpoint, login="ops:pw") as client:
        for spelt in "auth::cdrwa", "world:anyone:ra":
            transfer(client, root, {"/": {"data": b"", "acl": acl.parse(spelt)}})
        undo(client)
        undo(client)
        assert client.get_acl(root)[0] == acl.OPEN
