import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zkui.trees.line_diff import edits
from zkui.trees.long_line_diff import changed_parts
from zkui.writes import preview
from zkui.writes.plan import Action, Change, Plan


def diff(old, new):
    return [line.text[4:] for line in preview.value_diff(old, new)]


@given(*[st.lists(st.sampled_from("aaabbcdefghijk"), max_size=30)] * 2)
def test_the_edits_turn_old_into_new(old, new):
    result = list(old)
    for gone, come in reversed(list(edits(old, new))):
        result[gone.start : gone.stop] = new[come.start : come.stop]
    assert result == new


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (None, b"", ["- (null)", "+ (empty)"]),
        (b"a\n", b"a\r\n", ["- a", r"+ a\r"]),
        (b"a", b"a  ", ["- a", "+ a··"]),
        (b"a", b"a\n", ["+ (newline at the end)"]),
        (b"a b", "\ufeffa\xa0b".encode(), ["- a b", r"+ \ufeffa\xa0b"]),
        ("é".encode(), "e\u0301".encode(), [r"- '\xe9'", r"+ 'e\u0301'"]),
        (b"\\t", b"\t", [r"- '\\t'", r"+ '\t'"]),
        (b"a", b"\0", ["- a", "+ (binary, 1 byte, CRC-32 d202ef8d)"]),
        (b"1\n2\n3\n4\n5", b"1\n2\n3\n4\n6", ["  (line 3)", "  3", "  4", "- 5", "+ 6"]),
    ],
)
def test_differences_can_be_seen(old, new, shown):
    assert diff(old, new) == shown


def test_a_long_line_is_shown_around_its_difference():
    side = "x" * 500_000
    shown = diff(f"{side}1{side}".encode(), f"{side}2{side}".encode())
    assert shown == [f"- …{side[:40]}1{side[:40]}…", f"+ …{side[:40]}2{side[:40]}…"]


def test_a_megabyte_of_repeated_lines_gives_a_short_diff():
    middle = b"a\nb\n" * 250_000
    shown = diff(b"1\n" + middle + b"1\n", b"2\n" + middle + b"2\n")
    assert [line for line in shown if line[0] != " "] == ["- 1", "+ 2"] * 2


@given(st.text(), st.text().map(str.encode) | st.binary(), st.text().map(str.encode))
def test_every_line_is_printable(name, old, new):
    for action in Action:
        change = Change(action, f"/{name}\x1b", data=new + b"\x1b[2J", old_data=old)
        assert all(line.text.isprintable() for line in preview.lines(change, Plan("")))


def test_text_in_another_charset_is_compared_by_line():
    old, new = (f"greeting=你好\nport={port}\n".encode("gbk") for port in (1, 2))
    assert [line.text.strip() for line in preview.value_diff(old, new)] == [
        r"greeting=\xc4\xe3\xba\xc3",
        "- port=1",
        "+ port=2",
    ]


@pytest.mark.parametrize("separator", [",", ""])
def test_changes_far_apart_in_one_line_are_shown_apart(separator):
    chance = random.Random(1)
    items = [chance.randbytes(8).hex() for _ in range(20_000)]
    old = separator.join(items)
    items[10], items[9_000], items[-10] = "FIRST", items[9_000] + "SECOND", "THIRD"
    shown = diff(old.encode(), separator.join(items).encode())
    assert [line[0] for line in shown] == list("---+++")
    assert all(map(str.__contains__, shown[3:], ("FIRST", "SECOND", "THIRD")))
    assert max(map(len, shown)) < 120


def test_a_long_line_is_cut_though_a_line_is_added_beside_it():
    side = "x" * 5_000
    shown = diff(f"{side}1".encode(), f"# new\n{side}2".encode())
    assert shown == [f"- …{side[:40]}1", "+ # new", f"+ …{side[:40]}2"]


@given(st.lists(st.tuples(st.sampled_from(["", "X", "XY,"]), st.integers(0, 150)), max_size=8))
def test_every_insertion_is_in_a_changed_part(steps):
    kept = ["ab, 0" * 30] * len(steps)
    old = "".join(text[:n] for text, (_, n) in zip(kept, steps, strict=True))
    new = "".join(added + text[:n] for text, (added, n) in zip(kept, steps, strict=True))
    assert sum(now.count("X") for _, now in changed_parts(old, new)) == new.count("X")
