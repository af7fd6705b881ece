"""A file is compared in step with the other side, and a live subtree after it."""

import uuid

from hypothesis import given, settings
from hypothesis import strategies as st

from zkui.job import Job
from zkui.sources.export.contents import FileContents
from zkui.sources.export.file_source import FileSource
from zkui.trees.subtree import Subtree
from zkui.writes.differences import differences
from zkui.znodes.scope import EVERYTHING, Scope

PATHS = st.lists(st.sampled_from(["a", "a b", "a-b", "b", "é"]), min_size=1, max_size=3)
TREES = st.dictionaries(PATHS.map("/".join), st.sampled_from([b"", b"1"]), max_size=10)


@settings(max_examples=25)
@given(TREES, TREES, st.sampled_from([EVERYTHING, Scope(("a-b",)), Scope(depth=1)]))
def test_a_file_differs_as_its_subtree_does(client, other, root, old, new, scope):
    a, b = (Subtree(client, other.create(f"{root}/{uuid.uuid4()}")) for _ in "ab")
    for side, tree in (a, old), (b, new):
        for path, data in sorted(tree.items()):
            other.create(f"{side.root}/{path}", data, makepath=True)
    contents = FileContents("file", a.root, list(a.nodes(EVERYTHING, Job())))
    file = Subtree(FileSource(contents, read_once=True), a.root)
    from_file, from_server = (differences(side, b, scope, Job()) for side in (file, a))
    assert (from_file.changes, from_file.unchanged) == (from_server.changes, from_server.unchanged)
