import pytest

from tests.support.doubles_provider import server_with_doubles
from tests.support.waiting import PATIENCE
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Credentials, Profile
from zkui.ensemble.health import Monitor
from zkui.ensemble.metrics import read_mntr
from zkui.znodes.acl import OPEN


def test_the_prometheus_provider_s_figures_get_the_default_names():
    written = {
        "version": "3.9.3-c26634f, built on 2024-10-17 23:21 UTC",
        "approximate_data_size": "1.6308337E7",
        "znode_count": "5.0",
        "last_proposal_size": "-1.0",
        "avg_latency": "5.0E-4",
        'fsynctime{quantile="0.5"}': "NaN",
        'readlatency{quantile="0.99"}': "12.0",
        "fsynctime_count": "4.0",
        "fsynctime_sum": "10.0",
        'read_per_namespace{key="a"b",quantile="0.5"}': "7.0",
        'read_per_namespace_count{key="a"b"}': "2.0",
        'read_per_namespace_sum{key="a"b"}': "14.0",
        'quota_count_usage_per_namespace{key="app"}': "3.0",
    }
    expected = {
        "approximate_data_size": 16_308_337,
        "znode_count": 5,
        "last_proposal_size": -1,
        "avg_latency": 0.0005,
        "p99_readlatency": 12,
        "cnt_fsynctime": 4,
        "avg_fsynctime": 2.5,
        'p50_a"b_read_per_namespace': 7,
        'cnt_a"b_read_per_namespace': 2,
        'sum_a"b_read_per_namespace': 14,
        "app_quota_count_usage_per_namespace": 3,
    }
    for reply in (written, "".join(f"zk_{name}\t{text}\r\n" for name, text in written.items())):
        metrics = read_mntr(reply)
        assert {name: metrics.get(name) for name in expected} == expected
        assert metrics.keys().isdisjoint({"version", "p50_fsynctime"})


@pytest.mark.since("3.6")
def test_status_has_its_figures_from_a_server_that_writes_doubles(tmp_path):
    with server_with_doubles(tmp_path)() as server:
        profile = Profile("p", (server.endpoint,), connect_timeout=PATIENCE)
        with Client(profile) as client:
            for number in range(11):
                client.call(requests.create(f"/big{number}", bytes(1_000_000), OPEN))
        reply = four_letter(server.endpoint, "mntr", None, PATIENCE, via=None)
        (member,) = Monitor(profile, Credentials()).read(deadline=PATIENCE).members
    assert "zk_approximate_data_size\t1.1" in reply
    assert (member.stats.data_size // 1000, member.stats.watches) == (11_000, 0)
    assert read_mntr(reply)["cnt_big3_write_per_namespace"] == 1
