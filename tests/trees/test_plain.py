"""Plain nested YAML, such as Spring's application.yml."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export import limits
from zkui.sources.export.reader import read_file
from zkui.znodes.node import Node, Presence


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "application.yml").write_bytes(text.encode())
        return read_file(tmp_path / "application.yml", Job())

    return read


def leaves(snapshot):
    return {n.path: n.data for n in snapshot.nodes if n.presence is Presence.PERSISTENT}


def test_mappings_are_implied_and_nothing_has_an_acl(read):
    snapshot = read("server:\n  port: 8080\n")
    assert (snapshot.root, snapshot.knows_root) == ("/", False)
    assert snapshot.nodes == [
        Node("/", b"", presence=Presence.IMPLIED),
        Node("/server", b"", presence=Presence.IMPLIED),
        Node("/server/port", b"8080"),
    ]


@pytest.mark.parametrize("text", ["on", "010", "1.10", "2027-01-04", "1e3", "${HOST:db}", ""])
def test_scalars_are_as_typed(read, text):
    assert leaves(read(f"key: {text}\n")) == {"/key": text.encode()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: null\nb: 'null'\nc: !!binary /w==", {"/a": None, "/b": b"null", "/c": b"\xff"}),
        ("a: [x, {b: y}, [z]]", {"/a[0]": b"x", "/a[1]/b": b"y", "/a[2][0]": b"z"}),
        ("a: []", {"/a": b""}),
        ("log:\n  com.a: X\n  com.a.b: Y", {"/log/com.a": b"X", "/log/com.a.b": b"Y"}),
        ("map:\n  '[a.b]': x", {"/map[a.b]": b"x"}),
        ("a: &a {x: 1}\nb: {x: 2, <<: *a}", {"/a/x": b"1", "/b/x": b"2"}),
        ("b: {<<: [{x: 1}, {x: 2, y: 3}]}", {"/b/x": b"1", "/b/y": b"3"}),
        ("a: &v 1\nb: *v\n'<<': 2", {"/a": b"1", "/b": b"1", "/<<": b"2"}),
        ("\ufeff# top\r\n---\r\na: 1\r\n---\r\n# end\r\n", {"/a": b"1"}),
        ("a: 1\nzkui: 1", {"/a": b"1", "/zkui": b"1"}),
        ("zkui:\n  port: 1", {"/zkui/port": b"1"}),
        ("root: /data\nnodes: [a]", {"/root": b"/data", "/nodes[0]": b"a"}),
    ],
)
def test_layout(read, text, expected):
    assert leaves(read(text)) == expected


BOMB = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 10}]\n" for n in range(20))
CHAIN = "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(200))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb/c: 2", "line 2: the key 'b/c' has a /"),
        ("a: 1\n..: 2", "line 2: invalid path"),
        ("a: 1\n'': 2", "line 2: a key is empty"),
        ("a: 1\n😀: 2", "line 2: .*U\\+1F600"),
        ("a: 1\na: 2", "line 2: duplicate key 'a'"),
        ("a: 1\nb: {{ template }}", "line 2: a key must be text"),
        ("a: 1\n<<: 2", "line 2: << takes a mapping"),
        ("a: &a [*a]", "line 1: this alias"),
        ("a:\n  port:\xa080", "line 2: a no-break"),
        ("a:\n\xa0\xa0port: 80", "line 2: a no-break"),
        ("- a", "line 1: neither an export nor configuration"),
        ("a=1\nb=2", "line 1: neither an export nor configuration"),
        ("{}", "line 1: the file holds no nodes"),
        ("k0: &k0 x\n" + BOMB, "line 7: aliases expand"),
        ("k0: &k0 x\n" + CHAIN, "nested deeper"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_number_of_values_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_NESTED_VALUES", 5)
    with pytest.raises(InputError, match="limit of 5 values"):
        read("a: [[1, 2], [3, 4], [5, 6]]")


def mappings(values):
    return st.dictionaries(st.text("abc-1", min_size=1), values, min_size=1, max_size=3)


def properties(name, value):
    if isinstance(value, str):
        yield name[1:], value.encode()
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from properties(f"{name}[{index}]", item)
    else:
        for key, item in value.items():
            yield from properties(f"{name}.{key}", item)


@given(config=mappings(st.recursive(st.text(), lambda v: mappings(v) | st.lists(v, min_size=1))))
def test_paths_spell_the_properties_of_the_file(read, config):
    found = leaves(read(yaml.safe_dump(config)))
    assert {path[1:].replace("/", "."): data for path, data in found.items()} == dict(
        properties("", config)
    )
