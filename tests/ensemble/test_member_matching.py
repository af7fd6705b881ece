"""Ensembles with `clientPort=` and `server.N=host:p:p`, whose configuration has no client ports."""

import socket

import pytest

from tests.support.servers import Ensemble
from tests.support.waiting import PATIENCE, eventually
from zkui.connections.profile import Credentials, Endpoint
from zkui.ensemble.health import Monitor
from zkui.ensemble.member_addresses import ResolvedHosts
from zkui.ensemble.verdict import Level

pytestmark = pytest.mark.since("3.5")
LOOK_UP = socket.getaddrinfo


class NamedEnsemble(Ensemble):
    """Its members know each other by names that only their own hosts file has."""

    def __init__(self, folder, words, settings=None):
        hosts = folder / "hosts"
        hosts.write_text("".join(f"127.0.0.1 {peer_name(n)}\n" for n in (1, 2, 3)))
        settings = {"4lw.commands.whitelist": words, **(settings or {})}
        super().__init__(3, 0, settings, [f"-Djdk.net.hosts.file={hosts}"], dynamic=False)

    def prepare(self, role="participant"):
        number = super().prepare(role)
        self.lines[number] = self.lines[number].replace("127.0.0.1", peer_name(number))
        return number


def peer_name(number):
    return f"zk{number}.acme-group.weight.example"


def resolve(monkeypatch, servers):
    """In this process, these names lead to these servers at any port, and no other is known."""

    def known(host, port, *arguments, **options):
        if host in servers:
            host, port = servers[host].endpoint
        elif host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return LOOK_UP(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", known)


def monitor_of(ensemble, *hosts):
    profile = ensemble.profile._replace(connect_timeout=PATIENCE)
    return Monitor(profile._replace(hosts=hosts or profile.hosts), Credentials())


def reading(monitor, level, ids=None):
    """The first reading of this level and these ids, with a leader if it should have one.

    Every reading until then must have a row for each server.
    """

    def read():
        health = monitor.read(deadline=PATIENCE)
        assert len(health.members) == 3, health
        roles = {member.role for member in health.members}
        is_settled = health.verdict.voters == 3 and "leader" in roles and "looking" not in roles
        return (
            health.verdict.level is level
            and (is_settled or level is Level.NOT_SERVING)
            and ids in (None, [member.id for member in health.members])
            and health
        )

    return eventually(read)


@pytest.mark.parametrize(("words", "ids"), [("*", [1, 2, 3]), ("srvr", [None] * 3)])
def test_three_servers_are_three_rows_through_a_rolling_restart(words, ids):
    with Ensemble(3, 0, {"4lw.commands.whitelist": words}, dynamic=False) as ensemble:
        live = monitor_of(ensemble)
        reading(live, Level.HEALTHY, ids)
        for server in ensemble.members.values():
            server.stop()
            for monitor in (live, monitor_of(ensemble)):
                members = reading(monitor, Level.DEGRADED, ids).members
                assert [m.endpoint for m in members if m.role == "down"] == [server.endpoint]
            server.launch()
            reading(live, Level.HEALTHY, ids)

        ensemble.members[1].stop()
        ensemble.members[2].stop()
        reading(live, Level.NOT_SERVING, ids)


def test_one_address_of_unknown_id_leaves_two_members_unasked():
    with Ensemble(3, 0, {"4lw.commands.whitelist": "srvr"}, dynamic=False) as ensemble:
        leader = ensemble.members[eventually(ensemble.leader)]
        health = reading(monitor_of(ensemble, leader.endpoint), Level.DEGRADED)
    assert [(m.id, m.endpoint) for m in health.members[1:]] == [(None, None)] * 2


@pytest.mark.parametrize("words", ["*", "srvr"])
def test_members_that_know_each_other_by_other_names(words, tmp_path, monkeypatch):
    """The profile has one port, as is usual, so zkui tries it at the members' own names too."""
    # Names for one IP address would be taken for one server.
    monkeypatch.setattr(ResolvedHosts, "look_up", lambda *_: None)
    with NamedEnsemble(tmp_path, words) as ensemble:
        public = {f"public{n}.example": server for n, server in ensemble.members.items()}
        private = {peer_name(n): server for n, server in ensemble.members.items()}
        hosts = [Endpoint(name, 2181) for name in public]
        for names in (public, public | private):
            resolve(monkeypatch, names)
            verdict = reading(monitor_of(ensemble, *hosts), Level.HEALTHY).verdict
            assert "survives 1 more failure" in verdict.sentences[1]
        ensemble.members[2].stop()
        for names in (public, public | private):
            resolve(monkeypatch, names)
            verdict = reading(monitor_of(ensemble, *hosts), Level.DEGRADED).verdict
            assert verdict.sentences[0] == "Degraded: there is a quorum, but 1 member is down."


def test_votes_are_weighted_only_by_groups(tmp_path, monkeypatch):
    resolve(monkeypatch, {})
    groups = {"group.1": "1:2:3", "weight.1": 1, "weight.2": 1, "weight.3": 1}
    with NamedEnsemble(tmp_path, "*", groups) as ensemble:
        verdict = reading(monitor_of(ensemble), Level.HEALTHY).verdict
    assert (verdict.survives, verdict.sentences[1][:18]) == (None, "Votes are weighted")
