import pytest
from hypothesis import given
from hypothesis import strategies as st

from zkui.znodes.changes import describe
from zkui.znodes.printable import printable


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"a", b"a", "same value"),
        (None, b"", "null → empty"),
        (b"on", b"\0\1", "on → binary, 2 B"),
        (b'{"id":3,"x":1}', b'{"x":1,"id":2}', "id 3 → 2"),
        (
            b'{"a":{"b":1},"c":1}',
            b'{"a":{"b":true},"d":[]}',
            "a.b 1 → true, c removed, d added: []",
        ),
        (b'{"a":1.0}', b'{"a":1.00}', '{"a":1.0} → {"a":1.00}'),
        (b"a=1\nb=2\n", b"a=1\nb=3\n", "line 2: b=2 → b=3"),
        (b"a", b"a\nb", "line 2 added: b"),
        (b"x" * 500 + b"1", b"x" * 500 + b"2", f"…{'x' * 15}1 → …{'x' * 15}2"),
    ],
    ids=range(9),
)
def test_says_what_changed(old, new, said):
    assert describe(old, new) == said


values = st.none() | st.binary() | st.text('{}[]":,1a\n\x1b\u202e', max_size=200).map(str.encode)


@given(values, values)
def test_any_change_fits_one_safe_line(old, new):
    said = describe(old, new)
    assert said == printable(said)
    assert 0 < len(said) < 1000
    assert (said == "same value") == (old == new)


def test_text_in_another_charset_is_described_by_line():
    old, new = (f"greeting=你好\nport={port}\n".encode("gbk") for port in (1, 2))
    assert describe(old, new) == "line 2: port=1 → port=2"
