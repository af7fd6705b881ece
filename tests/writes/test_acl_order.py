"""Nobody can read, after any request of a plan, what they could read neither before nor after."""

import contextlib
import random
import uuid

import pytest
from kazoo.exceptions import NoAuthError, NoNodeError
from kazoo.security import ACL, Id

from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.releases import ON_KEEPER, since
from tests.support.subtrees import transfer, undo
from tests.support.witness import witness
from zkui.connections.errors import OutcomeUnknown, Refused
from zkui.connections.requests import WRITES
from zkui.writes.outcome import Incomplete
from zkui.writes.undo.planning import UndoRefused
from zkui.znodes import acl

OPS, ANN, BOB = (f"digest:{acl.digest_id(user, 'pw')}" for user in ("ops", "ann", "bob"))


class Readers:
    """Plain kazoo sessions. As a relay's tap, they read before each write reaches the server."""

    def __init__(self, sessions):
        self.sessions, self.paths, self.seen = sessions, [], set()
        self.countdown, self.arrives = 0, False

    def __call__(self, request):
        if request.op not in WRITES:
            return None
        self.seen |= self.view()
        self.countdown -= 1
        if self.countdown == 0:
            return request.link.cut if self.arrives else request.link.cut()
        return None

    def view(self):
        seen = set()
        for who, kazoo in self.sessions.items():
            asked = [(p, kazoo.get_async(p), kazoo.get_children_async(p)) for p in self.paths]
            for path, value, names in asked:
                with contextlib.suppress(NoAuthError, NoNodeError):
                    seen.add((who, path, value.get(timeout=60)[0]))
                    seen.update((who, path, name) for name in names.get(timeout=60))
        return seen

    def watch(self, work, cut_at=0, arrives=False):
        """Gives whether the work was stopped."""
        self.countdown, self.arrives = cut_at, arrives
        try:
            work()
        except (Incomplete, OutcomeUnknown):
            assert cut_at
            return True
        finally:
            self.countdown = 0
            self.seen |= self.view()
        return False


@pytest.fixture(scope="module")
def sessions(server):
    with contextlib.ExitStack() as stack:
        yield {
            user: stack.enter_context(
                witness(server, auth_data=user and [("digest", f"{user}:pw")])
            )
            for user in (None, "ann", "bob", "ops")
        }


@pytest.fixture
def readers(sessions):
    return Readers({user: kazoo for user, kazoo in sessions.items() if user != "ops"})


@pytest.fixture
def tapped(server, readers):
    with Relay(server.endpoint, tap=readers) as relay:
        yield relay.endpoint


def plant(kazoo, top, nodes):
    for path, node in nodes.items():
        kazoo.create((top + path).rstrip("/"), node["data"])
    for path, node in reversed(nodes.items()):
        entries = [ACL(entry.permissions, Id(entry.scheme, entry.id)) for entry in node["acl"]]
        kazoo.set_acls((top + path).rstrip("/"), entries)


def state(kazoo, top):
    names = ["", *(f"/{name}" for name in kazoo.get_children(top))]
    return {n or "/": (kazoo.get(top + n)[0], kazoo.get_acls(top + n)[0]) for n in names}


def some_acl(chance):
    """The writer may always read and administer, and so can undo."""
    # 3.4 takes no network.
    network = "ip:127.0.0.0/8" if since("3.5") else "ip:127.0.0.2"
    others = ["world:anyone", network, "ip:127.0.0.1", ANN, ANN, BOB, BOB]
    if ON_KEEPER:
        others = [who for who in others if not who.startswith("ip:")]
    chosen = dict.fromkeys(chance.sample(others, chance.randrange(3)))
    entries = [f"{who}:{chance.choice(['r', 'r', 'rw', 'cdrw', 'w'])}" for who in chosen]
    entries.append(f"{OPS}:{chance.choice(['cdrwa', 'cdrwa', 'ra', 'rwa'])}")
    chance.shuffle(entries)
    return acl.parse(",".join(entries))


def some_trees(chance):
    old = {p: {"data": b"old", "acl": some_acl(chance)} for p in ("/", "/gone", "/kept")}
    new = {p: {"data": b"new", "acl": some_acl(chance)} for p in ("/", "/kept", "/made")}
    for path in "/", "/kept":
        if chance.random() < 0.2:
            new[path]["data"] = b"old"
        while acl.same(old[path]["acl"], new[path]["acl"]):
            new[path]["acl"] = some_acl(chance)
    return old, new


def undo_if_any(client):
    try:
        undo(client, delete_unconfirmed=True)
    except UndoRefused as refusal:
        assert "nothing to undo" in str(refusal)


@pytest.mark.parametrize("seed", range(12))
def test_an_import_and_its_undo_stopped_anywhere(sessions, readers, tapped, root, seed):
    chance, owner = random.Random(seed), sessions["ops"]
    (old, new), top = some_trees(chance), f"{root}/top"
    plant(owner, f"{root}/wanted", new)
    readers.paths = [f"{root}/wanted{path}".rstrip("/") for path in new]
    allowed = {(who, path.replace("wanted", "top"), what) for who, path, what in readers.view()}
    plant(owner, top, old)
    readers.paths = [(top + path).rstrip("/") for path in old | new]
    allowed |= readers.view()
    before = state(owner, top)

    with client_of(tapped, login="ops:pw") as client:

        def forward():
            transfer(client, top, new, prune=True)

        for nth in range(1, 20):
            stopped = readers.watch(forward, nth, arrives=chance.random() < 0.5)
            readers.watch(lambda: undo_if_any(client))
            assert state(owner, top) == before
            if not stopped:
                break
        for nth in range(1, 20):
            readers.watch(forward)
            assert state(owner, top) == state(owner, f"{root}/wanted")
            if stopped := readers.watch(lambda: undo(client), nth, arrives=chance.random() < 0.5):
                readers.watch(lambda: undo(client))
            assert state(owner, top) == before
            if not stopped:
                break
    assert not stopped
    assert readers.seen == allowed


@pytest.mark.since("3.7")
def test_a_session_with_no_login_shows_nothing_to_its_address(sessions, readers, tapped, root):
    private = acl.parse(f"{OPS}:cdrwa")
    readers.paths = [root, f"{root}/a", f"{root}/a/b"]
    before = readers.view()
    nodes = {path: {"data": b"secret", "acl": private} for path in ("/", "/a", "/a/b")}
    with client_of(tapped) as client:
        readers.watch(lambda: transfer(client, root, nodes))
    assert readers.seen == before
    for path in readers.paths:
        assert sessions["ops"].get(path)[0] == b"secret"
        assert [entry.id.scheme for entry in sessions["ops"].get_acls(path)[0]] == ["digest"]


def test_a_session_that_cannot_be_named_is_refused(server_34):
    top = f"/{uuid.uuid4()}"
    with client_of(server_34.endpoint) as client, witness(server_34) as kazoo:
        kazoo.create(top, b"public")
        with pytest.raises(Refused, match=r"readers both change.*Log in"):
            transfer(client, top, {"/": {"data": b"secret", "acl": acl.parse(f"{OPS}:cdrwa")}})
        data, stat = kazoo.get(top)
        assert (data, stat.aversion) == (b"public", 0)


def test_a_secret_is_not_written_where_the_lock_is_refused(sessions, server, root):
    plant(
        sessions["ops"],
        top := f"{root}/top",
        {"/": {"data": b"public", "acl": acl.parse("world:anyone:rw")}},
    )
    with (
        client_of(server.endpoint, login="ops:pw") as client,
        pytest.raises(Exception, match="Permission denied"),
    ):
        transfer(client, top, {"/": {"data": b"secret", "acl": acl.parse(f"{OPS}:r")}})
    assert sessions[None].get(top)[0] == b"public"


@pytest.mark.parametrize("nth", [1, 2])
def test_two_logins_leave_no_entry_behind(other, readers, tapped, root, nth):
    frozen, top = acl.parse("world:anyone:ra"), f"{root}/top"
    with client_of(tapped, login="ops:pw") as client:
        client.add_auth("digest", "ann:pw")
        transfer(client, top, {"/": {"data": b"", "acl": frozen}, "/a": b"", "/b": b""})
        other.set(f"{top}/a", b"theirs")
        assert readers.watch(lambda: undo(client, skip_changed=True), nth, arrives=True)
        assert len(other.get_acls(top)[0]) == 3
        undo(client, skip_changed=True)
        assert (other.get_children(top), client.get_acl(top)[0]) == (["a"], frozen)
