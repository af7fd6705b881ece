import json

import pytest

from tests.support.certificates import TlsServer
from tests.support.commands import run_zkui
from tests.support.relay import Relay
from tests.support.releases import classpath_of, since
from tests.support.servers import Ensemble, Server
from tests.support.waiting import PATIENCE, eventually
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError
from zkui.connections.profile import Credentials, Endpoint, Profile, Tls
from zkui.demo.installation import DEBIAN_JARS, find_classpath
from zkui.demo.ports import Port
from zkui.ensemble.health import Monitor
from zkui.ensemble.member_addresses import members_of
from zkui.ensemble.verdict import Level

DEFAULT_WORDS = {"4lw.commands.whitelist": "srvr"}


def health_of(profile, *hosts):
    """With time enough for a loaded machine."""
    profile = profile._replace(hosts=hosts or profile.hosts, connect_timeout=PATIENCE)
    return Monitor(profile, Credentials()).read(deadline=PATIENCE)


def roles(health):
    return sorted(member.role for member in health.members)


def status(target, code, until=bool):
    """The report, once the command exits with this code and `until` holds for the report."""

    def attempt():
        done = run_zkui("status", target, "--json")
        return done.returncode == code and until(report := json.loads(done.stdout)) and report

    return eventually(attempt)


def address(ensemble):
    return ",".join(map(str, ensemble.profile.hosts))


@pytest.fixture(scope="module")
def default_ensemble():
    with Ensemble(settings=DEFAULT_WORDS) as ensemble:
        yield ensemble


def test_a_healthy_ensemble(ensemble):
    health = health_of(ensemble.profile)
    assert roles(health) == ["follower", "follower", "leader", "observer"]
    assert health.verdict.level is Level.HEALTHY
    if since("3.5"):
        assert (health.verdict.voters, health.verdict.survives, health.notes) == (3, 1, [])
    else:
        assert health.verdict.sentences[1].startswith("If these are its 3 voters, it survives 1")
        assert "needs ZooKeeper 3.5" in health.notes[0]
    assert all(m.stats.data_size and m.lag is not None for m in health.members)


@pytest.mark.since("3.5")
def test_srvr_alone_and_one_host_are_enough(default_ensemble, config_file):
    config_file.write_text(
        f"profiles:\n  p:\n    hosts: {default_ensemble.members[4].address}/missing\n"
        "    digest: {user: ops}\n"
    )
    report = status("p", 0, lambda r: r["survives"] == 1 and "mntr" in r["notes"][-1])
    assert [member["in_profile"] for member in report["members"]] == [False, False, False, True]
    assert "add mntr to 4lw.commands.whitelist" in report["notes"][-1]
    eventually(lambda: "survives 1 more failure" in run_zkui("shell", "p", "status").stdout)


@pytest.mark.parametrize("name", ["ensemble", "default_ensemble"])
@pytest.mark.since("3.5")
def test_second_names_and_balancers_are_not_voters(name, request):
    ensemble = request.getfixturevalue(name)
    first = ensemble.members[1].endpoint
    twice = (first, Endpoint("localhost", first.port))
    with Relay(first) as balancer:
        health = health_of(ensemble.profile, *twice, balancer.endpoint)
    assert health.verdict.level is Level.HEALTHY
    assert (health.verdict.voters, health.verdict.survives) == (3, 1)
    assert twice[1] in health.members[0].aliases
    with Client(ensemble.profile) as client:
        assert len(members_of(ensemble.profile._replace(hosts=twice), client)) == 4


def test_failures_one_after_another():
    with Ensemble(settings=DEFAULT_WORDS) as ensemble:
        target, members = address(ensemble), ensemble.members
        members[4].pause()
        status(target, 1, lambda r: "no answer in 2 s" in (r["members"][3]["problem"] or ""))
        if since("3.5"):
            status(target, 1, lambda r: r["survives"] == 1)
        members[4].resume()

        first = eventually(ensemble.leader)
        members[first].stop()
        second = eventually(ensemble.leader)
        voters = "With 2 of 3 voters serving" if since("3.5") else "If these are its 3 voters"
        status(target, 1, lambda r: f"{voters}, it survives no" in r["verdict"])

        (last,) = {1, 2, 3} - {first, second}
        members[last].pause()
        assert not status(target, 2)["quorum"]

        members[last].stop()
        eventually(lambda: roles(health_of(ensemble.profile)) == ["down"] * 2 + ["looking"] * 2)
        status(target, 2, lambda r: "no quorum" in r["verdict"])
        in_shell = eventually(
            lambda: "looking" in (done := run_zkui("shell", target, "status")).stdout and done
        )
        assert in_shell.returncode
        with pytest.raises(ConnectError, match="zkui status"):
            Client(ensemble.profile).connect()

        ensemble.start(first, last)
        status(target, 0, lambda r: r["survives"] == (1 if since("3.5") else None))


def test_a_read_only_member_is_not_serving():
    with Ensemble(2, 0, java_options=["-Dreadonlymode.enabled=true"]) as ensemble:
        ensemble.members[2].stop()
        eventually(lambda: roles(health_of(ensemble.profile)) == ["down", "read-only"])
        assert health_of(ensemble.profile).verdict.level is Level.NOT_SERVING


@pytest.mark.since("3.5")
def test_members_with_no_client_address():
    with Ensemble(3, 0, DEFAULT_WORDS, dynamic=False) as ensemble:
        one = health_of(ensemble.profile, ensemble.members[1].endpoint).verdict
        everyone = health_of(ensemble.profile).verdict
    assert (one.level, one.quorum, one.survives) == (Level.DEGRADED, True, None)
    assert (everyone.level, everyone.survives) == (Level.HEALTHY, None)
    assert everyone.sentences[1].startswith("If these are 3 of 3 voters")


@pytest.mark.parametrize(("version", "survives"), [("3.4", None), ("3.9", 1)])
def test_other_releases(version, survives):
    def make_server(*arguments, classpath=classpath_of(version), **options):  # noqa: B008
        return Server(*arguments, classpath=classpath, **options)

    with Ensemble(make_server=make_server) as ensemble:
        health = health_of(ensemble.profile)
    assert roles(health) == ["follower", "follower", "leader", "observer"]
    assert (health.verdict.level, health.verdict.survives) == (Level.HEALTHY, survives)
    assert all(m.stats.version.startswith(version) and m.stats.data_size for m in health.members)


@pytest.mark.since("3.5")
def test_tls_never_asks_the_plain_ports_of_the_configuration(certificates):
    def make_server(settings, java_options, files):
        server = TlsServer(certificates, False, java_options=java_options, files=files)
        server.settings |= settings
        return server

    with Ensemble(3, 0, make_server=make_server) as ensemble:
        hosts = tuple(server.secure_endpoint for server in ensemble.members.values())
        profile = Profile("tls", hosts, tls=Tls(certificates.ca))
        health = health_of(profile)
        in_clear = Monitor(profile._replace(tls=None), Credentials()).read()
    assert tuple(member.endpoint for member in health.members) == hosts
    assert (health.verdict.level, health.verdict.survives) == (Level.HEALTHY, 1)
    assert in_clear.verdict.level is Level.NOT_SERVING


@pytest.mark.parametrize("https", [False, True])
@pytest.mark.since("3.5")
def test_the_admin_server_stands_in_for_words(https, config_file, certificates):
    port = Port()
    # The manifest of Debian's zookeeper.jar leaves out what Jetty needs.
    jars = (DEBIAN_JARS / name for name in ("servlet-api.jar", "jetty9-util-ajax.jar"))
    server = TlsServer(certificates, False, classpath=":".join([find_classpath(), *map(str, jars)]))
    server.settings |= {
        **DEFAULT_WORDS,
        "admin.enableServer": "true",
        "admin.serverAddress": "127.0.0.1",
        "admin.serverPort": port.number,
        "admin.portUnification": https,
        "admin.forceHttps": https,
        "ssl.quorum.keyStore.location": certificates.server_key_and_cert,
        "ssl.quorum.trustStore.location": certificates.ca,
    }
    with server:
        config_file.write_text(
            f"profiles:\n  p:\n    hosts: {server.secure_address}\n"
            f"    tls: {{ca: {certificates.ca}}}\n"
            f"    admin_port: {port.number}\n    admin_tls: {https}\n"
        )
        status("p", 0, lambda r: r["members"][0]["data_size"])
        eventually(lambda: '"tracemask": 306' in run_zkui("shell", "p", "4lw", "stmk", 306).stdout)
        assert f"admin_port: {port.number}" in run_zkui("profile", "show", "p").stdout
    port.release()


@pytest.mark.parametrize("setting", ["admin_port: 0", "admin_port: http", "admin_tls: true"])
def test_other_trouble_exits_2(setting, config_file, server):
    config_file.write_text(f"profiles:\n  p:\n    hosts: {server.address}\n    {setting}\n")
    done = run_zkui("status", "p")
    assert (done.returncode, done.stdout) == (2, "")
    assert "admin_port" in done.stderr
