"""ClickHouse Keeper, in every run of the suite. ZOOKEEPER=keeper runs all the rest on it too."""

from tests.support.clients import client_of
from tests.support.keeper import Keeper
from tests.support.witness import witness
from zkui.znodes import acl


def test_an_open_node_has_the_open_acl_and_outlives_a_restart():
    with Keeper() as keeper:
        with witness(keeper) as kazoo:
            kazoo.create("/open", b"kept")
            assert kazoo.get_acls("/open")[0] == []
        keeper.restart()
        with client_of(keeper.endpoint) as client:
            assert client.get("/open")[0] == b"kept"
            assert client.get_acl("/open")[0] == acl.OPEN
