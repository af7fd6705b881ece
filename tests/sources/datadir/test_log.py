"""Logs that real servers wrote, judged by Apache's toolkit and by what the client did."""

import random

import numpy as np
import pytest

from tests.support.data_directories import HOUR, RELEASES
from tests.support.log_records import bodies_in, framed, open_log, transactions, with_zxid
from tests.support.releases import classpath_of
from tests.support.servers import Server
from tests.support.toolkit import toolkit_entries
from tests.support.witness import witness
from zkui.sources.datadir.logs import log_file
from zkui.sources.datadir.logs.transactions import Op, Step
from zkui.sources.datadir.path_hashes import hash_paths
from zkui.znodes.acl import OPEN

TOOLKIT_NAMES = {
    Op.CREATE_SESSION: "createSession",
    Op.CLOSE_SESSION: "closeSession",
    Op.ERROR: "error",
    Op.CREATE: "create",
    Op.CREATE2: "create2",
    Op.CREATE_CONTAINER: "createContainer",
    Op.CREATE_TTL: "createTTL",
    Op.DELETE: "delete",
    Op.DELETE_CONTAINER: "deleteContainer",
    Op.SET_DATA: "setData",
    Op.SET_ACL: "setACL",
    Op.MULTI: "multi",
}


def at(log, zxid):
    return log.transaction(log.count_until(zxid) - 1)


def test_it_reads_what_apaches_toolkit_reads(recording, tmp_path):
    log, listed = open_log(recording.path), toolkit_entries(recording.files("log"), tmp_path)
    assert (log.gaps, log.damage, log.partial_records, log.epoch_changes) == ([], [], [], [])
    for ours, theirs in zip(transactions(log), listed, strict=True):
        *numbers, name, text = theirs
        assert [ours.session, ours.cxid, ours.zxid] == [int(number, 16) for number in numbers]
        assert TOOLKIT_NAMES[ours.op].lower() == name.lower()
        assert all(step.path in text for step in ours.steps)
        if ours.op is Op.CREATE_SESSION:
            assert text.startswith(f"{ours.timeout}\n")
        if ours.op in (Op.CREATE, Op.SET_DATA):
            (step,) = ours.steps
            assert text.startswith(f"{step.path},{(step.data or b'').decode(errors='replace')},")
            ephemeral = str(step.is_ephemeral).lower()
            tail = f"{ephemeral},{step.parent_counter}" if ours.op is Op.CREATE else step.version
            assert f",{tail}\n" in text


def test_each_kind_of_transaction(recording):
    log, marks = open_log(recording.path), recording.marks
    changed = at(log, marks["set"])
    assert changed.steps == (Step(Op.SET_DATA, "/config/x", b'{"limit": 2}', version=1),)
    assert changed.time == recording.trees[marks["set"]]["/config/x"].stat.mtime
    assert changed.session == recording.sessions["main"]
    assert (changed.digest is None) == (recording.release == "3.4")
    (acl,) = at(log, marks["acl"]).steps
    assert (acl.op, acl.version, acl.acl[0].id[:6]) == (Op.SET_ACL, 1, "alice:")
    assert [step[:2] for step in at(log, marks["multi"]).steps] == [
        (Op.CREATE, "/config/y"),
        (Op.SET_DATA, "/config/x"),
        (Op.DELETE, "/queue/item-0000000001"),
    ]
    for mark, code in ("failed multi", -101), ("failed create", -110):
        assert (at(log, marks[mark]).steps, at(log, marks[mark]).error) == ((), code)
    assert len(log.steps_on("/config/never")) == 0
    assert log.values(log.steps_on("/config/null")) == [None]
    closed = at(log, marks["session closed"])
    listed = [] if recording.release == "3.4" else ["/members/a", "/members/b"]
    assert (closed.op, closed.lists_ephemerals) == (Op.CLOSE_SESSION, bool(listed))
    assert sorted(step.path for step in closed.steps) == listed
    if recording.release != "3.4":
        assert log.step(log.steps_on("/ttl")[0]).ttl == 1000 * HOUR
        ops = log.steps.ops[log.steps_on("/emptied")].tolist()
        assert ops == [Op.CREATE_CONTAINER, Op.DELETE_CONTAINER]


def assert_the_index_agrees(log):
    """The columns, which array operations make, against reading each transaction singly."""
    all_transactions = transactions(log)
    columns = zip(log.zxids, log.times, log.sessions, log.ops, strict=True)
    assert list(columns) == [(t.zxid, t.time, t.session, t.op) for t in all_transactions]
    owners = [index for index, each in enumerate(all_transactions) for _ in each.steps]
    steps = [step for each in all_transactions for step in each.steps]
    rows = np.arange(len(log.steps))
    assert log.steps.transactions.tolist() == owners
    assert list(log.read_steps(rows)) == [log.step(row) for row in rows] == steps
    assert log.steps.is_ephemeral.tolist() == [step.is_ephemeral for step in steps]
    columns = log.step_columns(rows)
    assert list(zip(*columns, strict=True)) == [
        (s.path, s.data, s.acl, s.version or s.parent_counter, s.ttl) for s in steps
    ]
    shuffled = np.random.default_rng(1).permutation(rows)
    assert log.paths(shuffled) == [steps[row].path for row in shuffled]
    assert log.values(shuffled) == [steps[row].data for row in shuffled]
    paths = [step.path for step in steps]
    parents = [path.rpartition("/")[0] or "/" if path != "/" else None for path in paths]
    for path in ["/", "/conf", *sorted({*paths, *filter(None, parents)})[:: len(steps) // 50 + 1]]:
        below = path.rstrip("/") + "/"
        assert log.steps_on(path).tolist() == [row for row in rows if paths[row] == path]
        assert log.steps_of_children(path).tolist() == [row for row in rows if parents[row] == path]
        assert log.steps_below(path).tolist() == [
            row for row in rows if paths[row].startswith(below) and paths[row] != path
        ]


@pytest.mark.parametrize("window", [200, log_file.WINDOW_BYTES])
def test_the_index_agrees_with_the_transactions(recording, monkeypatch, window):
    monkeypatch.setattr(log_file, "WINDOW_BYTES", window)
    log = open_log(recording.path)
    assert len(log) == len(bodies_in(*recording.files("log")))
    assert_the_index_agrees(log)


@pytest.mark.parametrize("release", RELEASES)
def test_multis_long_paths_and_values_that_hold_logs(release, recording_of):
    generator = random.Random(release)
    inner = [with_zxid(body, 999) for body in bodies_in(recording_of(release).files("log")[0])[:3]]
    values = [None, b"", b"B", b"B\0\0\0\0" * 50, b"B" + framed(*inner), b"\xff" * 3000]
    done = [("/", b"root")]
    options = ["-Dzookeeper.closeSessionTxn.enabled=false"]
    with Server(java_options=options, classpath=classpath_of(release)) as server:
        with witness(server) as kazoo:
            kazoo.set("/", b"root")
            for number in range(150):
                multi, parent = kazoo.transaction(), ""
                for part in range(generator.choice([0, 1, 2, 3, 3, 12])):
                    parent += f"/{number}-{part}" + "é" * generator.choice([0, 0, 3, 30, 300])
                    done.append((parent, generator.choice(values[1:])))
                    multi.create(*done[-1])
                    multi.check(parent, 0)
                multi.commit()
            for number, value in enumerate([*values, b"\xfe" * 1_000_000]):
                done.append((kazoo.create(f"/e{number}", value, ephemeral=True), value))
        log = open_log(server.folder / "data")
        steps = list(log.read_steps(np.arange(len(log.steps))))
        assert [(step.path, step.data) for step in steps] == done
        assert all(step.acl == OPEN for step in steps[1:])
        assert (log.gaps, log.damage, log.partial_records) == ([], [], [])
        closed = log.transaction(-1)
        assert (closed.op, closed.lists_ephemerals) == (Op.CLOSE_SESSION, False)
        assert (closed.digest is None) == (release == "3.4")
        assert_the_index_agrees(log)


def test_similar_paths_have_different_hashes():
    paths = [f"/{a:08}/{b:07}{'x' * (a % 90)}" for a in range(500) for b in range(500)]
    assert len(set(hash_paths(paths).tolist())) == len(paths)
