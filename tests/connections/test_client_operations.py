"""The operations that kazoo lacks, and servers that lack them too."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import client_of
from tests.support.servers import Server
from tests.support.waiting import eventually
from zkui.connections import errors, replies, requests
from zkui.connections.capabilities import Capability
from zkui.connections.requests import Mode, Opcode, Request
from zkui.znodes.acl import OPEN


@pytest.mark.since("3.5")
def test_a_container_goes_with_its_last_child(client, other, root):
    assert client.call(requests.create(f"{root}/box", b"", OPEN, Mode.CONTAINER)) == "box"
    assert not client.exists(f"{root}/box").is_ephemeral
    other.delete(other.create(f"{root}/box/child"))
    eventually(lambda: not other.exists(f"{root}/box"))


@pytest.mark.parametrize(("mode", "name"), [(Mode.TTL, "t"), (Mode.TTL_SEQUENTIAL, "t0000000000")])
@pytest.mark.since("3.5")
def test_a_ttl_node_expires(client, other, root, mode, name):
    assert client.call(requests.create(f"{root}/t", b"", OPEN, mode, ttl=50)) == name
    eventually(lambda: not other.get_children(root))


@pytest.mark.since("3.5")
def test_ttl_on_a_server_without_extended_types_names_the_setting():
    with Server({"extendedTypesEnabled": "false"}) as server, client_of(server.endpoint) as client:
        with pytest.raises(errors.Unimplemented, match="extendedTypesEnabled"):
            client.call(requests.create("/t", b"", OPEN, Mode.TTL, ttl=50))
        assert client.children("/") == ["zookeeper"]


@pytest.mark.since("3.6")
def test_multi_read_gives_a_result_or_an_error_for_each(client, other, root):
    other.set(root, b"top")
    parts = [requests.get(path) for path in (root, f"{root}/missing", root)]
    body = b"".join(requests.part_header(part.op) + part.body("") for part in parts)
    reply = client.call(Request(Opcode.MULTI_READ, None, body + requests.MULTI_END, bytes))
    found = client.get(root)
    assert replies.multi_read(reply, 3, replies.value_at) == [found, -101, found]


@pytest.mark.since("3.6")
def test_ephemerals_are_those_of_this_session(client, other, root):
    other.create(f"{root}/theirs", ephemeral=True)
    client.call(requests.create(f"{root}/mine", b"", OPEN, Mode.EPHEMERAL))
    assert client.call(requests.ephemerals(root)) == [f"{root}/mine"]


@pytest.mark.since("3.6")
def test_counts_descendants(client, other, root):
    other.ensure_path(f"{root}/a/b/c")
    assert client.call(requests.count_descendants(root)) == 3


@pytest.mark.since("3.7")
def test_who_am_i(client):
    client.add_auth("digest", "ops:pw")
    assert set(client.call(requests.who_am_i())) == {("ip", "127.0.0.1"), ("digest", "ops")}


def test_asking_3_4_what_it_supports_costs_no_one_a_write(server_34):
    done = threading.Event()

    def keep_writing():
        while not done.is_set():
            client.send([requests.set_data("/", b"", -1)] * 50)()

    with client_of(server_34.endpoint) as client, ThreadPoolExecutor() as pool:
        before = client.exists("/").version
        writers = [pool.submit(keep_writing) for _ in range(3)]
        try:
            eventually(lambda: client.exists("/").version > before)
            releases = Capability.WHO_AM_I, Capability.MULTI_READ, Capability.CONTAINERS
            assert not any(map(client.supports, releases))
        finally:
            done.set()
        assert [writer.exception() for writer in writers] == [None] * 3
