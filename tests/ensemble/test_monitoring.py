"""`status` as cron, Prometheus and a rolling restart use it."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.commands import run_zkui
from tests.support.relay import Relay
from tests.support.servers import Ensemble
from tests.support.waiting import PATIENCE, eventually
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Credentials, Endpoint
from zkui.demo.ports import Port
from zkui.ensemble.health import Health, Monitor
from zkui.ensemble.server_stats import Latency, ServerRole, ServerStats, TimedRequests
from zkui.ensemble.thresholds import Thresholds
from zkui.ensemble.verdict import MemberHealth, judge
from zkui.reports.prometheus import exposition
from zkui.reports.role_log import RoleLog
from zkui.znodes.acl import OPEN


def target_of(ensemble):
    return ",".join(map(str, ensemble.profile.hosts))


def status(*words, code=0, saying=""):
    """What `status` prints, once it ends so. On a loaded machine a member may answer too late."""

    def attempt():
        done = run_zkui("status", *words)
        return done.returncode == code and saying in done.stdout and done.stdout

    return eventually(attempt)


def wait_until_safe(ensemble):
    done = run_zkui("status", target_of(ensemble), "--wait", PATIENCE, timeout=PATIENCE * 2)
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, "# Safe to stop one member.")


def samples(text):
    families = list(text_string_to_metric_families(text))
    assert all(family.documentation and family.type != "unknown" for family in families)
    found = [sample for family in families for sample in family.samples]
    by_series = {(sample.name, sample.labels.get("member")): sample for sample in found}
    assert len(by_series) == len(found)
    return by_series


def reading_of(stats):
    members = [MemberHealth(Endpoint("a"), stats)]
    return Health(members, judge(members), [])


@pytest.mark.since("3.6")
def test_metrics_are_read_by_prometheus_s_own_parser(ensemble):
    def healthy():
        found = samples(status(target_of(ensemble), "--prometheus"))
        uptimes = [name for name, _ in found if name == "zkui_member_uptime_seconds"]
        return found["zkui_status", None].value == 0 and len(uptimes) == 4 and found

    found = eventually(healthy)
    assert found["zkui_survivable_failures", None].value == 1
    for number, server in ensemble.members.items():
        srvr = four_letter(server.endpoint, "srvr", None, PATIENCE, via=None)
        facts = found["zkui_member_info", server.address].labels
        assert facts["id"] == str(number)
        assert f"Mode: {facts['role']}\n" in srvr
        assert found["zkui_member_leader", server.address].value == ("Mode: leader" in srvr)
        assert found["zkui_member_requests_total", server.address].value > 0


def test_metrics_are_printed_when_nothing_answers():
    port = Port()
    address = f"127.0.0.1:{port.number}"
    found = samples(status(address, "--prometheus"))
    port.release()
    assert found["zkui_status", None].value == 2
    assert found["zkui_member_serving", address].value == 0
    assert ("zkui_member_znodes", address) not in found


def test_a_name_stays_inside_its_label():
    name = 'a"} 1 \\n é'
    lines = exposition(name, reading_of(ServerStats(ServerRole.STANDALONE)))
    assert {s.labels["ensemble"] for s in samples("\n".join(lines)).values()} == {name}


def test_a_piped_table_has_a_heading_for_each_column(ensemble):
    lines = status(target_of(ensemble)).splitlines()
    header, *rows = (line.split("\t") for line in lines if "\t" in line)
    assert header[:3] == ["# id", "member", "role"]
    assert [len(row) for row in rows] == [len(header)] * 4


@pytest.mark.since("3.6")
def test_latency_past_its_threshold_is_degraded(ensemble):
    with Client(ensemble.profile) as client:
        # Latency is in whole milliseconds, and a megabyte takes at least one to replicate.
        client.call(requests.create("/slow", bytes(1_000_000), OPEN, requests.Mode.EPHEMERAL))
    target = target_of(ensemble)
    status(target, "--max-latency", "1000000", saying="Healthy")
    assert "Healthy" not in status(target, "--max-latency", "0", code=1, saying="averages")
    assert run_zkui("shell", target, "status", "--max-latency", "0").returncode


@pytest.mark.parametrize(("requests_timed", "is_over"), [(100, True), (2, False)])
def test_present_latency_counts_though_the_average_is_low(requests_timed, is_over):
    stats = ServerStats(ServerRole.STANDALONE, latency=Latency(0, 0.4, 900))
    earlier = reading_of(stats._replace(timed=TimedRequests(10**9, 4 * 10**8)))
    timed = TimedRequests(10**9 + requests_timed, 4 * 10**8 + 300 * requests_timed)
    excesses = Thresholds(latency_ms=50).excesses(earlier, reading_of(stats._replace(timed=timed)))
    expected = ["a:2181 averages 300.0 ms just now, more than 50."] if is_over else []
    assert list(excesses) == expected


@pytest.mark.since("3.5")
def test_a_follower_that_is_cut_off_but_still_says_that_it_follows():
    with Ensemble(3, 0, {"syncLimit": 5000}, dynamic=False) as ensemble:
        leader, target = eventually(ensemble.leader), target_of(ensemble)
        follower = ensemble.members[min(ensemble.members.keys() - {leader})]
        host, port, rest = ensemble.lines[leader].split(":", 2)
        with Relay(Endpoint(host, int(port)), raw=True) as relay:
            follower.settings[f"server.{leader}"] = f"{host}:{relay.port}:{rest}"
            follower.restart()
            wait_until_safe(ensemble)

            relay.stall()
            assert run_zkui("status", target, "--wait", "0").returncode
            profile = ensemble.profile._replace(hosts=(ensemble.members[leader].endpoint,))
            with Client(profile) as client:
                for number in range(50):
                    client.call(requests.create(f"/n{number}", b"", OPEN))
            status(target, saying="Healthy")
            status(target, "--max-lag", "40", code=1, saying=f"limit: {follower.address} is ")
            status(target, "--wait", "0", code=1, saying=f"{follower.address} has not caught up")

            relay.resume()
            wait_until_safe(ensemble)
            status(target, "--max-lag", "40", saying="Healthy")


@pytest.mark.since("3.5")
def test_a_rolling_restart_keeps_the_quorum_and_its_role_changes_are_logged():
    with Ensemble(3, 0, {"4lw.commands.whitelist": "srvr"}) as ensemble:
        monitor, log = Monitor(ensemble.profile, Credentials()), RoleLog(0)
        for number, server in ensemble.members.items():
            wait_until_safe(ensemble)
            for other in ensemble.members.values():
                assert "Mode: " in four_letter(other.endpoint, "srvr", None, PATIENCE, via=None)
            log.record(monitor.read(deadline=PATIENCE).members, 0)
            server.stop()
            log.record(monitor.read(deadline=PATIENCE).members, 0)
            assert any(server.address in text and "→ down" in text for text, _ in log.lines)

            refused = run_zkui("status", target_of(ensemble), "--wait", "0.5", "--json")
            assert refused.returncode in (1, 2)
            assert json.loads(refused.stdout)["verdict"].startswith("Not safe to stop a member")
            leader = ensemble.members[eventually(ensemble.leader)]
            profile = ensemble.profile._replace(hosts=(leader.endpoint,), connect_timeout=PATIENCE)
            with Client(profile) as client:
                client.call(requests.create(f"/missed-by-{number}", b"", OPEN))
            server.launch()
        wait_until_safe(ensemble)
        with Client(ensemble.profile._replace(hosts=(server.endpoint,))) as client:
            assert all(client.exists(f"/missed-by-{number}") for number in ensemble.members)


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_a_lone_server_is_never_safe_to_stop_and_is_not_waited_for(server):
    done = run_zkui("status", server.address, "--wait", "100000")
    assert done.returncode == 1
    assert "needs at least three voters" in done.stdout


def test_an_election_between_two_readings_is_logged():
    log = RoleLog(0)
    for zxid, uptime in ((1 << 32, 5000), (1 << 32, 6000), (2 << 32, 200), (2 << 32, 1200)):
        leader = ServerStats(ServerRole.LEADER, zxid=zxid, uptime_ms=uptime)
        follower = leader._replace(role=ServerRole.FOLLOWER)
        log.record([MemberHealth(Endpoint("a"), leader), MemberHealth(Endpoint("b"), follower)], 0)
    assert [text.partition("  ")[2] for text, _ in log.lines] == [
        "a:2181  leader again, after an election",
        "b:2181  follower again, after an election or a restart",
        "Began to watch.",
    ]


@pytest.mark.parametrize(
    "flags",
    [
        "--wait soon",
        "--wait -1",
        "--max-lag -1",
        "--max-latency nan",
        "--prometheus --json",
        "--prometheus --wait 1",
    ],
)
def test_bad_flags_exit_2(flags, server):
    done = run_zkui("status", server.address, *flags.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert flags.split()[0] in done.stderr
