"""The parsers of `cons`, `dump`, `wchp` and `wchc`, on what those could print."""

import contextlib

from hypothesis import given
from hypothesis import strategies as st

from zkui.connections.profile import Endpoint
from zkui.ensemble import client_listings as listings
from zkui.ensemble.quorum_change import parse_member, spell
from zkui.errors import InputError, ZkuiError
from zkui.znodes.stat import hex_id

PARSERS = listings.connections, listings.dump, listings.watches_by_path, listings.watches_by_session

ids = st.integers(-(2**63), 2**63 - 1).filter(bool)
ports = st.integers(1, 65535)
nodes = st.text("ab /:0x,=()\u2028é", min_size=1).map("/{}".format)
owned = st.dictionaries(ids, st.lists(nodes, min_size=1, max_size=4, unique=True), max_size=4)


def indented(groups, suffix=""):
    return "".join(f"{k}{suffix}\n" + "".join(f"\t{x}\n" for x in v) for k, v in groups.items())


@given(ids, st.ip_addresses(), ports, st.booleans(), st.sampled_from(["", "name"]))
def test_a_connection(session, ip, port, brackets, name):
    host = f"[{ip.exploded}]" if brackets and ip.version == 6 else ip.exploded
    (found,) = listings.connections(
        f" {name}/{host}:{port}[1](queued=3,recved=9,sent=8,sid={hex_id(session)},lop=PING,est=5,"
        "to=4000,lzxid=0xffffffffffffffff,lresp=7,llat=1,minlat=0,avglat=2,maxlat=6)\n"
        " /127.0.0.1:1[0](queued=0,recved=1,sent=0)\n\n"
    )
    assert found == (session, str(Endpoint(str(ip), port)), "PING", 4000, 5, 3, 9, 8, 1, 2, 6)


@given(owned, st.booleans())
def test_a_dump(ephemerals, follower):
    line = "{}\t4000ms\n" if follower else "1 expire at Mon Jan 04 10:00:00 UTC 2027:\n\t{}\n"
    text = (
        "SessionTracker dump:\nSession Sets (1)/(1):\n"
        + "".join(line.format(hex_id(session)) for session in ephemerals)
        + "ephemeral nodes dump:\nSessions with Ephemerals (1):\n"
        + indented({hex_id(k): v for k, v in ephemerals.items()}, ":")
        + "Connections dump:\n1 expire at noon:\n\tip: /127.0.0.1:5 sessionId: 0x0\n"
    )
    assert listings.dump(text) == (
        dict.fromkeys(ephemerals, 4000 if follower else None),
        {session: sorted(paths) for session, paths in ephemerals.items()},
    )


@given(owned)
def test_watches_either_way(watched):
    held = {(session, path) for session, paths in watched.items() for path in paths}
    by_path = {path: [hex_id(s) for s, p in held if p == path] for _, path in held}
    by_session = {hex_id(session): paths for session, paths in watched.items()}
    assert listings.watches_by_path(indented(by_path) + "\n") == held
    assert listings.watches_by_session(indented(by_session) + "\n") == held


@given(st.sampled_from(PARSERS), st.text() | st.dictionaries(st.text(), st.none()))
def test_a_strange_answer_is_a_problem_and_no_crash(parse, reply):
    found = listings.parsed(parse, reply)
    assert isinstance(found, ZkuiError) or not found


@given(
    st.from_regex(
        r"[0-9]{1,3}=(h|\[::1\])(:[0-9]{1,5}){2}(:observer)?;[0-9]{1,5},?", fullmatch=True
    )
)
def test_a_member_is_spelt_as_it_is_read(text):
    with contextlib.suppress(InputError):
        member = parse_member(text)
        assert "," not in text
        assert parse_member(spell(member)) == member
