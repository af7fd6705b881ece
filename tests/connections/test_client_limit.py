"""Servers that take less than the profile expects."""

import pytest

from tests.support.clients import client_of
from tests.support.servers import Server
from tests.support.shells import run_lines
from tests.support.subtrees import applied, contents, transfer, undo
from tests.support.transfers import succeed
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError, Stage, TooLarge
from zkui.connections.session import Session, State
from zkui.connections.watches import WatchEvent
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes.acl import OPEN

LIMIT = 65_536


@pytest.fixture(scope="module")
def lowered():
    with Server(java_options=[f"-Djute.maxbuffer={LIMIT}"]) as server:
        yield server


def test_the_limit_is_learnt_to_the_byte_and_the_session_is_undisturbed(lowered):
    with client_of(lowered.endpoint) as client:
        events = []
        client.listeners.append(events.append)
        assert LIMIT // 4 <= client.limit.up_to(500_000) <= LIMIT
        assert client.session.limit.accepts(LIMIT)
        assert not client.session.limit.accepts(LIMIT + 1)
        assert events == []


def test_a_default_server_takes_all_that_the_profile_allows(client):
    assert client.limit.up_to(30_000) == 30_000
    assert client.limit.up_to(5_000_000) == 1_048_575


def test_small_work_and_a_known_size_ask_nothing(client, monkeypatch):
    assert client.limit.up_to(20_000) == 20_000
    monkeypatch.setattr(client.session.limit, "_probe", pytest.fail)
    assert client.limit.up_to(50_000) == 50_000
    with Client(client.profile) as fresh:
        monkeypatch.setattr(fresh.session.limit, "_probe", pytest.fail)
        assert fresh.limit.up_to(4_000) == 4_000


def test_a_script_and_the_bulk_commands_work_where_single_requests_do(lowered, tmp_path):
    creates = [f"create /script/{n:0250} {'x' * 1000}" for n in range(300)]
    result = run_lines(lowered.address, "create /script", *creates, "du /script")
    assert result.returncode == 0, result.stderr
    succeed("copy", f"{lowered.address}:/script", f"{lowered.address}:/copy", "--yes")
    succeed("export", f"{lowered.address}:/copy", "-o", tmp_path / "copy.yaml")
    assert run_lines(lowered.address, "deleteall /script").returncode == 0
    succeed("undo", lowered.address, "--yes")
    with witness(lowered) as kazoo:
        assert len(contents(kazoo, "/copy")) == 301
        assert contents(kazoo, "/copy") == contents(kazoo, "/script")


def test_a_write_that_is_too_large_is_refused_by_name(lowered):
    value = bytes(LIMIT)
    halves = [Change(Action.CREATE, f"/half-{n}", value[: LIMIT // 2], OPEN) for n in range(2)]
    with witness(lowered) as kazoo:
        kazoo.create("/kept", b"old")
        for plan in (
            Plan("set", [Change(Action.SET_DATA, "/kept", value)]),
            Plan("create", [Change(Action.CREATE, "/new", value, OPEN)]),
            Plan("txn", halves, atomic=True),
        ):
            with (
                client_of(lowered.endpoint, connect_timeout=60) as client,
                pytest.raises(TooLarge, match=r"jute\.maxbuffer"),
            ):
                applied(client, plan)
        assert kazoo.get("/kept")[0] == b"old"
        assert not kazoo.exists("/new")
        assert not kazoo.exists("/half-0")


def test_watches_on_long_paths_outlive_a_reconnect(lowered):
    with client_of(lowered.endpoint) as client, witness(lowered) as kazoo:
        watched = [f"/{n:0900}" for n in range(100)]
        for path in watched:
            client.exists(path, watch=True)
        client.session.reconnect()
        client.exists("/")
        kazoo.create(watched[-1])
        eventually(lambda: any(isinstance(event, WatchEvent) for event in client.events))


def test_the_session_itself_asks_where_it_may_open_no_other(lowered, monkeypatch):
    def refuse(*_):
        raise ConnectError(Stage.SESSION, "too many connections")

    with client_of(lowered.endpoint) as client:
        monkeypatch.setattr(Session, "open", refuse)
        assert LIMIT // 4 <= client.limit.up_to(500_000) <= LIMIT


@pytest.mark.since("3.6")
def test_large_requests_in_flight_together_stay_within_their_own_limit():
    options = ["-Dzookeeper.largeRequestThreshold=4096", "-Dzookeeper.largeRequestMaxBytes=65536"]
    nodes = {"/": b""} | {f"/{n:0200}": bytes(500) for n in range(1_000)}
    with Server(java_options=options) as server, client_of(server.endpoint) as client:
        assert len(client.send([requests.of_size(30_000)] * 20)()) == 20
        transfer(client, "/tree", nodes)
        assert len(client.children("/tree")) == 1_000
        undo(client)
        assert not client.exists("/tree")
        assert client.events == [State.CONNECTED]
