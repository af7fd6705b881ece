"""Silence on healthy installations, and the findings about the servers themselves."""

import functools

import pytest

from tests.support.commands import run_zkui
from tests.support.doctor import cases, doctor, unchecked
from tests.support.keeper import Keeper
from tests.support.releases import classpath_of
from tests.support.servers import Ensemble, Server
from tests.support.solr import default_config
from tests.support.transfers import fail, succeed
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.doctor.servers import fsync_slowness
from zkui.ensemble.metrics import read_mntr
from zkui.sources.datadir.writer import server_nodes, write_directory
from zkui.znodes.node import Node

pytestmark = pytest.mark.since("3.6")


@pytest.mark.parametrize("release", ["3.4", "3.8", "3.9"])
def test_a_default_server_is_quiet_and_is_not_written_to(release):
    settings = {"4lw.commands.whitelist": "srvr"}
    with Server(settings, classpath=classpath_of(release)) as server, witness(server) as kazoo:
        before = kazoo.exists("/")
        assert succeed("doctor", server.address, "--quiet").stdout == ""
        report = doctor(server.address)
        assert report["ok"] and unchecked(report) == {"fsync"}
        assert "4lw.commands.whitelist" in report["unchecked"][0]["reason"]
        assert kazoo.exists("/") == before


def test_a_default_keeper_is_quiet():
    with Keeper() as keeper:
        assert doctor(keeper.address)["ok"]


def test_three_voters_and_an_observer_are_quiet(ensemble):
    address = ensemble.members[1].address
    eventually(lambda: run_zkui("status", address).returncode == 0)
    # Other tests have left nodes and quotas there.
    report = doctor(address, "--exclude", "*", "--skip", "quotas")
    assert report["ok"] and not {"voters", "versions", "zxid"} & unchecked(report)


@pytest.mark.parametrize("release", ["3.4", "3.9"])
def test_a_default_ensemble_is_quiet_when_one_member_is_named(release):
    make_server = functools.partial(Server, classpath=classpath_of(release))
    settings = {"4lw.commands.whitelist": "srvr"}
    with Ensemble(3, 0, settings, dynamic=False, make_server=make_server) as ensemble:
        report = doctor(ensemble.members[eventually(ensemble.leader)].address)
    assert report["ok"] and {"members", "voters"} & unchecked(report)


def test_solr_s_own_configurations_are_quiet(server, root):
    succeed("import", default_config().parents[1], f"{server.address}:{root}/configs", "--yes")
    report = doctor(f"{server.address}:{root}")
    assert report["ok"] and report["nodes"] > 100


def test_an_ensemble_in_trouble():
    releases = iter(["3.8", "3.8", "3.8", "3.9"])

    def make_server(*arguments, **options):
        return Server(*arguments, classpath=classpath_of(next(releases)), **options)

    high = [f"-Dzookeeper.testingonly.initialZxid={0xF0000000}"]
    with Ensemble(4, 0, java_options=high, make_server=make_server) as ensemble:
        first = ensemble.members[1]
        eventually(lambda: run_zkui("status", first.address).returncode == 0)
        found = doctor(first.address)["findings"]
        assert set(found) == {"zxid", "voters", "versions"}
        assert found["voters"]["cases"][0]["detail"].startswith("4 voters survive 1 failure")
        assert found["versions"]["cases"][0]["detail"].endswith(f"on {ensemble.members[4].address}")
        leader = ensemble.members[eventually(ensemble.leader)]

        next(each for each in ensemble.members.values() if each is not leader).stop()
        report = doctor(leader.address)
        assert cases(report, "members") == {None: "warning"} and "versions" in unchecked(report)


def test_a_data_directory_has_its_voters_and_its_zxid(tmp_path):
    nodes = server_nodes({})
    nodes.insert(0, Node("/", b"", nodes[0].acl, stat=nodes[0].stat))
    config = next(node for node in nodes if node.path == "/zookeeper/config")
    config.data = b"server.1=a:1:2:participant\nserver.2=b:1:2:participant\nserver.3=c:1:2:observer"
    write_directory(tmp_path / "data", 0x5_F000_0000, nodes)
    assert set(doctor(tmp_path / "data")["findings"]) == {"zxid", "voters"}


def test_a_server_that_counts_slow_fsyncs():
    options = ["-Dfsync.warningthresholdms=-1"]
    with Server({"forceSync": "yes"}, options, classpath=classpath_of("3.4")) as server:
        (case,) = doctor(server.address)["findings"]["fsync"]["cases"]
        assert case["detail"].startswith(server.address)


def test_a_server_s_fsync_times_are_read():
    with Server({"forceSync": "yes"}) as server:
        eventually(lambda: "fsync" not in unchecked(doctor(server.address)))


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ({"cnt": 500, "avg": 2.5, "max": 900}, ""),
        ({"cnt": 2, "avg": 150, "max": 290}, ""),
        ({"cnt": 500, "avg": 150, "max": 290}, "150 ms on average, and 290 ms at worst"),
        ({"cnt": 500, "avg": 9, "max": 3200}, "9 ms on average, and 3,200 ms at worst"),
        ({"cnt": 500, "avg": 150}, "150 ms on average"),
        ({"cnt": 0, "avg": 0, "max": 0}, None),
    ],
)
def test_which_fsync_is_slow(figures, expected):
    reply = "".join(f"zk_{name}_fsynctime\t{value}\n" for name, value in figures.items())
    assert fsync_slowness(read_mntr(reply)) == expected


def test_a_past_moment_and_a_server_that_is_gone():
    with Server() as server:
        with witness(server) as kazoo:
            _, stat = kazoo.create("/big", b"x" * 900_000, include_data=True)
            kazoo.delete("/big")
        data = server.folder / "data"
        assert doctor(data)["ok"]
        assert cases(doctor(f"{data}@{stat.czxid:#x}"), "values") == {"/big": "warning"}
        result = run_zkui("doctor", f"{data}@{stat.czxid:#x}", "--quiet")
        assert result.returncode == 1 and "/big  900,000 bytes: 86%" in result.stdout
        assert "/big" in succeed("shell", f"{data}@{stat.czxid:#x}", "doctor").stdout
        assert "/missing" in fail("doctor", f"{server.address}:/missing", status=2)
        assert "--skip takes" in fail("doctor", server.address, "--skip", "all", status=2)
        server.stop()
        assert server.address in fail("doctor", server.address, status=2)
