import json
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.releases import since
from tests.support.servers import Server
from tests.support.waiting import eventually
from zkui.applications.overviews import find_overviews
from zkui.applications.scan import Scan
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode
from zkui.connections.profile import Credentials, Profile
from zkui.demo import sample
from zkui.demo.activity import PINS, Activity
from zkui.demo.running import demo_pins, running_demo
from zkui.job import Job
from zkui.znodes import paths

pytestmark = pytest.mark.zookeeper("The demo runs only ZooKeeper.")


@pytest.fixture(scope="module")
def demo():
    with (
        running_demo() as (profile, _),
        Client(profile, Credentials(profile.digest.password.literal)) as client,
    ):
        yield client


@pytest.fixture
def fresh():
    """The sample on a server of its own, with no activity yet."""
    with Server() as server, Client(Profile("demo", (server.endpoint,))) as client:
        sample.populate(client, width=1)
        yield client


def test_holds_every_kind_of_value(demo):
    def data(path):
        return demo.get(path)[0]

    assert json.loads(data("/config/application/features"))["checkout"]["enabled"]
    assert ElementTree.fromstring(data("/config/orders/logback.xml")).tag == "configuration"
    assert yaml.safe_load(data("/config/gateway/application.yml"))["server"]["port"] == 8443
    assert b"\nspring.datasource.url=" in data("/config/payments,prod/datasource.properties")
    assert data("/hbase/master").startswith(b"\xff\0\0\0\x0cmaster:16000PBUF")
    assert data("/brokers") is None
    assert data("/config/application/maintenance-notice") == b""


def test_has_a_very_wide_node(demo):
    assert demo.exists(sample.WIDE).num_children == 100_000


def test_brokers_and_dubbo_providers_are_registered(demo):
    brokers = [demo.exists(f"/brokers/ids/{number}") for number in (1, 2, 3)]
    assert len({stat.ephemeral_owner for stat in brokers} - {0}) == 3
    providers = demo.children(f"/dubbo/{sample.DUBBO_INTERFACE}/providers")
    assert [unquote(name)[:8] for name in providers] == ["dubbo://"] * 2


def test_apps_finds_a_whole_solr(demo):
    found = find_overviews(Scan(demo, "/solr"), Job())
    assert found["Solr"].summary == "1 node, 1 collection, 1 shard: all active"


def test_an_unreadable_node_has_a_readable_child(demo):
    with pytest.raises(NoAuth):
        demo.children("/vault")
    assert json.loads(demo.get("/vault/status")[0])["sealed"] is False


def test_the_login_opens_the_digest_acl(demo):
    entries, _ = demo.get_acl("/config/payments,prod")
    assert entries[0].scheme == "digest"
    assert not entries[0].is_masked


def test_distinct_sessions_contend_for_the_lock(fresh):
    with Activity(fresh.profile, interval=600):
        names = fresh.children(sample.LOCK)
        owners = {fresh.exists(f"{sample.LOCK}/{name}").ephemeral_owner for name in names}
    assert sorted(map(paths.sequence, names)) == [0, 1, 2]
    assert len(owners - {0}) == 3
    assert fresh.children(sample.LOCK) == []


@pytest.mark.since("3.6")
def test_something_happens_under_every_pin_and_nothing_piles_up(fresh):
    events = []
    fresh.listeners.append(events.append)
    with Activity(fresh.profile, interval=0.002):
        for pin in PINS:
            fresh.watch(pin, recursive=True)
        eventually(lambda: len(events) > 200)
        for pin in PINS:
            assert any(paths.is_within(event.path, pin) for event in events[:200])
        assert len(fresh.children(sample.LOCK)) in (2, 3)
        assert len(fresh.children("/services/orders")) in (3, 4)


def test_the_demo_pins_only_what_its_server_can_watch(fresh):
    for pin in demo_pins():
        fresh.watch(pin, recursive=True)
    assert [pin for pin in PINS if fresh.is_watching(pin)] == list(PINS) * since("3.6")


def test_activity_goes_on_when_the_user_deletes_its_nodes(fresh):
    with Activity(fresh.profile, interval=0.002):
        fresh.call(requests.delete(sample.RATE_LIMIT, -1))
        turns = fresh.exists(sample.LOCK).cversion
        eventually(lambda: fresh.exists(sample.LOCK).cversion > turns + 10)
        with pytest.raises(NoNode):
            fresh.get(sample.RATE_LIMIT)
