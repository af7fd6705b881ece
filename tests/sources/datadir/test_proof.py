"""After random work on real servers, each rebuilt tree is the one that existed.

The judges are a kazoo client that read the tree at the time, and the server's digests. Each test
runs one seed. For a longer run, set $ZKUI_SEEDS to a number of seeds or to a range such as 20-40.

Servers decide when snapshots and expiries happen, so each claim must hold wherever those fall.
"""

import contextlib
import functools
import os
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import damage
from tests.support.data_directories import (
    HOUR,
    RELEASES,
    Recording,
    is_finished,
    read_tree,
    zxid_of,
)
from tests.support.random_work import BALLAST, RandomWork
from tests.support.releases import classpath_of
from tests.support.servers import Ensemble, Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.errors import InputError
from zkui.sources.datadir.digest import tree_digest
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.verification import verify
from zkui.znodes.scope import EVERYTHING

_first, _, _last = os.environ.get("ZKUI_SEEDS", "1").rpartition("-")
SEEDS = range(int(_first or 1), int(_last) + 1)
SETTINGS = {"snapCount": 150, "preAllocSize": 16}

pytestmark = [pytest.mark.since("3.4"), pytest.mark.parametrize("seed", SEEDS)]


def is_compared(path):
    """A member sets its /zookeeper/config without a transaction. Ballast is not read."""
    return path != "/zookeeper/config" and f"/{BALLAST}/" not in path


def nodes_of(tree):
    return {
        node.path: (node.data, [tuple(entry) for entry in node.acl], tuple(node.stat))
        for node in tree.walk("/", EVERYTHING, with_data=True)
        if is_compared(node.path)
    }


def assert_same(nodes, expected, moment, *, but_for_pzxid=False):
    """Before 3.6, a pzxid can be too low once the creation of an ephemeral child is purged."""
    if but_for_pzxid:
        assert nodes.keys() == expected.keys(), moment
        for path, (data, acl, stat) in nodes.items():
            *others, pzxid = expected[path][2]
            assert (data, acl, list(stat[:-1])) == (*expected[path][:2], others), (path, moment)
            assert stat[-1] <= pzxid, (path, moment)
    else:
        assert nodes == expected, moment


def assert_is_what_the_client_read(tree, seen, **options):
    expected = {
        path: (data, [(*entry.id, entry.perms) for entry in acl], tuple(stat))
        for path, (data, acl, stat) in seen.items()
        if is_compared(path)
    }
    nodes = nodes_of(tree)
    assert_same(nodes, expected, tree.moment, **options)
    # A walk and a single read need not take the same way through the files.
    for path, (data, _, stat) in nodes.items():
        assert tree.get(path) == (data, stat), (path, tree.moment)


def assert_has_logged_digest(directory, zxid):
    log = directory.log
    count = log.count_until(zxid)
    if count and log.zxids[count - 1] == zxid:
        digest = log.transaction(count - 1).digest
        assert digest is None or tree_digest(directory.tree(zxid)) == digest, hex(zxid)


def assert_exact_or_refused(path, trees, **options):
    """Returns the zxids that were not refused. Opened anew, each starts at its own snapshot."""
    given = set()
    for zxid, seen in trees.items():
        with contextlib.suppress(InputError):
            assert_is_what_the_client_read(DataDirectory(path).tree(zxid), seen, **options)
            given.add(zxid)
    return given


def sample(kazoo, trees):
    zxid, trees[zxid] = read_tree(kazoo, leaf=BALLAST)
    return zxid


def work_for(rounds, work, servers, trees):
    """Each round has a session that closes, and some have one that expires."""
    with witness(servers[0]) as kazoo:
        for _ in range(rounds):
            with witness(work.random.choice(servers)) as visitor:
                if work.random.random() < 0.4:
                    work.abandon_session(work.random.choice(servers))
                work.burst([kazoo, visitor], work.random.randrange(50, 250))
                sample(kazoo, trees)
            work.burst([kazoo], work.random.randrange(20))
            sample(kazoo, trees)


def purge(recording, keep):
    """Deletes what the server's own purge would. It refuses to keep fewer than three snapshots."""
    snapshots = recording.files("snapshot")
    oldest_kept = zxid_of(snapshots[-keep:][0]) if snapshots else 0
    logs = [log for log in recording.files("log") if zxid_of(log) <= oldest_kept]
    for file in logs[:-1] + snapshots[:-keep]:
        file.unlink()


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """Gives a standalone server's directory after random work, with snapshots under load."""

    @functools.cache
    def record(release, seed):
        work = RandomWork(seed, release)
        with Server(SETTINGS, classpath=classpath_of(release)) as server:
            recording = Recording(release, server.folder / "data")
            with witness(server) as kazoo:
                work.prepare(kazoo, ballast=2000)
            work_for(8, work, [server], recording.trees)
            server.stop()
            # An expiry may have opened a log just then. test_verify.py covers an empty one.
            if not (newest := recording.files("log")[-1]).stat().st_size:
                newest.unlink()
            return recording.copy(tmp_path_factory.mktemp("worked") / "data")

    return record


@pytest.mark.parametrize("release", RELEASES)
def test_each_moment_is_what_a_client_read_and_has_the_servers_digest(worked, release, seed):
    recording = worked(release, seed)
    directory = DataDirectory(recording.path)

    assert len(directory.moments()) == 1
    assert assert_exact_or_refused(recording.path, recording.trees) == set(recording.trees)
    for zxid in random.Random(seed).sample(directory.log.zxids.tolist(), 40):
        assert_has_logged_digest(directory, zxid)
    assert verify(directory).problems == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_fuzzy_snapshot_gives_the_tree_that_the_log_alone_gives(worked, release, seed, tmp_path):
    recording = worked(release, seed)
    snapshots = [file for file in recording.files("snapshot") if zxid_of(file)]

    def directory_with(name, files):
        (tmp_path / name).mkdir()
        for file in (*files, *recording.files("log")):
            shutil.copy(file, tmp_path / name)
        return DataDirectory(tmp_path / name)

    from_log = directory_with("log", [f for f in recording.files("snapshot") if not zxid_of(f)])
    for snapshot in filter(is_finished, snapshots):
        purged = recording.copy(tmp_path / snapshot.name)
        for file in purged.files("snapshot"):
            if zxid_of(file) > zxid_of(snapshot):
                file.unlink()
        purge(purged, keep=1)
        directory = DataDirectory(purged.path)
        spans = [span for span in directory.moments() if span.last.zxid >= zxid_of(snapshot)]
        # Without a later transaction, nothing may show that the last snapshot is whole.
        assert spans or snapshot == snapshots[-1]
        for span in spans:
            first = max(span.first.zxid, zxid_of(snapshot))
            for zxid in {min(first + step, span.last.zxid) for step in (0, 1, 5)}:
                tree, expected = directory.tree(zxid), from_log.tree(zxid)
                where, is_old = (snapshot.name, hex(zxid)), release == "3.4"
                assert_same(nodes_of(tree), nodes_of(expected), where, but_for_pzxid=is_old)
                assert tree.sessions() == expected.sessions(), where
                assert_has_logged_digest(directory, zxid)


@pytest.mark.parametrize("release", RELEASES)
def test_damaged_files_give_the_exact_tree_or_an_error(recording_of, release, seed, tmp_path):
    chance, recording, given = random.Random(seed), recording_of(release), set()
    whole = DataDirectory(recording.path)
    for attempt in range(20):
        copy = recording.copy(tmp_path / str(attempt))
        purge(copy, keep=chance.choice([1, 2, 9]))
        files = copy.files("*")
        for file in chance.sample(files, min(len(files), chance.choice([1, 1, 2, 3]))):
            damage.at_random(file, chance)

        trees = dict(chance.sample(sorted(recording.trees.items()), 5))
        given |= assert_exact_or_refused(copy.path, trees)
        if not copy.files("*"):
            continue
        # Every moment that is offered must then be given.
        for span in verify(DataDirectory(copy.path)).moments:
            for zxid in span.first.zxid, span.last.zxid:
                tree = DataDirectory(copy.path).tree(zxid)
                assert nodes_of(tree) == nodes_of(whole.tree(zxid)), (attempt, zxid)
    assert given


def set_aside(files):
    """Hides files from their server, in a folder beside its version-2."""
    for file in files:
        aside = file.parent.with_name("aside")
        aside.mkdir(exist_ok=True)
        file.rename(aside / file.name)


def wait_until_idle(servers):
    """Returns once every session has ended, and every server has logged that."""
    with witness(servers[0]) as kazoo:
        eventually(
            lambda: not any(n.stat.ephemeralOwner for n in read_tree(kazoo, BALLAST)[1].values())
        )
    folders = [server.folder / "data" for server in servers]
    eventually(lambda: len({DataDirectory(folder).latest_zxid for folder in folders}) == 1)


@pytest.mark.parametrize("release", RELEASES)
def test_each_members_directory_is_exact_across_changes_of_leader(release, seed, tmp_path):
    work, trees = RandomWork(seed, release), {}
    make_server = functools.partial(Server, classpath=classpath_of(release))
    no_expiry = [f"-Dznode.container.checkIntervalMs={HOUR}"]
    with Ensemble(3, 0, SETTINGS, no_expiry, dynamic=False, make_server=make_server) as ensemble:
        members = ensemble.members

        def files(pattern, servers):
            return {f for each in servers for f in each.folder.glob(f"data/version-2/{pattern}")}

        def work_on(servers):
            # A server that loads a fuzzy snapshot can itself be wrong about pzxid, cversion and
            # ACLs, and its clients are then no judges. So only zkui gets to see these snapshots,
            # and nothing is written while a leader sends one.
            before = files("snapshot.*", servers)
            work_for(2, work, list(servers), trees)
            wait_until_idle(list(servers))
            set_aside(files("snapshot.*", servers) - before)

        with witness(members[1]) as kazoo:
            work.prepare(kazoo, ballast=400)
        work_on(members.values())
        for loses_files in False, True:
            stopped = eventually(ensemble.leader)
            members[stopped].stop()
            running = [server for number, server in members.items() if number != stopped]
            eventually(ensemble.leader, timeout=120)
            for server in running:
                server.wait_until_serving()
            work_on(running)
            if loses_files:
                # It is sent a snapshot. With its old files put back, it has a gap before that.
                set_aside(files("*.*", [members[stopped]]))
            ensemble.start(stopped)
        work_on(members.values())
        # All at once, so that no election begins.
        for server in members.values():
            server.pause()
        for number, server in members.items():
            for folder in "aside", "version-2":
                source = server.folder / "data" / folder
                shutil.copytree(source, tmp_path / str(number), dirs_exist_ok=True)

    given = set()
    for number in members:
        directory = DataDirectory(tmp_path / str(number))
        given |= assert_exact_or_refused(directory.path, trees)
        for span in directory.moments():
            assert_has_logged_digest(directory, span.first.zxid)
            assert_has_logged_digest(directory, span.last.zxid)
        assert not [finding for finding in verify(directory).problems if "digest" in finding.text]
    assert given == set(trees)


@pytest.mark.parametrize("release", RELEASES)
def test_a_directory_is_exact_while_its_server_writes_and_purges(release, seed):
    work, trees, is_done = RandomWork(seed, release), {}, threading.Event()
    with Server(SETTINGS, classpath=classpath_of(release)) as server, ThreadPoolExecutor() as pool:
        recording = Recording(release, server.folder / "data")

        def check(trees):
            return assert_exact_or_refused(recording.path, trees, but_for_pzxid=release == "3.4")

        def write():
            while not is_done.is_set():
                work_for(1, work, [server], trees)
                purge(recording, keep=3)

        with witness(server) as kazoo:
            work.prepare(kazoo, ballast=400)
        work_for(1, work, [server], trees)
        given, writing = set(), pool.submit(write)
        try:
            for _ in range(10):
                zxid = max(list(trees))
                # A purge may take the moment away at any time.
                given |= check({zxid: trees[zxid]})
                with contextlib.suppress(InputError):
                    directory = DataDirectory(recording.path)
                    assert_has_logged_digest(directory, directory.resolve(None).zxid)
                eventually(lambda: max(list(trees)) > zxid or writing.done(), 120)  # noqa: B023
        finally:
            is_done.set()
        writing.result()
        assert given | check(trees)
