"""Servers that take less than the profile expects."""

import pytest

from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.demo.server import Server

LIMIT = 65_536


@pytest.fixture(scope="module")
def lowered():
    with Server(java_options=[f"-Djute.maxbuffer={LIMIT}"]) as server:
        yield server


def client_of(server):
    return Client(Profile("test", (server.endpoint,)))


def test_the_limit_is_learnt_to_the_byte_and_the_session_is_undisturbed(lowered):
    with client_of(lowered) as client:
        events = []
        client.listeners.append(events.append)
        assert LIMIT // 4 <= client.request_limit(500_000) <= LIMIT
        assert client.session.limit.accepts(LIMIT)
        assert not client.session.limit.accepts(LIMIT + 1)
        assert events == []


def test_a_default_server_takes_all_that_the_profile_allows(client):
    assert client.request_limit(30_000) == 30_000
    assert client.request_limit(5_000_000) == 1_048_575


def test_small_work_and_a_known_size_ask_nothing(client, monkeypatch):
    assert client.request_limit(20_000) == 20_000
    monkeypatch.setattr(client.session.limit, "_probe", pytest.fail)
    assert client.request_limit(50_000) == 50_000
    with Client(client.profile) as fresh:
        monkeypatch.setattr(fresh.session.limit, "_probe", pytest.fail)
        assert fresh.request_limit(4_000) == 4_000
