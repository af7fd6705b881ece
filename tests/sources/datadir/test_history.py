"""The changes read from a log, against what a client knows that it did."""

import contextlib
import functools
import random
from collections import Counter
from typing import NamedTuple

import pytest
from kazoo.security import OPEN_ACL_UNSAFE, make_acl

from tests.support.data_directories import RELEASES, SETTINGS, Recorder, is_finished
from tests.support.releases import classpath_of
from tests.support.servers import Ensemble, Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.sources.datadir.changes import history as history_module
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.changes.node_change import ChangeFilter, ChangeKind
from zkui.sources.datadir.changes.session_story import session_story
from zkui.sources.datadir.changes.summary import summarise
from zkui.sources.datadir.directory import DataDirectory
from zkui.znodes.acl import AclEntry

ACLS = [OPEN_ACL_UNSAFE, [make_acl("ip", "127.0.0.1", all=True)]]
NAMES = [f"/{top}/{number}" for top in ("a", "ab") for number in range(40)]


class Held(NamedTuple):
    data: bytes | None
    acl: tuple
    owner: int = 0


class Done(NamedTuple):
    kind: str
    session: int
    path: str
    old: Held | None
    new: Held | None


class Work:
    """Random writes, with a note of each."""

    def __init__(self, server):
        self.server, self.random, self.nodes, self.done = server, random.Random(14), {}, []

    def note(self, kind, kazoo, path, new):
        self.done.append(Done(kind, kazoo.client_id[0], path, self.nodes.pop(path, None), new))
        if new:
            self.nodes[path] = new

    def create(self, kazoo, path, data=b"", acl=OPEN_ACL_UNSAFE, ephemeral=False):
        kazoo.create(path, data, acl, ephemeral=ephemeral)
        self.note("create", kazoo, path, Held(data, entries(acl), ephemeral and kazoo.client_id[0]))

    def write(self, kazoo):
        pick = self.random.choice
        path, acl = pick(NAMES), pick(ACLS)
        data = pick([None, b"", self.random.randbytes(self.random.randrange(1, 90))])
        held, action = self.nodes.get(path), pick(["set", "set", "multi", "setAcl", "delete"])
        if not held:
            self.create(kazoo, path, data, acl, ephemeral=pick([True, False]))
        elif action == "set":
            kazoo.set(path, data)
            self.note(action, kazoo, path, held._replace(data=data))
        elif action == "setAcl":
            kazoo.set_acls(path, acl)
            self.note(action, kazoo, path, held._replace(acl=entries(acl)))
        elif action == "delete":
            kazoo.delete(path)
            self.note(action, kazoo, path, None)
        else:
            multi = kazoo.transaction()
            multi.delete(path)
            multi.create(path, b"again", acl)
            multi.set_data(path, b"and set")
            multi.commit()
            self.note("delete", kazoo, path, None)
            self.note("create", kazoo, path, Held(b"again", entries(acl)))
            self.note("set", kazoo, path, Held(b"and set", entries(acl)))

    @contextlib.contextmanager
    def session(self):
        with witness(self.server) as kazoo:
            yield kazoo
            for path in sorted(self.nodes):
                if self.nodes[path].owner == kazoo.client_id[0]:
                    self.note("sessionEnd", kazoo, path, None)


def entries(acl):
    return tuple(AclEntry(each.id.scheme, each.id.id, each.perms) for each in acl)


@pytest.fixture(scope="module", params=RELEASES)
def worked(request, tmp_path_factory):
    """A directory with several logs and snapshots, and all that was done to it."""
    with Server(SETTINGS, classpath=classpath_of(request.param)) as server:
        work = Work(server)
        recording = Recorder(server, None).recording
        with work.session() as lasting:
            for top in "/a", "/ab":
                work.create(lasting, top)
            for number in range(40):
                work.create(lasting, f"/a/old-{number}", b"old", ephemeral=number % 2 == 0)
            while len(recording.files("snapshot")) < 7:
                with work.session() as kazoo:
                    for _ in range(30):
                        work.write(work.random.choice([kazoo, lasting]))
            for number in range(10):
                lasting.delete(f"/a/old-{number}")
                work.note("delete", lasting, f"/a/old-{number}", None)
        eventually(lambda: all(map(is_finished, recording.files("snapshot"))))
        server.stop()
        return recording.copy(tmp_path_factory.mktemp("worked") / "data"), work.done


def history_of(recording):
    return ChangeHistory(DataDirectory(recording.path))


def in_order(changes):
    """With each session's ephemerals by path, since a server deletes them in any order."""
    return sorted(changes, key=lambda c: (c.zxid, c.kind is ChangeKind.SESSION_END and c.path))


def agrees(change, done):
    """Whether all that is claimed of the change is true."""
    states = (change.old, done.old), (change.new, done.new)
    return (change.kind, change.session, change.path) == done[:3] and all(
        (state is None) == (held is None)
        and not (state and state.is_data_known and state.data != held.data)
        and not (state and state.acl and state.acl != held.acl)
        for state, held in states
    )


def is_whole(change):
    old = change.old
    needs_acl = change.new is None or change.kind is ChangeKind.SET_ACL
    needs_data = change.kind is not ChangeKind.SET_ACL
    return not old or (old.is_data_known >= needs_data and bool(old.acl) >= needs_acl)


def key(change):
    return change.zxid, change.kind, change.path


def truth(worked):
    recording, done = worked
    return dict(zip(map(key, in_order(history_of(recording).changes("/"))), done, strict=True))


def test_every_change_has_what_it_replaced(worked, monkeypatch):
    recording, done = worked
    monkeypatch.setattr(history_module, "_BATCH_BYTES", 500)
    changes = in_order(history_of(recording).changes("/"))
    assert [c for c, d in zip(changes, done, strict=True) if not agrees(c, d)] == []
    assert all(map(is_whole, changes))


def test_filters_leave_the_old_values_as_they_are(worked):
    history = history_of(worked[0])
    every = list(history.changes("/"))
    since, until, session = every[200].zxid, every[230].zxid, every[-1].session
    assert list(history.changes("/", newest_first=True)) == every[::-1]
    assert list(history.changes("/a")) == [c for c in every if not c.path.startswith("/ab")]
    for path, wanted, test in [
        ("/a", ChangeFilter(recursive=False), lambda c: c.path == "/a"),
        ("/a/old-20", ChangeFilter(recursive=False), lambda c: c.path == "/a/old-20"),
        ("/", ChangeFilter(since, until), lambda c: since <= c.zxid <= until),
        ("/", ChangeFilter(sessions=[session]), lambda c: c.session == session),
        ("/", ChangeFilter(kinds=[ChangeKind.SESSION_END]), lambda c: c.kind == "sessionEnd"),
    ]:
        assert list(history.changes(path, wanted)) == list(filter(test, every)) != []


def purge(recording):
    """As the server does, it keeps the log that was in use when the oldest snapshot began."""
    logs, snapshots = recording.files("log"), recording.files("snapshot")
    kept = snapshots[3]
    earlier = [log for log in logs if int(log.suffix[1:], 16) <= int(kept.suffix[1:], 16)]
    for file in [*snapshots[:3], *earlier[:-1]]:
        file.unlink()


def test_after_a_purge_the_snapshot_tells_the_old_values(worked, tmp_path):
    purge(recording := worked[0].copy(tmp_path / "data"))
    history, done = history_of(recording), truth(worked)
    changes, first = list(history.changes("/")), history.directory.moments()[0].first.zxid
    assert [change for change in changes if not agrees(change, done[key(change)])] == []
    later = [change for change in changes if change.zxid > first]
    assert Counter(map(key, later)) == Counter(each for each in done if each[0] > first)
    assert all(map(is_whole, later))
    assert history.coverage.missing == []


@pytest.mark.parametrize("keeps_snapshots", [True, False])
def test_no_old_value_is_carried_across_a_gap(worked, tmp_path, keeps_snapshots):
    recording = worked[0].copy(tmp_path / "data")
    for file in [
        recording.files("log")[2],
        *([] if keeps_snapshots else recording.files("snapshot")),
    ]:
        file.unlink()
    history, done = history_of(recording), truth(worked)
    changes = list(history.changes("/"))
    assert [change for change in changes if not agrees(change, done[key(change)])] == []
    [gap] = history.coverage.missing
    assert (gap.after + 1, gap.damage) == (worked_zxid(worked, 2), None)
    [deleted] = (c for c in changes if (c.kind, c.path) == ("delete", "/a/old-1"))
    assert is_whole(deleted) is keeps_snapshots


def worked_zxid(worked, number):
    return int(worked[0].files("log")[number].suffix[1:], 16)


def snapshot_bytes(path, held):
    return len(path) + len(held.data or b"") + 76 if held else 0


def totals(done):
    return (
        len(done),
        sum(len(d.new.data or b"") for d in done if d.kind in ("create", "set")),
        sum(snapshot_bytes(d.path, d.new) - snapshot_bytes(d.path, d.old) for d in done),
        sum(bool(d.new) - bool(d.old) for d in done),
    )


def is_shared(done, place):
    """Whether no one node has nine tenths of the total."""
    children = {d.path: totals([e for e in done if e.path == d.path])[place] for d in done}
    return max(children.values()) * 10 < totals(done)[place] * 9


@pytest.mark.parametrize("is_purged", [False, True])
def test_the_summary_adds_up(worked, tmp_path, is_purged):
    recording = worked[0].copy(tmp_path / "data")
    if is_purged:
        purge(recording)
    history = history_of(recording)
    since = history.directory.moments()[0].first.zxid + 1
    done = [each for (zxid, _, _), each in truth(worked).items() if zxid >= since]
    summary = summarise(history, "/", ChangeFilter(since), 4)
    assert (summary.totals, summary.unknown_sizes) == (totals(done), 0)
    groups = {(d.path, "node"): [e for e in done if e.path == d.path] for d in done}
    for top in "/a", "/ab":
        groups[top, "children"] = [d for d in done if d.path.startswith(f"{top}/")]
    if not is_purged:
        groups["/", "children"] = done[:2]
    sessions = {(d.session,): [e for e in done if e.session == d.session] for d in done}
    for rankings, expected in (summary.paths, groups), (summary.sessions, sessions):
        for place, measure in enumerate(["writes", "bytes", "growth"]):
            ranked = (v for k, v in expected.items() if "children" not in k or is_shared(v, place))
            best = sorted((totals(each)[place] for each in ranked), reverse=True)[:4]
            assert [e.totals[place] for e in rankings[measure]] == [n for n in best if n > 0]
            assert all(e.totals == totals(expected[e[:-1]]) for e in rankings[measure])


def test_zxids_and_deleted_children(recording):
    history, marks = history_of(recording), recording.marks
    own = [marks[name] for name in ("set", "acl", "multi", "deleted", "created again")]
    assert history.zxids("/config/x", False).tolist()[1:] == own
    assert history.zxids("/config/x", True).tolist()[-3] == marks["deleted"] - 1
    assert history.zxids("/config", True).tolist().count(marks["multi"]) == 1
    assert history.deleted_children("/config", marks["before delete"]) == {}
    assert history.deleted_children("/config", marks["deleted"]) == {"x": marks["deleted"]}
    assert history.deleted_children("/config", marks["end"]) == {}
    closed = marks["session closed"]
    assert history.deleted_children("/members", marks["end"]) == {"a": closed, "b": closed}


def test_on_a_member_through_an_election_and_a_reconfig():
    usage, classpath = "/zookeeper/quota/q/zookeeper_stats", classpath_of("3.9")
    with Ensemble(make_server=functools.partial(Server, classpath=classpath)) as ensemble:
        leader = eventually(ensemble.leader)
        number = next(number for number in (1, 2, 3) if number != leader)
        member = ensemble.members[number]

        def last_change(path):
            history = ChangeHistory(DataDirectory(member.folder / "data"))
            return next(history.changes(path, newest_first=True), None)

        with witness(member) as kazoo:
            kazoo.create("/q", b"first epoch")
            kazoo.create(usage, b"count=0,bytes=0", makepath=True)
            kazoo.delete(usage)
            closed = kazoo.last_zxid + 1
        for each in ensemble.members.values():
            eventually(lambda each=each: is_logged(each, closed))
        ensemble.members[leader].stop()
        eventually(ensemble.leader, 120)
        member.wait_until_serving()
        with witness(member, auth_data=[("digest", f"super:{ensemble.super_password}")]) as kazoo:
            kazoo.set("/q", b"second epoch")
            members, _ = kazoo.get("/zookeeper/config")
            kazoo.reconfig(None, "4", None)
            reconfig = eventually(lambda: last_change("/zookeeper/config"))
        change = last_change("/q")
        history = ChangeHistory(DataDirectory(member.folder / "data"))
        assert session_story(history, change.session).member == number
        assert history.coverage.missing == []
        assert (change.old.data, change.new.data) == (b"first epoch", b"second epoch")
        assert not last_change(usage).old.is_data_known
        assert reconfig.kind == "reconfig"
        assert not reconfig.old.is_data_known or reconfig.old.data == members


def is_logged(server, zxid):
    return zxid in DataDirectory(server.folder / "data").log.zxids
