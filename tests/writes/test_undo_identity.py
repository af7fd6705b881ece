"""Undo acts only on the node that it changed, and on the ensemble that it changed."""

import contextlib
import sqlite3

import pytest
from kazoo.exceptions import NoAuthError
from kazoo.security import OPEN_ACL_UNSAFE, make_digest_acl

from tests.support.clients import client_of
from tests.support.servers import Server
from tests.support.subtrees import applied, undo
from tests.support.witness import witness
from zkui.connections.requests import Mode
from zkui.job import Job
from zkui.writes import edits
from zkui.writes.create_plan import plan_create
from zkui.writes.undo import journal_codec
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.ensemble_fingerprint import EnsembleMatch, recognise
from zkui.writes.undo.entries import Fingerprint
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import open_journal
from zkui.writes.undo.planning import UndoRefused, UnknownEnsemble
from zkui.znodes import acl

LOCKED = acl.parse(f"digest:{acl.digest_id('ops', 'pw')}:cdrwa")
OPS = make_digest_acl("ops", "pw", all=True)
THEIRS = [OPS, make_digest_acl("app", "pw", all=True)]


@pytest.fixture
def ops(server):
    with client_of(server.endpoint, login="ops:pw") as client:
        yield client


@pytest.fixture
def app(server):
    """Another client, which may write what `ops` has locked."""
    with witness(server) as kazoo:
        kazoo.add_auth("digest", "ops:pw")
        yield kazoo


def lock(client, path):
    applied(client, edits.plan_set_acl(client, path, LOCKED, Job()))


def make_again(kazoo, path, new_acl):
    kazoo.delete(path)
    kazoo.create(path, b"secret")
    kazoo.set_acls(path, new_acl)


def require_hidden(anonymous, path):
    with pytest.raises(NoAuthError):
        anonymous.get(path)


def forget_czxids():
    """Leaves the entries with what a version 1 journal knew of their nodes."""
    with contextlib.closing(sqlite3.connect(open_journal().path, isolation_level=None)) as db:
        for id, stored in db.execute("SELECT id, changes FROM batch").fetchall():
            changes = journal_codec.decode(stored)
            for change in changes:
                change.czxid, change.version = None, -1
            update = "UPDATE batch SET changes = ? WHERE id = ?"
            db.execute(update, (journal_codec.encode(changes, 0), id))


@pytest.mark.parametrize("version_1", [False, True])
@pytest.mark.parametrize("new_acl", [THEIRS, [OPS]], ids=["their ACL", "the same ACL"])
def test_a_lock_is_not_taken_off_a_node_made_again(ops, app, other, root, new_acl, version_1):
    lock(ops, path := other.create(f"{root}/db"))
    if version_1:
        forget_czxids()
    make_again(app, path, new_acl)
    with pytest.raises(UndoRefused, match="/db has been deleted and created again"):
        undo(ops)
    undo(ops, skip_changed=True)
    require_hidden(other, path)


def test_nor_after_zkui_has_deleted_and_restored_that_node(ops, app, other, root):
    lock(ops, path := other.create(f"{root}/db"))
    make_again(app, path, [OPS])
    applied(ops, edits.plan_delete(ops, path))
    undo(ops)
    with pytest.raises(UndoRefused, match="created again"):
        undo(ops)
    require_hidden(other, path)


@pytest.mark.parametrize("version_1", [False, True])
def test_a_node_that_undo_restored_is_still_the_same(ops, other, root, version_1):
    lock(ops, path := other.create(f"{root}/db", b"public"))
    for _ in range(2):
        applied(ops, edits.plan_delete(ops, path))
        if version_1:
            forget_czxids()
        undo(ops)
    undo(ops)
    assert other.get(path)[0] == b"public"


def test_a_lock_stays_on_a_value_written_under_it(ops, app, other, root):
    lock(ops, path := other.create(f"{root}/db"))
    app.set(path, b"secret")
    with pytest.raises(UndoRefused, match="new value since"):
        undo(ops)
    require_hidden(other, path)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("then", ["set", "delete", "setAcl"])
def test_and_stays_when_zkui_has_written_the_node_again(ops, app, other, root, then, together):
    lock(ops, path := other.create(f"{root}/db"))
    app.set(path, b"secret")
    if then == "setAcl":
        lock(ops, path)
    else:
        applied(
            ops, edits.plan_set(ops, path, b"x") if then == "set" else edits.plan_delete(ops, path)
        )
    if not together:
        undo(ops)
    with pytest.raises(UndoRefused, match=r"new value since|in between"):
        undo(ops, since=0)
    if not together or then != "delete":
        require_hidden(other, path)


def test_a_lock_comes_off_once_zkuis_own_later_value_is_undone(ops, other, root):
    lock(ops, path := other.create(f"{root}/db", b"public"))
    applied(ops, edits.plan_set(ops, path, b"secret"))
    undo(ops)
    undo(ops)
    assert other.get(path)[0] == b"public"


@pytest.mark.parametrize("then", ["nothing", "delete", "setAcl"])
def test_an_old_secret_stays_out_of_a_node_that_someone_opened(ops, app, other, root, then):
    applied(ops, edits.plan_set(ops, path := app.create(f"{root}/db", b"secret", [OPS]), b"x"))
    app.set_acls(path, OPEN_ACL_UNSAFE)
    if then == "delete":
        applied(ops, edits.plan_delete(ops, path))
    elif then == "setAcl":
        lock(ops, path)
    if then != "nothing":
        undo(ops)
    with pytest.raises(UndoRefused, match="/db has been given another ACL since"):
        undo(ops)
    assert other.get(path)[0] == b"x"


def test_or_that_zkui_opened_until_that_is_undone(ops, app, other, root):
    applied(ops, edits.plan_set(ops, path := app.create(f"{root}/db", b"secret", [OPS]), b"x"))
    (entry,) = History(ops.profile).entries()
    applied(ops, edits.plan_set_acl(ops, path, acl.OPEN, Job()))
    with pytest.raises(UndoRefused, match="another ACL since"):
        undo(ops, entry_id=entry.id)
    undo(ops)
    undo(ops)
    assert app.get(path)[0] == b"secret"
    require_hidden(other, path)


def test_an_old_value_comes_back_under_a_narrower_acl(ops, app, root):
    applied(ops, edits.plan_set(ops, path := app.create(f"{root}/db", b"old"), b"x"))
    (entry,) = History(ops.profile).entries()
    lock(ops, path)
    undo(ops, entry_id=entry.id)
    assert app.get(path)[0] == b"old"


@pytest.mark.parametrize("action", ["create", "set"])
def test_a_look_alike_is_left_alone(client, other, root, action):
    path = f"{root}/a"
    if action == "set":
        applied(client, edits.plan_set(client, other.create(path, b"old secret"), b"x"))
    else:
        applied(client, plan_create(client, path, b"x", acl.OPEN, Mode.PERSISTENT))
    other.delete(path)
    other.create(path, b"x")
    with pytest.raises(UndoRefused, match="created again"):
        undo(client)
    assert other.get(path)[0] == b"x"


@pytest.mark.zookeeper("This Keeper always has a node of ClickHouse.")
def test_an_ensemble_with_no_node_left_and_its_twin():
    def make_and_delete(server, **options):
        with witness(server) as kazoo:
            kazoo.create("/only", b"secret")
        with client_of(server.endpoint) as client:
            applied(client, edits.plan_delete_all(client, "/only", Job()), **options)

    def undone(server, **options):
        with client_of(server.endpoint) as client:
            undo(client, **options)
            value = client.get("/only")[0]
            applied(client, edits.plan_delete_all(client, "/only", Job()))
        return value == b"secret"

    with Server() as server:
        make_and_delete(server)
        # The same server process is known by its session ids.
        assert undone(server)
        server.restart()
        with pytest.raises(UnknownEnsemble, match="--same-ensemble"):
            undone(server)
        assert undone(server, same_ensemble=True)

        server.restart(wipe=True)
        with pytest.raises(UndoRefused, match="was not made on the ensemble"):
            undone(server, same_ensemble=True)
        for _ in range(10):
            make_and_delete(server, record=False)
        with pytest.raises(UnknownEnsemble):
            undone(server)
        with witness(server) as kazoo:
            assert not kazoo.exists("/only")


def test_any_member_recognises_a_session_of_another(ensemble):
    first, *others = (member.endpoint for member in ensemble.members.values())
    with client_of(first) as client:
        session = client.session_id
    with client_of(others[0]) as client:
        undos = ChangesByUndo(History(client.profile), 0, 0)

        def verdict():
            return recognise(client, [Fingerprint(session, ())], undos, last_zxid=0, root_pzxid=0)

        assert verdict() is EnsembleMatch.UNKNOWN
        client.profile = client.profile._replace(hosts=(*others, first))
        assert verdict() is EnsembleMatch.SAME


def test_a_lock_is_not_taken_off_on_a_twin_but_is_after_a_restart():
    def make_and_lock(server, **options):
        with client_of(server.endpoint, login="ops:pw") as client:
            plan = plan_create(client, "/db", b"secret", acl.OPEN, Mode.PERSISTENT)
            applied(client, plan, record=False)
            applied(client, edits.plan_set_acl(client, "/db", LOCKED, Job()), **options)

    with Server() as server:
        make_and_lock(server)
        with client_of(server.endpoint, login="ops:pw") as client:
            applied(client, edits.plan_delete(client, "/db"))
            undo(client)
        server.restart()
        with client_of(server.endpoint, login="ops:pw") as client:
            undo(client)
            assert client.get_acl("/db")[0] == acl.OPEN
            lock(client, "/db")
        server.restart(wipe=True)
        make_and_lock(server, record=False)
        with witness(server) as kazoo, client_of(server.endpoint, login="ops:pw") as client:
            for _ in range(30):
                kazoo.set("/", b"")
            with pytest.raises(UndoRefused, match="not made on the ensemble"):
                undo(client)
            require_hidden(kazoo, "/db")
