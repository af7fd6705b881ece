import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.exceptions import BadArgumentsError, NoNodeError
from kazoo.protocol.serialization import Create
from kazoo.security import OPEN_ACL_UNSAFE

from tests.support.releases import since
from zkui.znodes import paths

EDGES = "\x00\x1f ~\x7f\x9f\xa0\u202e\ud7ff\ue000\uf8ff\uf900\uffef\ufff0\uffff\U0001f600"
good_paths = st.lists(st.text("ab", min_size=1, max_size=2), max_size=3).map(
    lambda names: "/" + "/".join(names)
)


def is_valid(path):
    try:
        return paths.check(path) == path
    except paths.PathError:
        return False


def server_takes(kazoo, path):
    """Sent as a bare record, since kazoo's own `create` repairs and checks paths."""
    for end in (i for i, letter in enumerate(path) if letter == "/" and is_valid(path[:i])):
        kazoo.ensure_path(path[:end])
    result = kazoo.handler.async_result()
    kazoo._call(Create(path, b"", OPEN_ACL_UNSAFE, 0), result)
    try:
        return result.get(30) == path
    except (BadArgumentsError, NoNodeError):
        return False


def require_agreement(kazoo, path):
    """Before 3.5 a server misses the ends of its own forbidden ranges, which zkui still refuses."""
    missed = not since("3.5") and not set(path).isdisjoint("\x1f\x7f\x9f\uf8ff\ufff0\uffff")
    assert is_valid(path) == (server_takes(kazoo, path) and not missed)


@pytest.mark.parametrize("tail", [*EDGES, "", ".", "..", "...", ".a", "a/", "a//b", "a/./b"])
def test_agrees_with_the_server_at_each_edge(other, root, tail):
    require_agreement(other, f"{root}/{tail}")


@given(tail=st.text(st.sampled_from("a./" + EDGES) | st.characters(codec="utf-8"), max_size=5))
def test_agrees_with_the_server(other, root, tail):
    path = other.create(f"{root}/n", sequence=True) + "/" + tail
    require_agreement(other, path)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("", "it is empty"),
        ("app", "must start with /"),
        ("/app/", "ends with /"),
        ("/a//b", "empty name"),
        ("/a/..", "are not names"),
        ("/a\x1b[2J", "U+001B"),
        ("/\ud800", "U+D800"),
    ],
)
def test_a_refusal_names_its_cause(path, cause):
    with pytest.raises(paths.PathError) as refusal:
        paths.check(path)
    assert cause in str(refusal.value)
    assert str(refusal.value).isprintable()


@given(good_paths, good_paths)
def test_the_parts_of_a_path_fit_together(top, path):
    assert paths.relative(paths.under(top, path), top) == path
    assert paths.is_within(path, top) == (top in (path, *paths.ancestors(path)))
    assert paths.depth(path) == len(list(paths.ancestors(path)))
    assert paths.join(paths.parent(path), paths.name(path)) == path


@given(st.sampled_from(["lock-", "n_"]), st.integers(-(2**31), 2**31 - 1))
def test_reads_every_counter_that_the_server_can_append(prefix, counter):
    assert paths.sequence(f"{prefix}{counter:010d}") == counter


@pytest.mark.parametrize("name", ["", "lock", "broker-12", "n-9999999999"])
def test_other_names_are_not_sequential(name):
    assert paths.sequence(name) is None


@pytest.mark.parametrize(
    "time", ["1700000000", "1700987654321", "1700000123456789", "20270104113313"]
)
def test_a_time_is_not_marked_as_a_counter(time):
    assert not paths.looks_sequential(f"run-{time}")


@pytest.mark.parametrize(
    "name", ["n-0000000007", "n-0999999999", "app1700000000012", "n--2147483648"]
)
def test_a_counter_is_marked(name):
    assert paths.looks_sequential(name)
