"""Whatever a server can serve one value at a time, zkui reads without harm.

These servers exit when they run out of memory.
"""

import json

import pytest

from tests.support.clients import client_of
from tests.support.commands import run_zkui
from tests.support.releases import classpath_of
from tests.support.servers import Server
from tests.support.shells import run_lines
from tests.support.trees import plant_children
from tests.support.witness import witness
from zkui.connections import bulk
from zkui.connections.four_letter import four_letter
from zkui.job import Job
from zkui.live.tree_reader import TreeReader
from zkui.trees import reading
from zkui.trees.walk import Detail, read_nodes, walk

MEGABYTE = b"x" * 999_994 + b"needle"
LARGE = [f"/app/z/{number:02}" for number in range(45)]
MOST_IN_FLIGHT = 1.1 * bulk.REPLY_BYTES


@pytest.fixture(scope="module", params=["under test", "3.4"])
def tight(request):
    """45 values of 1 MB on a heap of 192 MB, which a walk meets after 3,000 small ones."""
    classpath = classpath_of("3.4") if request.param == "3.4" else None
    with Server(heap_mb=192, classpath=classpath) as server:
        with witness(server) as other:
            for path in LARGE:
                other.create(path, MEGABYTE, makepath=True)
            plant_children(other, "/app/a", 3000)
        yield server


def succeeds(*arguments):
    done = run_zkui(*arguments, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def usage(server):
    return json.loads(succeeds("shell", server.address, "du", "--json", "/app"))


def still_serves(server, path, value):
    with witness(server) as other:
        return other.get(path)[0] == value


def record_exchanges(client, monkeypatch):
    """Gives a function for the most bytes that the requests of one write have brought back."""
    sent, send = [], client.session.send
    monkeypatch.setattr(client.session, "send", lambda one: (sent.append(one), send(one))[1])
    return lambda: max(sum(map(len, one.replies)) for one in sent)


def test_the_commands_leave_a_small_heap_serving(tight, server, other, root, tmp_path):
    source, file = f"{tight.address}:/app", tmp_path / "app.yaml"
    succeeds("export", source, "--no-acl", "-o", file)
    succeeds("diff", source, file)
    succeeds("copy", source, f"{server.address}:{root}/copy", "--yes", "--no-undo")
    assert other.get(f"{root}/copy/z/44")[0] == MEGABYTE
    assert succeeds("shell", tight.address, "grep", "needle", "/app").split() == LARGE
    assert usage(tight)["bytes"] == 45_000_000
    script = run_lines(tight.address, *(f"get {path}" for path in LARGE))
    assert script.stdout.count("needle") == len(LARGE)
    assert still_serves(tight, LARGE[0], MEGABYTE)
    for path in LARGE:
        other.delete(path.replace("/app", f"{root}/copy"))


@pytest.mark.parametrize(
    "read",
    [
        lambda client: [n.data for n in walk(client, "/app", Detail.DATA, Job())][-45:],
        lambda client: [n.data for n in walk(client, "/app/z", Detail.ACL, Job())][1:],
        lambda client: [n.data for n in read_nodes(client, LARGE, Job())],
        lambda client: [data for data, _ in client.values(LARGE)],
        lambda client: [data for data, _ in TreeReader(client).values(LARGE, watch=True).values()],
    ],
    ids=["search", "export", "plan", "bulk", "browser"],
)
def test_a_slow_reader_leaves_little_waiting_on_the_server(tight, monkeypatch, read):
    with client_of(tight.endpoint, timeout=60) as client:
        most = record_exchanges(client, monkeypatch)
        assert read(client) == [MEGABYTE] * len(LARGE)
    assert most() < MOST_IN_FLIGHT


def test_a_deletion_is_recorded_and_undone_on_a_small_heap():
    with Server(heap_mb=192) as server:
        with witness(server) as other:
            for path in LARGE:
                other.create(path, MEGABYTE, makepath=True)
        succeeds("shell", server.address, "deleteall", "--yes", "/app/z")
        with witness(server) as other:
            # A server holds on to its last 500 writes, which leaves no room for the values twice.
            for _ in range(600):
                other.set("/app", b"")
        succeeds("undo", server.address, "--yes")
        assert still_serves(server, LARGE[-1], MEGABYTE)


def test_values_larger_than_the_profile_knows_of():
    value = b"x" * 4_999_994 + b"needle"
    with Server(java_options=["-Djute.maxbuffer=6000000"], heap_mb=1000) as server:
        with witness(server) as other:
            for path in LARGE[:40]:
                other.create(path, value, makepath=True)
        assert succeeds("shell", server.address, "grep", "needle", "/").split() == LARGE[:40]
        with client_of(server.endpoint, timeout=60) as client:
            assert sum(n.data == value for n in walk(client, "/app", Detail.ACL, Job())) == 40
        assert still_serves(server, LARGE[0], value)


def test_values_that_grow_while_the_reader_pauses_are_sized_again(client, other, root, monkeypatch):
    plant_children(other, f"{root}/a", 3000)
    grown = [other.create(f"{root}/b{number}") for number in range(8)]
    most = record_exchanges(client, monkeypatch)
    nodes = walk(client, root, Detail.DATA, Job())
    # By now the siblings of /a have been seen empty.
    assert [next(nodes).path for _ in range(3)][-1] == f"{root}/a/n00000"
    for path in grown:
        other.set(path, MEGABYTE)
    monkeypatch.setattr(reading, "SECONDS_TO_TRUST_A_SIZE", 0)
    assert [node.data for node in nodes][-8:] == [MEGABYTE] * 8
    assert most() < MOST_IN_FLIGHT


@pytest.mark.since("3.6")
def test_long_lists_of_children_are_not_asked_for_together():
    parents = [f"/app/z{number:02}" for number in range(20)]
    with Server(heap_mb=192) as server:
        with witness(server) as other:
            plant_children(other, "/app/a", 3000)
            for parent in parents:
                batch = other.transaction()
                batch.create(parent)
                for number in range(1000):
                    batch.create(f"{parent}/{number:0480}")
                batch.commit()
        with client_of(server.endpoint, timeout=60) as client:
            for detail in Detail.NAMES, Detail.STAT, Detail.ACL:
                assert sum(1 for _ in walk(client, "/app", detail, Job())) == 23_022
            assert [len(names) for names in client.child_names(parents)] == [1000] * 20
        assert run_lines(server.address, *(f"ls {path}" for path in parents)).returncode == 0
        figures = four_letter(server.endpoint, "mntr", None, 60, via=None).splitlines()
    largest = dict(line.split("\t") for line in figures)["zk_max_client_response_size"]
    assert 480_000 < int(largest) < MOST_IN_FLIGHT


def test_reads_work_where_the_request_limit_is_lowered(server, other, root):
    names = [f"{number:0300}" for number in range(700)]
    with Server(java_options=["-Djute.maxbuffer=32768"]) as low:
        with witness(low) as writer:
            for name in names:
                writer.create(f"/app/{name}", b"needle", makepath=True)
        source = f"{low.address}:/app"
        assert succeeds("export", source).count("needle") == len(names)
        succeeds("copy", source, f"{server.address}:{root}/copy", "--yes")
        found = succeeds("shell", low.address, "grep", "needle", "/app")
        assert found.split() == [f"/app/{name}" for name in names]
        assert usage(low)["bytes"] == 6 * len(names)
        assert len(succeeds("shell", low.address, "ls", "-R", "/app").split()) == len(names) + 1
    assert sorted(other.get_children(f"{root}/copy")) == names
