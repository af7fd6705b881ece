"""A server and its export answer alike through `Source`."""

import uuid

import pytest
from kazoo.security import make_acl

from tests.support.clients import client_of
from tests.support.transfers import succeed
from tests.support.trees import OPS_ONLY, plant, plant_children
from tests.support.witness import witness
from zkui.connections.errors import NoAuth, NoNode, ServerError
from zkui.job import Job
from zkui.sources.location import DiskLocation
from zkui.sources.opening import open_side
from zkui.sources.stored import StoredSource
from zkui.trees.search import Findings, Pattern
from zkui.trees.sizes import measure
from zkui.trees.walk import Detail, read_nodes, walk
from zkui.znodes.paths import PathError
from zkui.znodes.scope import Scope

TOP = f"/contract-{uuid.uuid4().hex[:12]}"
# `a-b` and `a.b` sort before `a/x` as plain text, and after it in a tree.
NODES = {"/a/x": b"jdbc:x", "/a/null": None, "/a-b": b"\xff\0", "/a.b": b"", "/é ü": b"007"}
PATHS = [TOP + path for path in ("", "/a", *NODES, "/queue", "/lock", "/narrow", "/wide")]
MISSING = [f"{TOP}/none", f"{TOP}/a/x/below", f"{TOP}-sibling"]
SCOPES = {
    "everything": Scope(),
    "depth": Scope(depth=1),
    "exclude": Scope(exclude=("a", "n0001*")),
    "only": Scope(only=lambda path: "/wide" not in path),
}


@pytest.fixture(scope="module")
def sources(server, tmp_path_factory):
    file = tmp_path_factory.mktemp("contract") / "backup.yaml.gz"
    with witness(server) as kazoo, client_of(server.endpoint) as client:
        plant(kazoo, TOP, NODES)
        plant_children(kazoo, f"{TOP}/wide", 120)
        kazoo.delete(kazoo.create(f"{TOP}/queue/item-", sequence=True, makepath=True))
        kazoo.create(f"{TOP}/lock", b"me", ephemeral=True)
        kazoo.create(f"{TOP}/narrow", acl=[make_acl("world", "anyone", read=True)])
        kazoo.add_auth("digest", "ops:pw")
        kazoo.create(f"{TOP}/secret", b"hidden", acl=OPS_ONLY)
        succeed("export", f"{server.address}:{TOP}", "-o", file, "--ephemeral", "--skip-unreadable")
        yield client, open_side(DiskLocation(file), Job()).source


def recorded(stat):
    """The part of a stat that an export records."""
    return stat.data_length, stat.num_children, stat.next_sequence, stat.is_ephemeral


def each(answers, part):
    return [(type(one), one.path) if isinstance(one, ServerError) else part(one) for one in answers]


def with_stat(answer):
    return answer[0], recorded(answer[1])


def described(nodes):
    return [(n.path, n.presence, n.data, n.acl, n.sequence, list(n.children)) for n in nodes]


def found(source):
    findings = Findings()
    pattern = Pattern("jdbc|ü", is_regex=True, any_case=False)
    findings.gather(walk(source, TOP, Detail.DATA, Job()), pattern)
    return findings.hits, findings.searched, findings.unreadable


READS = {
    "get": lambda source: [with_stat(source.get(path)) for path in PATHS],
    "children": lambda source: [sorted(source.children(path)) for path in PATHS],
    "get_acl": lambda source: [with_stat(source.get_acl(path)) for path in PATHS],
    "exists": lambda source: [bool(source.exists(path)) for path in PATHS + MISSING],
    "stats": lambda source: each(source.stats(PATHS + MISSING), recorded),
    "acls": lambda source: each(source.acls(PATHS + MISSING), with_stat),
    "child_names": lambda source: each(source.child_names(MISSING + PATHS), sorted),
    "values": lambda source: each(source.values([*MISSING, f"{TOP}/secret", *PATHS]), with_stat),
    "read_nodes": lambda source: described(read_nodes(source, PATHS + MISSING, Job())),
    "search": found,
    "sizes": lambda source: list(measure(walk(source, f"{TOP}/a", Detail.STAT, Job()))),
}


@pytest.mark.parametrize("read", READS)
def test_each_read_gives_the_same(sources, read):
    live, stored = map(READS[read], sources)
    assert live
    assert stored == live


@pytest.mark.parametrize("scope", SCOPES)
def test_each_walk_gives_the_same(sources, scope):
    scope = SCOPES[scope]
    live, stored = (described(walk(source, TOP, Detail.ACL, Job(), scope)) for source in sources)
    assert len(live) > 5
    assert stored == live
    assert described(StoredSource.walk(sources[1], TOP, scope, with_data=True)) == live


@pytest.mark.parametrize("read", ["get", "children"])
@pytest.mark.parametrize(
    ("path", "error"),
    [(MISSING[0], NoNode), (f"{TOP}/secret", NoAuth), ("a//b", PathError)],
    ids=["missing", "unreadable", "invalid"],
)
def test_each_failure_is_the_same(sources, read, path, error):
    for source in sources:
        with pytest.raises(error):
            getattr(source, read)(path)


def test_a_walk_from_a_missing_top_fails(sources):
    for source in sources:
        with pytest.raises(NoNode):
            list(walk(source, MISSING[0], Detail.NAMES, Job()))


def test_a_file_counts_its_descendants(sources):
    live, stored = sources
    walked = list(walk(live, TOP, Detail.NAMES, Job()))
    assert stored.count_descendants(TOP) == len(walked) - 1
