"""What each server says it can do, and that asking never disturbs the session."""

import pytest

from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.releases import KEEPER_HAS, has
from tests.support.witness import witness
from zkui.connections import errors, keeper, requests
from zkui.connections.capabilities import Capability
from zkui.connections.requests import Mode, Opcode, WatchKind
from zkui.connections.session import State
from zkui.znodes.acl import OPEN

EVERY_ZOOKEEPER = {
    Capability.QUOTAS,
    Capability.NULL_DATA,
    Capability.IP_ACLS,
    Capability.RESUME_SESSION,
}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("server", set(filter(has, Capability))),
        ("server_34", EVERY_ZOOKEEPER),
        ("server_39", set(Capability)),
        ("keeper", KEEPER_HAS),
    ],
)
@pytest.mark.parametrize("chroot", ["/", "/asking"])
def test_asking_keeps_the_connection_and_is_done_once(request, kind, expected, chroot):
    server = request.getfixturevalue(kind)
    with witness(server) as kazoo:
        kazoo.ensure_path(chroot)
        with Relay(server.endpoint) as relay, client_of(relay.endpoint, chroot=chroot) as client:
            assert set(filter(client.supports, Capability)) == expected
            connections = relay.connections
            assert set(filter(client.supports, Capability)) == expected
            assert set(filter(client.lacks, Capability)) == set(Capability) - expected
            assert relay.connections == connections
            assert client.events == [State.CONNECTED]
        if chroot != "/":
            kazoo.delete(chroot)


def test_3_4_refuses_newer_operations_by_name(server_34):
    with client_of(server_34.endpoint) as client:
        client.call(requests.create("/mine", b"", OPEN, Mode.EPHEMERAL))
        client.get("/mine", watch=True)
        for version, attempt in [
            ("3.5", lambda: client.call(requests.create("/box", b"", OPEN, Mode.CONTAINER))),
            ("3.5", lambda: client.unwatch("/mine", WatchKind.DATA)),
            ("3.6", lambda: client.watch("/mine", recursive=True)),
            ("3.6", lambda: client.call(requests.count_descendants("/"))),
            ("3.7", lambda: client.call(requests.who_am_i())),
        ]:
            with pytest.raises(errors.Unsupported, match=f"needs ZooKeeper {version}"):
                attempt()
        assert client.exists("/mine")
        assert client.is_watching("/mine")


def test_zookeeper_is_told_from_keeper_with_no_request(server_39):
    seen = []
    with Relay(server_39.endpoint, tap=seen.append) as relay, client_of(relay.endpoint) as client:
        assert (client.is_keeper, client.system_node) == (False, "/zookeeper")
        assert client.supports(Capability.QUOTAS)
        client.get("/")
        assert [request.op for request in seen] == [Opcode.GET_DATA]


def test_a_zookeeper_that_holds_a_copy_of_keepers_nodes_is_not_keeper(server_39, monkeypatch):
    monkeypatch.setattr(keeper, "may_be_keeper", lambda *_: True)
    with witness(server_39) as kazoo:
        kazoo.create("/keeper/api_version", b"2", makepath=True)
        kazoo.create("/keeper/feature_flags", b"\xff\x73\x80")
        try:
            with client_of(server_39.endpoint) as client:
                assert not client.is_keeper
        finally:
            kazoo.delete("/keeper", recursive=True)
