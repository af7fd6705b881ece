"""The admin commands on a real ClickHouse Keeper, which answers no four-letter word."""

import json

import pytest

from tests.support.commands import run_zkui
from tests.support.waiting import PATIENCE, eventually
from zkui.connections.client import Client
from zkui.connections.errors import ReadOnly, Refused
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.ensemble import four_letter_words as words
from zkui.ensemble.admin_queries import AdminQueries
from zkui.ensemble.health import Monitor
from zkui.ensemble.verdict import Level
from zkui.errors import InputError

CHANGING = ["rcvr", "csnp", "rqld", "ydld", "rclc", "clrs", "jmep", "jmdp", "jmfp"]


def test_it_is_serving_and_nothing_is_invented(keeper):
    def healthy():
        done = run_zkui("status", keeper.address, "--json")
        return done.returncode == 0 and json.loads(done.stdout)

    report = eventually(healthy)
    (member,) = report["members"]
    assert (member["id"], member["role"], report["voters"]) == (1, "serving", 1)
    assert {member[key] for key in ("version", "zxid", "lag", "znodes", "problem")} == {None}
    assert "did not answer `srvr`" in report["notes"][0]


def test_a_live_view_opens_no_session_of_its_own(keeper, monkeypatch):
    profile = Profile("keeper", (keeper.endpoint,), connect_timeout=PATIENCE)
    with Client(profile) as client:
        monkeypatch.setattr("zkui.ensemble.health_poll.Client", None)
        health = Monitor(profile, Credentials()).read(client, PATIENCE)
    assert health.verdict.level is Level.HEALTHY


def test_the_members(keeper):
    def listed():
        found = json.loads(run_zkui("shell", keeper.address, "members", "--json").stdout)
        return found["quorum"]["up"] and found["members"]

    (member,) = eventually(listed)
    assert (member["id"], member["role"], member["client_address"]) == (1, "participant", None)
    assert run_zkui("shell", keeper.address, "config").stdout.startswith("server.1=127.0.0.1:")


@pytest.mark.parametrize(
    "line",
    [
        "members --remove 1 --yes",
        "reconfig -remove 1",
        "config -c",
        "quotas",
        "setquota -n 1 /clickhouse",
        "listquota /clickhouse",
        "delquota /clickhouse",
    ],
)
def test_what_it_lacks_is_refused_by_name(keeper, line):
    done = run_zkui("shell", keeper.address, *line.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert "Keeper" in done.stderr


@pytest.mark.parametrize("line", ["sessions", "watches", "4lw ruok", "4lw cons"])
def test_an_unanswered_word_names_the_setting(keeper, line):
    def names_it():
        done = run_zkui("shell", keeper.address, *line.split())
        return done.returncode == 1 and "four_letter_word_allow_list" in done.stderr

    eventually(names_it)


@pytest.mark.parametrize("name", CHANGING)
def test_words_that_change_state_are_guarded(keeper, name):
    profile, word = Profile("p", (keeper.endpoint,)), words.parse(name)
    for setting, refusal in ("read_only", ReadOnly), ("protected", Refused):
        queries = AdminQueries(profile._replace(**{setting: True}), Credentials())
        with pytest.raises(refusal):
            words.run(queries, word, profile.hosts, confirmed=False)


def test_recovery_is_always_confirmed_and_goes_to_one_member(keeper):
    assert "--yes" in run_zkui("shell", keeper.address, "4lw", "rcvr").stderr
    profile = Profile("p", (keeper.endpoint, Endpoint("localhost", keeper.endpoint.port)))
    with pytest.raises(InputError, match="one member only"):
        words.question(profile, words.parse("rcvr"), profile.hosts)


def test_its_words_are_not_sent_to_zookeeper(server_39):
    eventually(lambda: "is ZooKeeper" in run_zkui("shell", server_39.address, "4lw", "lgif").stderr)
