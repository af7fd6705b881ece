"""Which paths a scope's globs exclude."""

import itertools

import pytest

from zkui.znodes import paths
from zkui.znodes.scope import Scope

NAMES = ("a", "b", "ab")
INNER = [
    "/" + "/".join(names) for depth in (1, 2, 3) for names in itertools.product(NAMES, repeat=depth)
]


@pytest.mark.parametrize("glob", ["b", "b/", "/b", "a/b", "/a/b", "/old/b", "/old", "/", "ab"])
@pytest.mark.parametrize(("top", "tops"), [("/", ()), ("/a", ()), ("/a", ("/old",))])
def test_a_plain_glob_excludes_the_same_beside_a_wildcard_that_matches_nothing(glob, top, tops):
    below = [paths.under(top, inner) for inner in INNER]
    alone, beside = (Scope(globs, tops=tops).excluder(top) for globs in [(glob,), (glob, "x*")])

    assert list(filter(alone, below)) == list(filter(beside, below))


def test_a_plain_glob_is_a_whole_name_or_path():
    is_excluded = Scope(("b", "/a/a")).excluder("/")

    assert list(filter(is_excluded, ["/b", "/ab", "/a/b", "/a/a", "/ab/a/a"])) == [
        "/b",
        "/a/b",
        "/a/a",
    ]
