"""kazoo's own recipes, hand-made locks, and releasing."""

import contextlib
import threading
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.exceptions import KazooException

from tests.support.applications import contend, json_of, lines_under
from tests.support.commands import run_zkui
from tests.support.releases import ON_KEEPER
from tests.support.transfers import fail, succeed
from tests.support.trees import OPS_ONLY, plant_children
from tests.support.waiting import eventually
from zkui.applications import locks, scan
from zkui.applications.lock_names import holders_among, lock_names_among
from zkui.job import Job


def in_background(acquire):
    def run():
        with contextlib.suppress(KazooException):
            acquire()

    threading.Thread(target=run, daemon=True).start()


@pytest.mark.parametrize(
    ("kind", "recipes", "holders"),
    [
        ("lock", "Lock Lock Lock", 1),
        ("rw-lock", "ReadLock ReadLock WriteLock ReadLock", 2),
        ("rw-lock", "WriteLock ReadLock ReadLock", 1),
        ("semaphore", "Semaphore " * 4, 2),
    ],
)
def test_the_holders_are_those_that_kazoo_lets_in(client, other, root, kind, recipes, holders):
    path, made, expected = f"{root}/it", [], []
    for name, recipe in zip("dcba", recipes.split(), strict=False):
        options = {"max_leases": 2} if recipe == "Semaphore" else {}
        made.append(getattr(other, recipe)(path, name, **options))
        if recipe == "Semaphore":
            # kazoo passes the identifier on as bytes, which its own Lock then spells as b'…'.
            name = name if len(made) <= holders else repr(name.encode())
        if len(made) <= holders:
            assert made[-1].acquire(timeout=30)
        else:
            in_background(made[-1].acquire)
        expected.append(f"{name} {'holder' if len(made) <= holders else 'waiting'}")
        eventually(lambda: lines_under(client, path).get(path, ("", []))[1] == expected)
    assert lines_under(client, root) == {path: (kind, expected)}
    assert sum(one.is_acquired for one in made) == holders


def test_the_leader_of_a_kazoo_election(client, other, root):
    leading, done = threading.Event(), threading.Event()
    in_background(lambda: other.Election(root, "a").run(lambda: (leading.set(), done.wait())))
    eventually(leading.is_set)
    in_background(lambda: other.Election(root, "b").run(list))
    eventually(lambda: lines_under(client, root) == {root: ("lock", ["a holder", "b waiting"])})
    done.set()
    eventually(lambda: not lines_under(client, root))


def test_queues_go_by_priority_and_show_what_is_taken(client, other, root):
    for queue in other.Queue(f"{root}/q"), other.LockingQueue(f"{root}/lq"):
        for value, priority in (b"late", 200), (b"soon", 5), (b"next", 5):
            queue.put(value, priority)
    assert queue.get() == b"soon"
    assert lines_under(client, root) == {
        f"{root}/lq": ("queue", [f"{queue.id.decode()} taken", "next queued", "late queued"]),
        f"{root}/q": ("queue", ["soon queued", "next queued", "late queued"]),
    }


@given(st.lists(st.tuples(st.integers(-(2**31), 2**31 - 1), st.uuids()), unique_by=lambda p: p[0]))
def test_the_order_is_the_counters(pairs):
    for spell in (lambda u: f"_c_{u}-lock-"), (lambda u: f"{u.hex}__lock__"):
        tickets = lock_names_among(f"{spell(who)}{number:010d}" for number, who in pairs)
        assert [ticket.sequence for ticket in tickets] == sorted(number for number, _ in pairs)


@pytest.mark.parametrize("most_candidates", [0, 1000])
def test_logs_and_hashes_are_no_locks(client, other, root, monkeypatch, most_candidates):
    monkeypatch.setattr(locks, "_MOST_CANDIDATES", most_candidates)
    for name in "abcdef":
        contend(other, f"{root}/log/log-", name, ephemeral=False)
    other.create(f"{root}/hashes/{uuid.uuid4().hex}", ephemeral=True, makepath=True)
    for name in "rs1,16020,1701234567890", "443ef094-86f3-4fde-8704-f21234567890":
        other.create(f"{root}/members/{name}", ephemeral=True, makepath=True)
        assert not holders_among([name])
    contend(other, f"{root}/it/z-", "first")
    contend(other, f"{root}/it/a-", "second")
    assert lines_under(client, root) == {f"{root}/it": ("lock", ["first holder", "second waiting"])}


def test_an_unreadable_holder_keeps_its_place(server, other, root):
    hidden = contend(other, f"{root}/it/x-", "a")
    contend(other, f"{root}/it/x-", "b")
    other.set_acls(hidden, OPS_ONLY)
    result = run_zkui("shell", server.address, "locks", root)
    rows = [line.split("\t")[2:4] for line in result.stdout.splitlines() if line[0] != "#"]
    assert rows == [["holder", ""], ["waiting", "b"]]
    assert result.returncode == 1
    assert hidden in result.stderr


def test_a_large_tree_is_not_walked_again(client, other, root, monkeypatch):
    monkeypatch.setattr(scan, "NODES_A_SECOND", 0.001)
    plant_children(other, f"{root}/far/away", 5)
    contend(other, f"{root}/locks/a/x-", "a")
    search = scan.Scan(client, root)

    def found():
        return [lock.path.removeprefix(root) for lock in locks.find_locks(search, Job())]

    assert found() == ["/locks/a"]
    contend(other, f"{root}/locks/b/x-", "b")
    contend(other, f"{root}/far/away/n00001/x-", "c")
    assert found() == ["/locks/a", "/locks/b"]
    search.forget()
    assert len(found()) == 3


def test_the_shell_lists_and_releases(server, other, root):
    assert other.Lock(root, "stuck").acquire()
    waiter = other.Lock(root, "next")
    in_background(waiter.acquire)
    eventually(lambda: len(other.get_children(root)) == 2)
    (lock,) = json_of(server, "locks", root)
    holder = lock["contenders"][0]
    assert (lock["library"], holder["identifier"], holder["role"]) == ("kazoo", "stuck", "holder")
    assert holder["session"] == hex(other.client_id[0])

    def address():
        """It is left out whenever the server takes 2 s to list its clients."""
        return json_of(server, "locks", root)[0]["contenders"][0]["address"]

    if not ON_KEEPER:
        assert eventually(address).startswith("127.0.0.1:")

    assert "--yes" in fail("shell", server.address, "release", root)
    assert other.exists(holder["path"])
    done = succeed("shell", server.address, "release", root, "--yes")
    assert "may not notice" in done.stdout + done.stderr
    assert "It cannot be undone" in done.stderr and "reverts it" not in done.stderr
    eventually(lambda: waiter.is_acquired)


def test_release_deletes_nothing_but_one_contender(server, other, root):
    readers = [other.ReadLock(f"{root}/rw", name) for name in "ab"]
    assert all(reader.acquire() for reader in readers)
    item = contend(other, f"{root}/q/qn-", "job", ephemeral=False)
    for path, problem in {
        f"{root}/rw": "2 holders",
        item: "item in a queue",
        other.create(f"{root}/plain"): "neither a lock",
        f"{root}/missing": "does not exist",
    }.items():
        assert problem in fail("shell", server.address, "release", path, "--yes")
    succeed("shell", server.address, "release", f"{root}/rw/{readers[1].node}", "--yes")
    assert other.get_children(f"{root}/rw") == [readers[0].node]
