"""No write is wrong, repeated or lost."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.security import make_acl, make_digest_acl

from tests.support.clients import client_of, impatient
from tests.support.releases import has, since
from tests.support.waiting import eventually
from zkui.connections import errors, requests
from zkui.connections.capabilities import Capability
from zkui.connections.requests import Mode
from zkui.connections.session import State
from zkui.errors import InputError, ZkuiError
from zkui.znodes import acl
from zkui.znodes.acl import OPEN, AclEntry, AclError
from zkui.znodes.paths import PathError


def test_a_write_refused_while_disconnected_is_never_sent(relay, other, root):
    with client_of(relay.endpoint) as client:
        relay.cut(stay_down=True)
        eventually(lambda: client.state is State.RECONNECTING)
        with impatient(client, 1), pytest.raises(errors.ConnectionLost) as raised:
            client.call(requests.create(f"{root}/late", b"", OPEN))
        assert not isinstance(raised.value, errors.OutcomeUnknown)
        relay.resume()
        eventually(lambda: client.state is State.CONNECTED)
        assert client.children(root) == []


def test_a_write_whose_reply_is_lost_has_an_unknown_outcome_and_is_not_resent(relay, root):
    with client_of(relay.endpoint) as client:
        relay.cut_before_reply(b"payload")
        with pytest.raises(errors.OutcomeUnknown, match=f"{root}/job-"):
            client.call(requests.create(f"{root}/job-", b"payload", OPEN, Mode.SEQUENTIAL))
        assert client.children(root) == ["job-0000000000"]


def test_a_read_whose_reply_is_lost_is_asked_again(relay, root):
    with client_of(relay.endpoint) as client:
        relay.cut_before_reply(root.encode())
        assert client.get(root)[0] == b""
        assert relay.connections == (2 if has(Capability.RESUME_SESSION) else 3)


@pytest.mark.parametrize("path", ["", "{}/a/", "{}//a", "{}/./a", "{}/b/../a", "a", "{}/a\0"])
def test_paths_are_refused_not_rewritten(client, other, root, path):
    other.create(f"{root}/a")
    with pytest.raises(PathError):
        client.call(requests.delete(path.format(root), -1))
    assert other.exists(f"{root}/a")


@given(
    name=st.text(st.characters(exclude_characters="/"), min_size=1, max_size=4), data=st.binary()
)
def test_whatever_name_the_client_accepts_is_stored_exactly(client, other, root, name, data):
    try:
        create = requests.create(f"{root}/{name}", data, OPEN)
    except PathError:
        return
    assert client.call(create) == name
    assert other.get_children(root) == client.children(root) == [name]
    assert client.get(f"{root}/{name}")[0] == data
    client.call(requests.delete(f"{root}/{name}", 0))


def test_a_stale_version_changes_nothing(client, other, root):
    other.set(root, b"theirs")
    for request in requests.set_data(root, b"mine", 0), requests.delete(root, 0):
        with pytest.raises(errors.BadVersion):
            client.call(request)
    assert other.get(root)[0] == b"theirs"


def test_a_failed_multi_raises_names_the_culprit_and_changes_nothing(client, other, root):
    parts = [
        requests.create(f"{root}/a", b"", OPEN),
        requests.delete(f"{root}/missing", -1),
        requests.set_data(root, b"x", -1),
    ]
    with pytest.raises(errors.NoNode) as raised:
        client.call(requests.multi(parts))
    assert (raised.value.index, raised.value.path) == (1, f"{root}/missing")
    assert other.get_children(root) == []


@pytest.mark.since("3.5")
def test_a_multi_takes_containers_and_ttls(client, root):
    parts = [
        requests.create(f"{root}/box", b"", OPEN, Mode.CONTAINER),
        requests.create(f"{root}/brief", b"", OPEN, Mode.TTL, ttl=600_000),
        requests.check(root, 0),
    ]
    assert list(client.call(requests.multi(parts))) == ["box", "brief", None]


@pytest.mark.needs(Capability.NULL_DATA)
def test_a_multi_takes_null_data_and_a_trailing_slash(client, other, root):
    parts = [
        requests.create(f"{root}/", None, OPEN, Mode.SEQUENTIAL),
        requests.check(root, 0),
        requests.set_data(root, None, 0),
    ]
    *results, stat = client.call(requests.multi(parts))
    assert results == ["0000000000", None]
    assert stat.version == 1
    assert other.get(root)[0] is other.get(f"{root}/0000000000")[0] is None


@pytest.mark.parametrize("data", [None, b""])
@pytest.mark.needs(Capability.NULL_DATA)
def test_null_and_empty_differ(client, other, root, data):
    client.call(requests.create(f"{root}/a", data, OPEN))
    assert other.get(f"{root}/a")[0] == client.get(f"{root}/a")[0] == data


def test_an_empty_acl_is_refused_rather_than_open(client, other, root):
    with pytest.raises(AclError):
        client.call(requests.create(f"{root}/a", b"", ()))
    assert not other.exists(f"{root}/a")


@pytest.mark.zookeeper("Keeper does not mask digests.")
def test_acls_that_lock_the_owner_out_are_refused(client, other, root):
    other.set_acls(
        root, [make_digest_acl("ops", "pw", all=True), make_acl("world", "anyone", read=True)]
    )
    masked, _ = client.get_acl(root)
    with pytest.raises(AclError, match="masked"):
        client.call(requests.set_acl(root, masked, 0))
    with pytest.raises(AclError, match="not a password") as raised:
        client.call(requests.set_acl(root, (AclEntry("digest", "ops:hunter2", acl.ALL),), 0))
    assert "hunter2" not in str(raised.value)


def test_set_acl_checks_the_acl_version_not_the_data_version(client, other, root):
    other.set(root, b"version 1")
    with pytest.raises(errors.BadVersion):
        client.call(requests.set_acl(root, OPEN, 1))
    assert client.call(requests.set_acl(root, OPEN, 0)).aversion == 1


@pytest.mark.parametrize("entry", ["sasl:bob:r", "x509:CN=bob:r", "auth::r"])
def test_an_acl_that_the_server_cannot_use_is_explained(client, root, entry):
    with pytest.raises(errors.InvalidAcl, match=entry.partition(":")[0]):
        client.call(requests.set_acl(root, acl.parse(entry), 0))


def test_a_parents_acl_blocks_creating_children(client, root):
    client.call(requests.set_acl(root, acl.parse("world:anyone:r"), 0))
    with pytest.raises(errors.NoAuth, match=f"{root}/a"):
        client.call(requests.create(f"{root}/a", b"", OPEN))


def test_the_stat_tells_the_next_sequence_number(client, root):
    burn = [requests.create(f"{root}/x", b"", OPEN), requests.delete(f"{root}/x", 0)]
    client.call(requests.multi([*burn * 3, requests.create(f"{root}/kept", b"", OPEN)]))
    assert client.exists(root).next_sequence == 4
    assert client.call(requests.create(f"{root}/n", b"", OPEN, Mode.SEQUENTIAL)) == "n0000000004"


def test_the_largest_request_passes_and_one_byte_more_is_not_sent(relay, other, root):
    with client_of(relay.endpoint) as client:
        largest = client.profile.max_request - len(requests.set_data(root, b"", -1).body("")) - 8
        client.call(requests.set_data(root, bytes(largest), -1))
        with pytest.raises(errors.TooLarge, match="max_request"):
            client.call(requests.set_data(root, bytes(largest + 1), -1))
        assert client.get(root)[0] == bytes(largest)
        assert relay.connections == 1


@pytest.mark.parametrize(
    "attempt",
    [
        lambda client, root: client.get(f"{root}/\udc80"),
        lambda client, root: client.call(requests.delete(root, 2**31)),
        lambda client, root: client.call(requests.ephemerals("/\udc80")),
        lambda client, root: client.call(requests.set_acl(root, acl.parse("ip:\udc80:r"), 0)),
        lambda client, root: client.call(requests.create(f"{root}/a", b"", OPEN, Mode.TTL, 2**63)),
        lambda client, root: client.add_auth("digest", "ops:\udc80"),
    ],
)
def test_a_request_that_cannot_be_encoded_is_refused_and_harms_nothing(client, root, attempt):
    with pytest.raises((InputError, errors.Refused)):
        attempt(client, root)
    assert client.exists(root)


def test_read_only_refuses_every_kind_of_write(server, other, root):
    writes = [
        *(requests.create(f"{root}/a", b"", OPEN, mode, ttl=1000) for mode in Mode),
        requests.set_data(root, b"x", -1),
        requests.set_acl(root, OPEN, -1),
        requests.delete(root, -1),
        requests.multi([requests.check(root, 0), requests.delete(root, -1)]),
        requests.reconfig("", "3", "", -1),
    ]
    before = other.exists(root)
    with client_of(server.endpoint, read_only=True) as client:
        for write in writes:
            with pytest.raises(errors.ReadOnly):
                client.send([requests.get(root), write])
        client.call(requests.sync(root))
        assert client.exists(root) == before


def test_a_closed_client_refuses_calls_and_its_ephemerals_go_at_once(client, other, root):
    client.call(requests.create(f"{root}/mine", b"", OPEN, Mode.EPHEMERAL))
    assert client.exists(f"{root}/mine").ephemeral_owner == client.session_id
    if since("3.6"):
        client.watch(root, recursive=True)
    client.close()
    eventually(lambda: not other.exists(f"{root}/mine"), timeout=20)
    with pytest.raises(ZkuiError, match="closed"):
        client.get(root)
