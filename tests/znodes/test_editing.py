import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.widgets.text_area import Document

from zkui.trees.line_merge import has_marks, merge
from zkui.znodes.editing import InlineText, breakage, obstacle

PIECES = ["a", "é", "\t", "\n", "\r\n", "\r", "\ufeff", "\x0c", "\x85", "\u2028", "\x1b"]
LINES = st.lists(st.sampled_from("abcd"), max_size=8).map("\n".join)


@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_what_is_edited_inline_comes_back_exactly(text):
    if obstacle(text.encode()) is None:
        inline = InlineText.of(text)
        assert inline.encode(Document(inline.text).text) == text.encode()
        assert "\x1b" not in inline.text


@pytest.mark.parametrize(
    "content", [b"\0", b"\xff", b"a\r\nb\n", b"\x1b[2J", b"x" * 10_001, b"x\n" * 50_001]
)
def test_what_is_not_edited_inline(content):
    assert obstacle(content)


@pytest.mark.parametrize(
    ("kind", "valid", "broken"),
    [
        ("JSON", b'\xef\xbb\xbf{"a":1}', b'{"a":1,}'),
        ("XML", b"<a/>", b"<a>"),
        ("YAML", b"a: 1\r\nb: 2\r\n", b"a: [1\nb: 2\n"),
    ],
)
def test_only_new_breakage_is_reported(kind, valid, broken):
    assert f"valid {kind}" in breakage(valid, broken)
    assert breakage(valid, valid + b" ") is None
    assert breakage(broken, broken + b" ") is None


@given(LINES, LINES)
def test_a_merge_with_one_real_change_is_that_change(base, changed):
    assert merge(base, base, changed) == merge(base, changed, base) == changed
    assert merge(base, changed, changed) == changed


def test_a_merge_keeps_both_sides():
    assert merge("a\r\nb\r\nc", "0\r\nA\r\nb\r\nc", "a\r\nb\r\nC") == "0\r\nA\r\nb\r\nC"
    clash = merge("a\nb", "a\nT", "a\nY")
    assert clash == "a\n<<<<<<< theirs\nT\n=======\nY\n>>>>>>> yours"
    assert has_marks(clash.encode())
