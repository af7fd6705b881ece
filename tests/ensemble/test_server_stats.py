from hypothesis import given
from hypothesis import strategies as st

from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Endpoint, Profile, Tls
from zkui.ensemble.member_addresses import addresses_of
from zkui.ensemble.membership import members_listed
from zkui.ensemble.server_stats import (
    SERVING,
    ServerRole,
    ServerStats,
    lag,
    read_conf,
    read_srvr,
    with_mntr,
)
from zkui.ensemble.verdict import Level, MemberHealth, judge
from zkui.reports.trends import sparkline

counts = st.integers(0, 2**63 - 1)


@given(
    st.sampled_from([*SERVING, ServerRole.READ_ONLY]),
    counts,
    counts,
    st.sampled_from(["\n", "\r\n"]),
)
def test_srvr_gives_back_what_was_written(role, zxid, number, newline):
    lines = [
        "Zookeeper version: 3.9.3-c26634f, built on 2024-10-17 23:21 UTC",
        "Latency min/avg/max: 0/5.0E-4/12",
        f"Outstanding: {number}",
        f"Zxid: {zxid:#x}",
        f"Mode: {role}",
    ]
    expected = ServerStats(role, "3.9.3", zxid, (0, 0.0005, 12), number)
    assert read_srvr(newline.join(lines)) == expected


@given(st.data())
def test_damaged_replies_give_sound_figures_or_none(ensemble, data):
    def damaged(word):
        reply = four_letter(ensemble.members[1].endpoint, word, via=None)
        start = data.draw(st.integers(0, 500))
        return reply[:start] + data.draw(st.text()) + reply[start + data.draw(st.integers(0, 9)) :]

    stats = with_mntr(read_srvr(damaged("srvr")) or ServerStats(ServerRole.DOWN), damaged("mntr"))
    conf = read_conf(damaged("conf"))
    for figure in (stats.zxid, stats.znodes, stats.watches, stats.data_size, conf.id):
        assert figure is None or figure >= 0
    for address in addresses_of(members_listed(conf.membership), ensemble.profile):
        assert address.endpoint is None or 0 < address.endpoint.port < 65536


def test_lag_does_not_count_epochs():
    assert lag(0x2_0000_0003, 0x2_0000_0005) == 2
    assert lag(0x2_0000_0006, 0x2_0000_0005) == 0
    assert lag(0x1_0000_0099, 0x2_0000_0000) == 0
    assert lag(0x3_0000_0000, 0x2_0000_0000) is None


def test_where_members_are_asked():
    members = members_listed(
        "server.1=a:1:2:participant;0.0.0.0:2181\n"
        "server.2=[fd00::2]:1:2:participant;[0:0:0:0:0:0:0:0]:2181\n"
        "server.3=c:1:2|d:1:2:observer\n"
        "server.4=e:1:2:participant;127.0.0.1:2181\n"
        "server.5=0.0.0.0:1:2:participant;0.0.0.0:2181\n"
    )

    def places(profile):
        return [
            f"{address.endpoint}{'?' * address.guessed}"
            for address in addresses_of(members, profile)
        ]

    plain = Profile("p", (Endpoint("a", 2000),))
    assert places(plain) == ["a:2181", "[fd00::2]:2181", "c:2000?", "e:2000?", "None"]
    secure = plain._replace(tls=Tls())
    assert places(secure) == ["a:2000?", "[fd00::2]:2000?", "c:2000?", "e:2000?", "None?"]


@given(
    st.lists(st.sampled_from(["up", "down", "unasked"]), max_size=6),
    st.integers(0, 3),
    st.booleans(),
)
def test_observers_and_strange_addresses_never_add_to_what_is_survived(states, extra, granted):
    roles = {"up": ServerRole.FOLLOWER, "down": ServerRole.DOWN, "unasked": ServerRole.UNKNOWN}
    members = [MemberHealth(Endpoint("leader"), ServerStats(ServerRole.LEADER), 0, True)]
    for number, state in enumerate(states, 1):
        endpoint = None if state == "unasked" else Endpoint(f"m{number}")
        members.append(MemberHealth(endpoint, ServerStats(roles[state]), number, True))
    members += [
        MemberHealth(Endpoint("observer"), ServerStats(ServerRole.OBSERVER), 9, False)
    ] * extra
    members += [MemberHealth(Endpoint("balancer"), ServerStats(ServerRole.FOLLOWER))] * extra

    verdict = judge(members, granted_session=granted)

    spare = 1 + states.count("up") - ((len(states) + 1) // 2 + 1)
    assert (verdict.survives or 0) == max(spare, 0)
    assert verdict.level is not Level.HEALTHY or "down" not in states
    if not granted and states.count("down") * 2 >= len(states) + 1:
        assert verdict.level is Level.NOT_SERVING


def test_sparklines_start_at_zero_and_show_gaps():
    assert sparkline([0, 7, None, 4]) == "▁▇·▄"
    assert sparkline([0, 0]) == "▁▁"
