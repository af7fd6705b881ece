"""The two procedures of docs/recovery.md, on three members."""

import functools

import pytest

from tests.support.data_directories import read_tree
from tests.support.releases import classpath_of
from tests.support.restored import digest_mismatches, replace_data
from tests.support.servers import Ensemble, Server
from tests.support.transfers import succeed
from tests.support.waiting import eventually
from tests.support.witness import witness

pytestmark = pytest.mark.zookeeper("Keeper has another kind of snapshot.")


def members_of(release):
    return functools.partial(Server, classpath=classpath_of(release))


def own_nodes(server):
    with witness(server) as kazoo:
        _, tree = read_tree(kazoo)
    return {path: node for path, node in tree.items() if not path.startswith("/zookeeper")}


def has_logged(server, path):
    return any(path in log.read_bytes() for log in server.folder.glob("data/version-2/log.*"))


def restart_from(ensemble, directory, numbers):
    for member in ensemble.members.values():
        member.stop()
    for number in numbers:
        replace_data(ensemble.members[number], directory)
    ensemble.start(*numbers)


@pytest.fixture(scope="module")
def old():
    with Ensemble(observers=0) as ensemble:
        with witness(ensemble.members[1]) as kazoo:
            kazoo.create("/queue/item-", b"first", sequence=True, makepath=True)
            kazoo.delete(kazoo.create("/queue/item-", sequence=True))
            kazoo.set("/queue", b"set")
        yield ensemble


@pytest.mark.parametrize("release", ["3.4", "3.8", "3.9"])
def test_a_move_to_new_servers(old, release, tmp_path):
    tree, source = own_nodes(old.members[1]), old.members[2].address
    succeed("export", source, "--snapshot", tmp_path / "new-data")
    with Ensemble(observers=0, make_server=members_of(release)) as new:
        restart_from(new, tmp_path / "new-data", new.members)
        for member in new.members.values():
            assert own_nodes(member) == tree
        succeed("diff", source, new.members[1].address)
        with witness(new.members[3]) as kazoo:
            assert kazoo.create("/queue/item-", sequence=True) == "/queue/item-0000000002"
            members = kazoo.get("/zookeeper/config")[0].decode()
        if release != "3.4":
            assert [line.split("=")[1] for line in members.split()[:3]] == list(new.lines.values())
            assert [digest_mismatches(member) for member in new.members.values()] == [0, 0, 0]


@pytest.mark.parametrize("release", ["3.4", "3.8", "3.9"])
def test_going_back_to_a_moment(release, tmp_path):
    with Ensemble(observers=0, make_server=members_of(release)) as prod:
        first = prod.members[1]
        with witness(first) as kazoo:
            kazoo.create("/config/x", b"good", makepath=True)
            tree, moment = own_nodes(first), kazoo.exists("/config/x").czxid
            kazoo.delete("/config/x")
            kazoo.create("/damaged")
        for member in prod.members.values():
            eventually(functools.partial(has_logged, member, b"/damaged"))
        # The damage goes on into a later epoch than the moment's.
        for member in prod.members.values():
            member.stop()
        prod.start(*prod.members)
        # By default kazoo doubles its pause for as long as the servers are down.
        with witness(first, connection_retry={"max_tries": -1, "max_delay": 0.2}) as kazoo:
            kazoo.create("/later")
            kazoo.create("/later/lock", ephemeral=True)
            seen, session = kazoo.last_zxid, kazoo.client_id
            # A follower may answer before it has logged the write.
            eventually(lambda: has_logged(first, b"/later/lock"))
            source = f"{first.folder / 'data'}@{moment:#x}"
            succeed("export", source, "--snapshot", tmp_path / "recovered")

            # The third member is forgotten, and comes back with its old data.
            restart_from(prod, tmp_path / "recovered", (1, 2))
            prod.start(3)
            eventually(lambda: kazoo.client_id not in (None, session))
            assert kazoo.get("/config/x")[0] == b"good"

        for member in prod.members.values():
            assert own_nodes(member) == tree
            assert release == "3.4" or digest_mismatches(member) == 0
        with witness(prod.members[3]) as kazoo:
            assert kazoo.exists(kazoo.create("/new")).czxid >> 32 > (seen >> 32) + 1000
