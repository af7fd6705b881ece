import gzip
import random
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zkui.demo.sample_values import hbase_master
from zkui.errors import InputError
from zkui.writes.preview import LineStyle, value_diff
from zkui.znodes import changes, percent_encoding, units
from zkui.znodes.codecs import decode, protobuf, registry, searchable_text, solr
from zkui.znodes.codecs.showing import present_decoded
from zkui.znodes.values import ValueForm, present

JAVA = b"\xac\xed\0\x05t\0\x02hi"
COMPRESSORS = [gzip.compress, zlib.compress, solr.wrap]
BEGINNINGS = [b"", b"\n", JAVA[:5], *(m for codec in registry.CODECS for m in codec.MAGIC)]


@given(
    st.sampled_from(BEGINNINGS),
    st.binary(),
    st.sampled_from([bytes, *COMPRESSORS]),
    st.sampled_from([None, "gbk", "utf-16", "utf-7", "latin-1"]),
)
def test_any_bytes_give_a_result(beginning, rest, outer, charset):
    data = outer(beginning + rest)
    value = decode(data, charset)
    assert value.encode(value.content) == data
    assert not (value.problem and value.editable)
    assert isinstance(searchable_text(data), str)
    for form in ValueForm:
        shown = present_decoded(value, form)
        assert "\x1b" not in "".join([shown.label, shown.problem, *shown.lines])


@given(st.lists(st.sampled_from(COMPRESSORS), max_size=3), st.text())
def test_an_edit_goes_back_through_every_layer(layers, text):
    data = JAVA
    for compress in layers:
        data = compress(data)
    value = decode(data)
    saved = value.encode(text.encode())
    assert (decode(saved).label, decode(saved).content) == (value.label, text.encode())
    assert searchable_text(saved) == text


@pytest.mark.parametrize("data", [None, b"", b"x^2 + y^2", "xڀ".encode(), b"PBUFFER", b"\n\x20hi"])
def test_plain_data_is_left_alone(data):
    value = decode(data)
    assert (value.label, value.content, value.problem, value.editable) == ("", data, None, True)


@pytest.mark.parametrize("level", [1, 5, 6, 9])
def test_zlib_keeps_its_header(level):
    data = zlib.compress(b"old", level)
    assert decode(data).encode(b"new")[:2] == data[:2]


def test_joined_gzip_streams_are_one_value():
    assert decode(gzip.compress(b"a") + gzip.compress(b"b")).content == b"ab"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (gzip.compress(b"hello", mtime=0)[:-3], "cut short"),
        (gzip.compress(b"hello", mtime=0)[:-8] + bytes(8), "damaged"),
        (gzip.compress(b"", mtime=0) * 65, "more than 64"),
        (zlib.compress(b"hello") + b"!", "1 unknown byte"),
        (solr.wrap(b"hello")[:-8] + solr.wrap(b"hi")[-8:], "trailer"),
        (JAVA[:-1], "cut short"),
        (JAVA[:5] + b"\0\x03\xed\xa0\x80", "not valid text"),
        (hbase_master()[:-1], "cannot be read"),
    ],
)
def test_damage_is_shown_as_hex_with_its_reason(data, reason):
    value = decode(data)
    shown = present_decoded(value)
    assert reason in shown.problem
    assert shown.binary == data
    with pytest.raises(InputError, match="read-only"):
        value.encode(b"other")


def test_layers_have_a_limit():
    data = b"core"
    for _ in range(registry.MOST_LAYERS):
        data = gzip.compress(data)
    assert decode(data).content == b"core"
    assert "more than 4 layers" in decode(gzip.compress(data)).problem


@pytest.mark.parametrize("frame", [15, 31])
@pytest.mark.parametrize("outer", [bytes, gzip.compress])
def test_inflation_stops_at_the_limit(frame, outer):
    stream = zlib.compressobj(wbits=frame)
    first, more = (stream.compress(bytes(10**6)) + stream.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    gigabyte = outer(first + more * 999)
    tracemalloc.start()
    try:
        problem = decode(gigabyte).problem
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "limit of 32.0 MB" in problem
    assert peak < 2.5 * registry.MOST_INFLATED


@given(st.integers(0, 200), st.integers(0, 200))
def test_the_limit_is_exact_and_covers_joined_streams(first, second):
    value = decode(gzip.compress(b"a" * first) + gzip.compress(b"b" * second), limit=200)
    assert bool(value.problem) == (first + second > 200)


def test_protobuf_with_and_without_hbase_framing():
    lines = '1:\n  1: "hbase1.example.com"\n  2: 16000\n2: 0\n3: 16010'
    bare = hbase_master().partition(b"PBUF")[2]
    for data, label in (hbase_master(), "HBase protobuf"), (bare, "protobuf"):
        value = decode(data)
        assert (value.label, value.text, value.editable) == (label, lines, False)


def test_protobuf_numbers():
    data = b"\x08" + b"\xff" * 9 + b"\x01" + b"\x15\0\0\xc0\x3f" + b"\x1a\x02\0\xff"
    assert decode(data).text == "1: -1\n2: 1069547520  # or 1.5\n3: bytes 00 ff"


def test_protobuf_depth_is_bounded():
    data = b"\x08\x01"
    for _ in range(30):
        data = b"\x08\x01\x12" + bytes([len(data)]) + data
    last = decode(data).text.splitlines()[-1]
    assert last.startswith("  " * protobuf.DEEPEST + "2: bytes ")


@pytest.mark.parametrize("length", [2, 4, 8, 16, 32, 256])
def test_random_bytes_are_hardly_ever_protobuf(length):
    chance = random.Random(length)
    assert sum(decode(chance.randbytes(length)).label == "protobuf" for _ in range(5000)) <= 2


@pytest.mark.parametrize("name", ["zlib", "base64", "rot13", "unicode_escape", "idna", "x", "\0"])
def test_only_charsets_can_be_named(name):
    with pytest.raises(InputError, match="is not a charset"):
        decode(b"a", name)


def test_a_charset_applies_inside_compression():
    value = decode(gzip.compress("你好".encode("gbk")), "gbk")
    assert (value.label, value.text) == ("gzip · GBK", "你好")
    assert gzip.decompress(value.encode("再见".encode())) == "再见".encode("gbk")


@pytest.mark.parametrize(("charset", "lacking"), [("gbk", "😀"), ("shift_jis", "¥")])
def test_a_character_that_the_charset_lacks_is_refused(charset, lacking):
    with pytest.raises(InputError, match=f"has no '{lacking}'.*line 2"):
        decode(b"a", charset).encode(f"a\nb{lacking}c".encode())


def test_text_that_would_not_be_written_back_the_same_is_read_only():
    assert not decode(b"\x87\x90", "cp932").editable


def test_diffs_and_events_compare_the_content():
    old, new = gzip.compress(b'{"a":1}'), gzip.compress(b'{"a":2}')
    assert changes.describe(old, new) == "a 1 → 2"
    assert changes.preview(new) == 'gzip: {"a":2}'
    lines = [line.text.strip() for line in value_diff(old, new)]
    assert lines == ["(gzip)", '- {"a":1}', '+ {"a":2}']


@pytest.mark.parametrize("content", [b"", b"same", b"\0\1"])
@pytest.mark.parametrize("other", [bytes, zlib.compress, lambda c: gzip.compress(c, mtime=1)])
def test_a_change_of_encoding_alone_is_a_difference(content, other):
    old, new = gzip.compress(content, mtime=0), other(content)
    lines = list(value_diff(old, new))
    gone, come = (
        [t[6:] for style, t in lines if style is side] for side in (LineStyle.OLD, LineStyle.NEW)
    )
    assert gone != come
    assert changes.describe(old, new).startswith("same content, ")


def test_epoch_milliseconds_get_a_time():
    data = b'{"n":1700000000123,"s":"1700000000123","l":[1700000000123],"size":1099511627776,'
    data += b'"id":"a 1700000000123","long":17000000001234}'
    timed = [line for line in present(data).lines if "//" in line]
    assert len(timed) == 3
    assert all(line.endswith(units.moment(1700000000123)) for line in timed)
    assert "//" not in present(data, ValueForm.RAW).lines[0]


@pytest.mark.parametrize("name", ["100%", "a%20b", "dubbo%3A%2F%2F%ff"])
def test_only_encoded_urls_are_decoded(name):
    assert percent_encoding.readable_name(name) == name
