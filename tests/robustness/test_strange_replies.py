"""Whatever a server or an application wrote gives a result, or a ZkuiError."""

import gzip
import json
import struct
from contextlib import suppress
from functools import partial

from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.mutations import mutated, mutated_json
from zkui.applications.known_systems import SYSTEMS
from zkui.applications.lock_names import holders_among
from zkui.connections import replies, requests
from zkui.connections.profile import Endpoint, Profile, Secret
from zkui.connections.sasl.digest_md5 import DigestMd5
from zkui.connections.sasl.mechanism import LoginFailed
from zkui.ensemble import client_listings as listings
from zkui.ensemble import member_addresses as roster
from zkui.ensemble import server_stats as vitals
from zkui.ensemble.membership import Membership
from zkui.errors import ZkuiError
from zkui.writes import preview
from zkui.znodes import changes, paths
from zkui.znodes.acl import OPEN
from zkui.znodes.codecs import decode, solr
from zkui.znodes.codecs.showing import present_decoded
from zkui.znodes.node import Node
from zkui.znodes.quota import parse_figures, spell_quota


def sized(data):
    return struct.pack("!i", len(data)) + data


def part(kind):
    return struct.pack("!i?i", kind, False, 0)


HEADER, STAT, TWO = bytes(replies.BODY), bytes(68), struct.pack("!i", 2)
NAMES = TWO + sized(b"a") + sized("é".encode())
FAILED = part(-1) + struct.pack("!i", -101)
WIRE = [
    (replies.number, TWO),
    (replies.stat, STAT),
    (replies.value, sized(b"data") + STAT),
    (replies.names, NAMES),
    (replies.names_and_stat, NAMES + STAT),
    (replies.acl_and_stat, requests.encode_acl(OPEN * 2) + STAT),
    (replies.created_name, sized(b"/a/b")),
    (replies.identities, TWO + (sized(b"ip") + sized(b"::1")) * 2),
    (replies.multi, part(1) + sized(b"/a") + part(5) + STAT + FAILED + requests.MULTI_END),
    (partial(replies.multi_read, count=2, read_at=replies.names_at), part(8) + NAMES + FAILED),
]
CONS = (
    " /127.0.0.1:5[1](queued=3,recved=9,sent=8,sid=0x1f,lop=PING,est=5,to=4000,llat=1,avglat=2,"
    "maxlat=6)\n"
)
DUMP = "0x1f\t4000ms\nephemeral nodes dump:\n0x1f:\n\t/a\n"
LISTINGS = [
    (listings.connections, mutated(CONS)),
    (listings.dump, mutated(DUMP)),
    (listings.watches_by_path, mutated("/a\n\t0x1f\n")),
    (listings.watches_by_session, mutated("0x1f\n\t/a\n")),
    (listings.watches_by_path, mutated_json({"path_to_session_ids": {"/a": [31]}})),
    (listings.watches_by_session, mutated_json({"session_id_to_watched_paths": {"31": ["/a"]}})),
]
CONFIG = "server.1=zk1:2888:3888:participant;0.0.0.0:2181\nserver.2=[::1]:1:2|b:1:2;3\nversion=1f"
REGISTRATIONS = [
    {"name": "a", "address": "::1", "port": 80, "sslPort": None, "payload": {"@class": "x"}},
    {"host": "k", "port": 9092, "endpoints": ["SSL://k:9093"]},
]
PLACES = [
    "/services/a/host:80",
    "/brokers/ids/1",
    "/solr/live_nodes/host:8983_solr",
    "/dubbo/a.B/providers/dubbo%3A%2F%2Fme%40host%3A20880%2Fa.B%3Fx%3D1",
]
LOCKS = [f"_c_{'a' * 36}-lock-0000000001", f"{'a' * 32}__rlock__-000000002", "n_0000000003"]
VALUES = [
    b"\xac\xed\0\x05t\0\x08hi\xed\xa0\xbd\xed\xb8\x80",
    b"\xff\0\0\0\x02hbPBUF\x0a\x05\x0a\x03abc\x10\x96\x01\x1d\0\0\x80\x3f",
    solr.wrap(b'{"at": 1700000000123, "b": [1, {}]}'),
    gzip.compress(b"<a b='c'><!-- d --><e/>f</a>", mtime=0),
    b'{"at": 1700000000123, "b": ["\\ud800", {}]}',
    b"<?xml version='1.0'?><a b='c'><![CDATA[d]]><e/>f</a>",
    "a = 你好\n".encode("gbk"),
]


@given(st.sampled_from(WIRE).flatmap(lambda w: st.tuples(st.just(w[0]), mutated(w[1]))))
@example((replies.names, b"\x7f\xff\xff\xff\xff\xff\xff\xfc"))
def test_a_wire_reply(case):
    read, body = case
    with suppress(ZkuiError, replies.PartFailed):
        assert read(HEADER + body) is not None


@given(st.sampled_from(LISTINGS).flatmap(lambda each: st.tuples(st.just(each[0]), each[1])))
def test_a_listing(case):
    assert listings.parsed(*case) is not None


@given(mutated(f"clientPort=2181\nserverId=1\nmembership: \n{CONFIG}"))
def test_the_ensembles_configuration(text):
    vitals.read_conf(text)
    members = Membership.of((text.encode(), None)).members
    # By address, so that no name is looked up.
    seats = roster.addresses_of(members, Profile("p", (Endpoint("127.0.0.1"),)))
    assert len(seats) == len(members)


@given(mutated("count=5,bytes=-1=;byteHardLimit=9;countHardLimit=-1"))
def test_a_quota_reads_back_as_it_is_respelt(text):
    with suppress(ZkuiError):
        figures = parse_figures("/q", text.encode())
        assert parse_figures("/q", spell_quota(figures).encode()) == figures


@given(mutated(b'realm="zk-sasl-md5",nonce="a+b/c=",charset=utf-8'), st.none() | st.binary())
def test_no_challenge_logs_in_a_server_without_the_password(challenge, verdict):
    answers = iter([challenge, verdict])
    with suppress(LoginFailed):
        DigestMd5("ops", Secret("pw")).log_in("zk", lambda _: next(answers))
        raise AssertionError("logged in")


@given(mutated(*PLACES) | st.sampled_from(PLACES), mutated_json(*REGISTRATIONS))
def test_a_registration(path, fields):
    node = Node(path, json.dumps(fields).encode())
    for registry in filter(None, (system.registry for system in SYSTEMS)):
        if registry.candidates(paths.parent(path), [paths.name(path)]):
            found = registry.describe(node)
            assert found is None or isinstance(found.address, str | None)


@given(st.lists(mutated(*LOCKS) | st.sampled_from(LOCKS), max_size=4))
def test_the_names_in_a_lock(names):
    legal = [name for name in names if not paths.ILLEGAL.search(name)]
    assert holders_among(legal) <= set(legal)


@given(mutated(*VALUES), st.sampled_from(VALUES))
def test_an_encoded_value_is_shown_and_compared(data, old):
    shown = [*present_decoded(decode(data)).lines, changes.describe(old, data)]
    shown += (line.text for line in preview.value_diff(old, data))
    assert b"\x1b" not in "".join(shown).encode()
