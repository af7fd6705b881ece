import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zkui.znodes.pretty_printing import Syntax, detect, lay_out
from zkui.znodes.values import ValueForm, present

awkward = st.text(' a\\"{}[],:\né', max_size=6)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | awkward,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=3),
    max_leaves=10,
)
xml_content = st.recursive(
    st.sampled_from(["x y", "&lt;", "<e/>", "<!-- it's <a> -->", "<![CDATA[<b>]]>", "<?p >?>"]),
    lambda inner: st.lists(inner, max_size=3).map(lambda parts: f"<a k='>'>{''.join(parts)}</a>"),
    max_leaves=10,
)


def without_spaces(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        ('\ufeff {"a": 1}\r\n', Syntax.JSON),
        ("[" + "9" * 5000 + "]", Syntax.JSON),
        ("<?xml version='1.0' encoding='GBK'?><a/>", Syntax.XML),
        ("# note\r\na.b=1\r\n\r\nc = 2\r\n", Syntax.PROPERTIES),
        ("---\nserver:\n  port: 1\n", Syntax.YAML),
        ('{"a": ', Syntax.TEXT),
        ("<a>", Syntax.TEXT),
        ("10.0.0.1:9092", Syntax.TEXT),
        ("jdbc:postgresql://db/orders?ssl=true", Syntax.TEXT),
        ("dGVzdA==", Syntax.TEXT),
        ("dGVzdHM=\n", Syntax.TEXT),
        ("[" * 100_000, Syntax.TEXT),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_detects(text, syntax):
    assert detect(text) is syntax


@given(json_values, st.sampled_from([None, 0, "\t"]))
def test_json_is_laid_out_as_the_standard_library_would(value, indent):
    stored = json.dumps([value], indent=indent)
    assert detect(stored) is Syntax.JSON
    assert list(lay_out(stored, Syntax.JSON)) == json.dumps([value], indent=2).split("\n")


def test_json_keeps_what_a_parser_would_lose():
    stored = r'{"a":1.10,"a":1E400,"b":"\u00e9\/","c":-0}'
    assert without_spaces("".join(lay_out(stored, Syntax.JSON))) == stored


@given(
    st.sampled_from(["", '<!DOCTYPE r [<!ENTITY e "y">]>', "<!DOCTYPE r [<!--'-->]>"]), xml_content
)
def test_xml_keeps_its_tokens(prolog, content):
    stored = f"{prolog}<r>{content}</r>"
    assert detect(stored) is Syntax.XML
    shown = "\n".join(lay_out(stored, Syntax.XML))
    assert without_spaces(shown) == without_spaces(stored)
    assert ElementTree.fromstring(shown).tag == "r"


def test_xml_on_one_line_is_indented():
    lines = list(lay_out("<a><b>x</b><c/></a>", Syntax.XML))
    assert lines == ["<a>", "  <b>x</b>", "  <c/>", "</a>"]


@given(st.text("ab.=#: \n\\", max_size=30))
def test_properties_and_text_keep_their_tokens(text):
    assert without_spaces("".join(lay_out(text, detect(text)))) == without_spaces(text)


@given(st.binary(max_size=20) | st.text().map(str.encode), st.sampled_from(ValueForm))
def test_any_data_can_be_presented_without_controls(data, form):
    shown = present(data, form)
    assert shown.binary in (b"", data)
    assert not any(letter < " " or "\x7f" <= letter <= "\x9f" for letter in "".join(shown.lines))


def test_labels():
    labels = [present(data).label for data in (None, b"", b"\0", b"\xff", b"\x1b[1m")]
    assert labels == ["null", "empty", "binary", "binary", "text"]


@pytest.mark.parametrize("form", [ValueForm.PRETTY, ValueForm.RAW])
def test_presenting_a_long_value_can_be_given_up_partway(form):
    passed = []

    def checkpoint():
        passed.append(True)
        if len(passed) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        present(json.dumps(list(range(5_000)), indent=1).encode(), form, checkpoint)
