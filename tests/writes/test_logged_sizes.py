"""A server accepts a request whatever it will log, and then cannot read a long record back."""

import random

import pytest

from tests.support.clients import client_of
from tests.support.releases import classpath_of, since
from tests.support.sasl import digest_module, sasl_server
from tests.support.servers import Ensemble, Server
from tests.support.shells import run_lines
from tests.support.subtrees import applied, transfer, undo
from tests.support.transaction_log import logged_sizes
from tests.support.witness import witness
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError, TooLarge
from zkui.connections.profile import Credentials, Login, Profile, Secret, Tls
from zkui.connections.requests import Mode
from zkui.writes import counters, sizes
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.request_batches import request_for
from zkui.znodes import acl as acls

LIMIT = 65_536
LOWERED = [f"-Djute.maxbuffer={LIMIT}", "-Dzookeeper.jute.maxbuffer.extrasize=1024"]
AUTH = acls.parse("auth::cdrwa")
LOGIN = "u" * 30 + ":pw"


def keys(count, acl):
    return {"/": b""} | {f"/{n}": {"data": b"1", "acl": acl} for n in range(count)}


def children_of(server, path):
    with witness(server) as kazoo:
        return kazoo.exists(path).numChildren


def random_change(rng, number, existing):
    acl = rng.choice([acls.OPEN, AUTH, acls.parse("auth::cd,auth::rwa,ip:10.0.0.0/8:r")])
    data = rng.choice([None, b"", rng.randbytes(rng.randrange(300))])
    action = rng.choice([*Action, Action.CREATE, Action.CREATE])
    if action is Action.CREATE:
        mode = rng.choice([mode for mode in Mode if since("3.5") or mode < Mode.CONTAINER])
        name = f"/{number}" + rng.choice("xé語") * rng.randrange(30)
        return Change(action, name, data, acl, mode=mode, number=10**9 if mode >= Mode.TTL else 0)
    if action is Action.DELETE:
        # A missing node fails the whole of a multi, which is logged all the same.
        return Change(action, existing.pop() if rng.random() < 0.7 else "/missing")
    if action is Action.ADVANCE:
        return Change(action, existing[0], number=rng.randint(1, 5))
    if action is Action.SET_ACL:
        return Change(action, existing[0], acl=acl)
    return Change(action, existing[0], data if action is Action.SET_DATA else None)


def test_estimates_are_never_below_what_the_server_logs():
    rng, estimates = random.Random(1), {}
    with sasl_server(digest_module({"bob": "pw"})) as server:
        with witness(server) as kazoo:
            existing = [f"/old-{n}" for n in range(150)]
            for path in "", *existing:
                kazoo.create(f"/çhroot{path}")
        profile = Profile("test", (server.endpoint,), "/çhroot", sasl=Login("bob"))
        with Client(profile, Credentials(sasl_password=Secret("pw"))) as client:
            for turn in range(150):
                if turn % 50 == 49:
                    client.add_auth("digest", f"{'ü' * turn}:pw")
                changes = [random_change(rng, f"{turn}-{n}", existing) for n in range(turn % 7 + 1)]
                if changes[0].action in (Action.SET_ACL, Action.CREATE) and turn % 2:
                    changes = changes[:1]
                    request, size = request_for(changes[0]), sizes.single_size(client, changes[0])
                else:
                    changes = [c for c in changes if c.action is not Action.SET_ACL]
                    changes.append(Change(Action.CHECK, "/"))
                    request = requests.multi([part for c in changes for part in parts_of(c)])
                    size = sizes.multi_size(client, changes)
                assert size.request >= len(request.body("/çhroot")) + requests.HEADER_SIZE
                (answer,) = client.send([request])()
                # Each digest id may be 60 bytes longer with another hash, twice in one ACL.
                slack = 20 + len(changes) * (15 + 120 * len(client.users))
                failed = isinstance(answer, ServerError)
                estimates[client.seen_zxid] = size.logged, None if failed else slack
        logged = logged_sizes(server)
    assert len(estimates) == 150
    assert {slack is None for _, slack in estimates.values()} == {True, False}
    for zxid, (estimate, slack) in estimates.items():
        assert 0 <= estimate - logged[zxid] <= (slack or estimate)


def parts_of(change):
    if change.action is Action.ADVANCE:
        return [part for _, parts in counters.split_steps(change, 100) for part in parts]
    return [request_for(change)]


def test_a_certificate_counts_among_the_ids(mutual_tls_server, certificates):
    tls = Tls(certificates.ca, certificates.client_cert, certificates.client_key)
    create = Change(Action.CREATE, "/sized", b"", AUTH, mode=Mode.EPHEMERAL_SEQUENTIAL)
    with client_of(mutual_tls_server.secure_endpoint, tls=tls) as client:
        zxid, _ = client.call(requests.with_zxid(request_for(create)))
        assert sizes.single_size(client, create).logged >= logged_sizes(mutual_tls_server)[zxid]


def test_a_34_server_starts_again_after_small_keys_and_sequential_names():
    sequential = [
        Change(Action.CREATE, "/keys/", b"", acls.OPEN, mode=Mode.SEQUENTIAL) for _ in range(17_000)
    ]
    with Server(classpath=classpath_of("3.4")) as server:
        with client_of(server.endpoint, login="u:pw") as client:
            transfer(client, "/keys", keys(15_000, AUTH))
            with pytest.raises(TooLarge, match=r"would log .* jute\.maxbuffer"):
                applied(client, Plan("txn", sequential, atomic=True))
        server.restart()
        assert children_of(server, "/keys") == 15_000


def test_nothing_is_logged_that_a_lowered_limit_cannot_read_back():
    many_auth = tuple(acls.AclEntry("auth", "", permissions) for permissions in range(1, 32))
    with Server(java_options=LOWERED) as server:
        with client_of(server.endpoint, login=LOGIN) as client:
            transfer(client, "/keys", keys(1_000, AUTH))
            transfer(client, "/keys", {"/": b""}, prune=True)
            assert not client.children("/keys")
            undo(client)
            applied(client, Plan("advance", counters.advance("/keys", 5_000, 0)))
            client.add_auth("digest", "v" * 3_000 + ":pw")
            # This is too large for its create's record, but the value can follow in a set.
            transfer(client, "/large", {"/": {"data": bytes(65_000), "acl": AUTH}})
            for action, path in (Action.CREATE, "/wide"), (Action.SET_ACL, "/keys"):
                with pytest.raises(TooLarge, match=rf"Cannot write {path}\. .* jute\.maxbuffer"):
                    applied(client, Plan("write", [Change(action, path, acl=many_auth)]))
        creates = ["create -s /keys/ '' auth::cdrwa"] * 100
        result = run_lines(server.address, f"addauth digest {'w' * 1_000}:pw", *creates)
        assert result.returncode == 0, result.stderr
        server.restart()
        assert children_of(server, "/keys") == 1_100
        with witness(server, auth_data=[("digest", LOGIN)]) as kazoo:
            assert kazoo.get("/large")[0] == bytes(65_000)


@pytest.mark.since("3.6")
def test_a_session_gathers_no_more_ephemerals_than_its_close_can_list():
    def create(number):
        client.call(requests.create(f"/{number:01000}", b"", acls.OPEN, Mode.EPHEMERAL))

    with Server(java_options=LOWERED) as server:
        with client_of(server.endpoint) as client:
            for number in range(66):
                create(number)
            with pytest.raises(TooLarge, match="would own 67 ephemeral nodes"):
                create(66)
            client.call(requests.delete(f"/{0:01000}", requests.ANY_VERSION))
            create(66)
        server.restart()
        with witness(server) as kazoo:
            kazoo.create("/alive")


def test_followers_take_every_proposal_and_start_again():
    with Ensemble(observers=0, java_options=LOWERED) as ensemble:
        leader = ensemble.leader()
        follower = next(server for n, server in ensemble.members.items() if n != leader)
        with client_of(follower.endpoint, login=LOGIN, connect_timeout=30, timeout=60) as client:
            transfer(client, "/keys", keys(1_000, AUTH))
        for server in ensemble.members.values():
            server.stop()
        ensemble.start(*ensemble.members)
        assert [children_of(server, "/keys") for server in ensemble.members.values()] == [1_000] * 3
