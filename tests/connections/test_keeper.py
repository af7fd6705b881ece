"""ClickHouse Keeper, in every run of the suite. ZOOKEEPER=keeper runs all the rest on it too."""

import json

import pytest
import yaml

from tests.support.clients import client_of
from tests.support.keeper import Keeper
from tests.support.relay import Relay
from tests.support.shells import run_lines
from tests.support.transfers import succeed
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections import errors, requests
from zkui.connections import keeper as recognition
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.digest_algorithm import find_algorithm
from zkui.connections.keeper import KeeperFeatures
from zkui.connections.profile import Credentials, Login, Profile, Secret
from zkui.connections.requests import Mode, Opcode
from zkui.connections.session import State
from zkui.connections.watches import EventKind, WatchEvent
from zkui.znodes import acl

LACKS = "is not supported on ClickHouse Keeper"
REFUSALS = {
    "create -c box": "feature flag `create_container`",
    "create -t 60000 brief": "feature flag `create_ttl`",
    "txn\ncreate plain\ncreate -t 60000 brief\ncommit": "feature flag `create_ttl`",
    "whoami": f"whoami {LACKS}",
    "getEphemerals": f"Listing ephemerals {LACKS}",
    "getAllChildrenNumber .": f"Counting descendants {LACKS}",
    "setquota -n 5 .": f"A quota {LACKS}",
    "reconfig -remove 2": f"Reconfiguration {LACKS}",
    "addauth ip 127.0.0.1": "takes only `digest` logins",
    "addauth digest user:two:parts": "no colon in the password",
}


@pytest.fixture
def other(keeper):
    with witness(keeper) as kazoo:
        yield kazoo


@pytest.fixture
def client(keeper):
    with client_of(keeper.endpoint) as client:
        yield client


def pretend_flags(monkeypatch, bitmap):
    """Stands in for an older Keeper: the wheel's flags cannot be changed."""
    monkeypatch.setattr(recognition, "features_from", lambda _: KeeperFeatures(bitmap))


def watch_events(client):
    return sorted(event for event in client.events if isinstance(event, WatchEvent))


def test_an_open_node_has_the_open_acl(client, other, root):
    assert other.get_acls_async(root).get()[0] == []
    assert client.get_acl(root)[0] == acl.OPEN
    assert [entries for entries, _ in client.acls([root])] == [acl.OPEN]


def test_a_node_named_zookeeper_does_not_disguise_it(keeper, other):
    other.create("/zookeeper")
    try:
        with client_of(keeper.endpoint, chroot="/zookeeper") as client:
            assert (client.is_keeper, client.system_node) == (True, "/keeper")
    finally:
        other.delete("/zookeeper")


def test_the_flags_are_asked_for_once_and_without_being_waited_for(keeper):
    seen = []
    with Relay(keeper.endpoint, tap=seen.append) as relay, client_of(relay.endpoint) as client:
        client.get("/")
        asked = len(seen)
        assert client.supports(Capability.MULTI_READ)
        assert not client.supports(Capability.WHO_AM_I)
        assert (len(seen), relay.connections) == (asked, 1)


@pytest.mark.parametrize(("lines", "words"), REFUSALS.items())
def test_what_it_lacks_is_refused_by_name_and_the_session_lives(keeper, root, lines, words):
    after = "create -e later", "stat --json mine", "stat --json later", "ls"
    result = run_lines(keeper.address, f"cd {root}", "create -e mine", lines, *after)
    assert result.stderr.count(words) == 1, result.stderr
    *_, mine, later, names = result.stdout.splitlines()
    assert json.loads(mine)["stat"]["ephemeralOwner"] == json.loads(later)["stat"]["ephemeralOwner"]
    assert names == "[later, mine]"


@pytest.mark.parametrize("entry", ["ip:127.0.0.1:r", "sasl:ops:r", "x509:CN=ops:r"])
def test_other_acl_schemes_are_refused_by_name(client, root, entry):
    with pytest.raises(errors.InvalidAcl, match="Keeper takes only `world`, `auth` and `digest`"):
        client.call(requests.create(f"{root}/a", b"", acl.parse(entry)))


def test_an_export_of_the_root_leaves_out_its_own_nodes():
    with Keeper() as keeper, witness(keeper) as kazoo:
        kazoo.create("/app", b"value")
        nodes = yaml.safe_load(succeed("export", keeper.address).stdout)["nodes"]
        assert kazoo.exists("/keeper/api_version")
    assert nodes["/app"] == "value"
    assert not [path for path in nodes if path.startswith("/keeper")]


def test_sasl_is_refused_by_name(keeper):
    profile = Profile("test", (keeper.endpoint,), sasl=Login("ops"), connect_timeout=30)
    with pytest.raises(errors.ConnectError, match="ClickHouse Keeper has no SASL"):
        Client(profile, Credentials(sasl_password=Secret("pw"))).connect()


def test_its_digests_are_those_of_the_algorithm_found(keeper, root):
    with client_of(keeper.endpoint, login="ops:pw") as client:
        client.call(requests.create(f"{root}/a", b"", acl.CREATOR))
        ((entry,), _) = client.get_acl(f"{root}/a")
        assert entry.id == acl.digest_id("ops", "pw", find_algorithm(client))
        client.call(requests.delete(f"{root}/a", 0))


def test_a_batched_read_gives_each_node_its_own_error(client, other, root):
    wanted = [other.create(f"{root}/{number}", b"value") for number in range(40)]
    client.call(requests.set_acl(wanted[3], acl.parse("world:anyone:a"), 0))
    other.delete(wanted[5])
    for found in list(client.values(wanted)), list(client.child_names(wanted)):
        failed = {i: type(x) for i, x in enumerate(found) if isinstance(x, errors.ServerError)}
        assert failed == {3: errors.NoAuth, 5: errors.NoNode}
    other.delete(wanted[3])


def test_finding_its_request_limit_keeps_the_ephemerals():
    with Keeper({"max_request_size": 20_000}) as keeper, client_of(keeper.endpoint) as client:
        client.call(requests.create("/mine", b"", acl.OPEN, Mode.EPHEMERAL))
        assert 4096 < client.limit.up_to(500_000) <= 20_000
        assert client.exists("/mine").ephemeral_owner == client.session_id
        assert client.events == [State.CONNECTED]


@pytest.mark.parametrize("has_set_watches", [True, False])
def test_watches_return_in_the_new_session_and_report_what_was_missed(
    keeper, other, root, monkeypatch, has_set_watches
):
    if not has_set_watches:
        pretend_flags(monkeypatch, b"\xf0")
    for name in "changed", "deleted", "parent", "quiet":
        other.create(f"{root}/{name}")
    seen = []
    with (
        Relay(keeper.endpoint, tap=seen.append) as relay,
        client_of(relay.endpoint, chroot=root) as client,
    ):
        for name in "changed", "deleted", "created", "quiet":
            client.exists(f"/{name}", watch=True)
        client.children("/parent", watch=True)
        session = client.session_id
        relay.cut(stay_down=True)
        other.set(f"{root}/changed", b"new")
        other.delete(f"{root}/deleted")
        other.create(f"{root}/created")
        other.create(f"{root}/parent/child")
        relay.resume()
        eventually(lambda: len(watch_events(client)) >= 4)
        client.sync()
        assert watch_events(client) == [
            WatchEvent(EventKind.CREATED, "/created"),
            WatchEvent(EventKind.DELETED, "/deleted"),
            WatchEvent(EventKind.CHANGED, "/changed"),
            WatchEvent(EventKind.CHILDREN, "/parent"),
        ]
        other.set(f"{root}/quiet", b"new")
        eventually(lambda: WatchEvent(EventKind.CHANGED, "/quiet") in client.events)
        assert client.session_id != session
        assert any(request.op == Opcode.SET_WATCHES for request in seen) == has_set_watches


@pytest.mark.parametrize(
    ("bitmap", "words"),
    [(b"", "feature flag `persistent_watches`"), (b"\xff\x70", "needs a newer ClickHouse Keeper")],
)
def test_an_older_keeper_is_refused_a_recursive_watch(keeper, monkeypatch, bitmap, words):
    pretend_flags(monkeypatch, bitmap)
    with client_of(keeper.endpoint) as client, pytest.raises(errors.Unsupported, match=words):
        client.watch("/", recursive=True)


def test_a_client_reads_again_after_a_restart():
    with Keeper() as keeper:
        with witness(keeper) as kazoo:
            kazoo.create("/kept", b"value")
        with client_of(keeper.endpoint, timeout=120) as client:
            client.get("/kept")
            keeper.restart()
            assert client.get("/kept")[0] == b"value"
