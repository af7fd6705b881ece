"""ClickHouse Keeper's four-letter words.

The Keeper that the tests can run answers none. So these samples are not recordings: they were
built from its source (FourLetterCommand.cpp, KeeperTCPHandler.cpp and KeeperStorage.cpp).
"""

import pytest

from tests.support.waiting import PATIENCE
from zkui.connections.client import Client
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.ensemble import client_listings as listings
from zkui.ensemble import four_letter_words as words
from zkui.ensemble import membership, server_watches
from zkui.ensemble.admin_queries import AdminQueries
from zkui.ensemble.health import Monitor
from zkui.ensemble.member_addresses import addresses_of
from zkui.ensemble.server_stats import ServerRole, ServerStats, lag, read_conf, read_srvr
from zkui.ensemble.sessions import SessionReader
from zkui.ensemble.verdict import Level, MemberHealth, judge
from zkui.errors import ZkuiError
from zkui.reports import members, sessions

VERSION = "ClickHouse Keeper version: v25.3.2.39-lts-0123abc\n"
FIGURES = (
    "Latency min/avg/max: 0/2/31\nReceived: 90\nSent: 91\nConnections: 2\nOutstanding: 1\n"
    "Zxid: 0x10000002a\nMode: standalone\nNode count: 7\n"
)
CONS = (
    " [::ffff:10.0.0.7]:40112(recved=9,sent=8,sid=0x000000000000001f,lop=List,est=5,to=30000,"
    "lcxid=0x0000000000000004,lzxid=0x000000000000002a,lresp=7,llat=1,minlat=0,avglat=2,maxlat=6)\n"
    " 127.0.0.1:40200(recved=0,sent=0,sid=0xffffffffffffffff,lop=NA,est=6,to=30000,"
    "lzxid=0xffffffffffffffff,lresp=0,llat=0,minlat=0,avglat=0,maxlat=0)\n"
)
REPLIES = {
    "srvr": VERSION + FIGURES,
    "mntr": "zk_server_state\tstandalone\nzk_watch_count\t3\nzk_approximate_data_size\t800\n"
    "zk_followers\t0\nzk_synced_followers\t0\n",
    "isro": "rw",
    "cons": CONS,
    "dump": "Sessions dump (2):\n0x000000000000001f\n0x0000000000000020\n"
    "Sessions with Ephemerals (1):\n0x000000000000001f\n\t/b\n\t/a\n",
    "wchp": "/a\n\t0x000000000000001f\n/a\n\t0x0000000000000020\n",
    "wchc": "0x000000000000001f\n\t/a\n0x0000000000000020\n\t/a\n",
}


@pytest.fixture
def replies(monkeypatch):
    """What each word is answered with. A word that is removed is no longer allowed."""
    replies = dict(REPLIES)

    def answer(_, word, *__, **___):
        conf = f"server_id=1\ntcp_port=9181\nfour_letter_word_allow_list=conf,{','.join(replies)}\n"
        return conf if word == "conf" else replies.get(word, "")

    monkeypatch.setattr("zkui.ensemble.admin_queries.four_letter", answer)
    return replies


@pytest.fixture
def client(keeper):
    with Client(Profile("keeper", (keeper.endpoint,), connect_timeout=PATIENCE)) as client:
        yield client


def health_of(client):
    return Monitor(client.profile, Credentials()).read(deadline=PATIENCE)


@pytest.mark.parametrize("clients", ["", "Clients:\n 10.0.0.7:40112(recved=9,sent=8)\n\n"])
@pytest.mark.parametrize("zxid", ["0x10000002a", "4294967338"])
def test_srvr_and_stat(clients, zxid):
    stats = read_srvr(VERSION + clients + FIGURES.replace("0x10000002a", zxid))
    figures = "25.3.2.39", 2**32 + 42, (0, 2, 31), 1, 2, 7, 90
    assert stats == ServerStats(ServerRole.STANDALONE, *figures, is_keeper=True)


def test_a_member_with_no_leader():
    reply = "This instance is not currently serving requests"
    assert read_srvr(reply) == ServerStats(ServerRole.LOOKING, is_keeper=True)
    assert "not serving" in str(listings.parsed(listings.watches_by_path, reply))


def test_conf_and_the_configuration_node():
    assert read_conf("server_id=2\nenable_ipv6=true\ntcp_port=9181\n") == (2, 9181, "")
    found = membership.members_listed("server.1=a:9234;participant;1\nserver.2=b:9234;learner;0")
    assert found == [(1, "a:9234", "participant", None), (2, "b:9234", "observer", None)]
    addresses = addresses_of(found, Profile("p", (Endpoint("a", 9181),)))
    assert [(str(a.endpoint), a.guessed) for a in addresses] == [("a:9181", True), ("b:9181", True)]


def test_a_zxid_has_no_epoch():
    assert lag(2**32 - 3, 2**32 + 4, is_keeper=True) == 7
    leader = ServerStats(ServerRole.LEADER, zxid=5, is_keeper=True)
    two = [MemberHealth(Endpoint(f"m{n}"), leader, n, True) for n in (1, 2)]
    assert "several members claim to lead" in judge(two).sentences[0]


def test_a_synced_observer_is_not_counted_as_a_voter():
    leader = ServerStats(ServerRole.LEADER, synced_voters=3, is_keeper=True)
    unasked = [MemberHealth(None, ServerStats(ServerRole.UNKNOWN), n, n < 4) for n in (2, 3, 4)]
    verdict = judge([MemberHealth(Endpoint("a"), leader, 1, True), *unasked])
    assert verdict.sentences[1].startswith("With 2 of 3 voters confirmed")


def test_health(client, replies):
    (member,), verdict, notes, *_ = health_of(client)
    assert (member.id, member.role, verdict.level, notes) == (1, "standalone", Level.HEALTHY, [])
    assert (member.stats.watches, member.stats.data_size) == (3, 800)
    assert members.report(client, membership.read(client)).data["quorum"]["up"] == 1
    del replies["mntr"]
    assert "add mntr to four_letter_word_allow_list" in health_of(client).notes[0]
    replies["isro"] = "ro"
    assert health_of(client).members[0].role is ServerRole.OBSERVER


def test_sessions(client, replies):
    report = sessions.report(client, SessionReader(client).read())
    connected, waiting = report.data["sessions"]
    assert (connected["session"], connected["address"]) == ("0x1f", "10.0.0.7:40112")
    assert (connected["queued"], connected["ephemerals"]) == (None, ["/a", "/b"])
    assert (waiting["session"], waiting["address"]) == ("0x20", None)
    assert "\tList\t2 ms\t-\t2\t" in list(report.plain())[2]
    del replies["dump"]
    assert "four_letter_word_allow_list" in str(SessionReader(client).read().dumped_at)


def test_no_watches_is_not_confused_with_a_refusal(client, replies):
    for by_session in True, False:
        assert server_watches.read(client, by_session=by_session).held == {(31, "/a"), (32, "/a")}
    replies.update(wchp="", cons="")
    assert server_watches.read(client, by_session=False).held == set()
    del replies["wchp"], replies["wchc"]
    with pytest.raises(ZkuiError, match="Add wchp to four_letter_word_allow_list"):
        server_watches.read(client, by_session=False)


def test_keepers_own_words_are_sent(client, replies):
    replies["csnp"] = "42"
    queries, hosts = AdminQueries(client.profile, Credentials()), client.profile.hosts
    assert words.run(queries, words.parse("csnp"), hosts, confirmed=False) == {hosts[0]: "42"}
