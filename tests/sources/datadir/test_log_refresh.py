"""Logs that servers are still writing, rolling and cutting."""

import contextlib
import functools
import os
import random

import numpy as np
import pytest

from tests.support.data_directories import SETTINGS
from tests.support.log_records import (
    FILE_HEADER,
    bodies_in,
    framed,
    open_log,
    transactions,
    with_zxid,
    write_log,
)
from tests.support.releases import classpath_of
from tests.support.servers import Ensemble, Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.errors import InputError
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.files import find_files
from zkui.sources.datadir.logs import log_index
from zkui.sources.datadir.logs.transactions import Op
from zkui.sources.datadir.moments import NoSuchMoment


def refresh(log, path):
    return log.refresh(find_files(path).logs)


def test_a_log_that_grows_a_few_bytes_at_a_time(recording_of, tmp_path):
    recording = recording_of("3.9")
    content = FILE_HEADER + framed(*bodies_in(recording.files("log")[0])[:6])
    file = tmp_path / "log.1"
    file.touch()
    log = open_log(tmp_path)
    with file.open("r+b", buffering=0) as opened:
        for start in range(0, len(content), 4):
            opened.write(content[start : start + 4])
            if opened.tell() == len(FILE_HEADER):
                opened.truncate(4096)
            known = len(log)
            assert refresh(log, tmp_path) == known
            assert log.damage == []
    assert transactions(log) == transactions(open_log(recording.path))[:6]
    assert log.partial_records == []


@pytest.fixture(scope="module")
def bodies(recording_of):
    return bodies_in(*recording_of("3.9").files("log"))


def test_a_read_that_a_write_tears_is_not_damage(bodies, tmp_path, monkeypatch):
    write_log(tmp_path, bodies[:8])
    read, torn = os.preadv, len(FILE_HEADER + framed(*bodies[:5])) + 20

    def read_as_record_six_is_written(descriptor, buffers, offset):
        monkeypatch.undo()
        size = read(descriptor, buffers, offset)
        buffers[0][torn - offset : torn - offset + 24] = bytes(24)
        return size

    monkeypatch.setattr(os, "preadv", read_as_record_six_is_written)
    log = open_log(tmp_path)
    assert (len(log), log.damage, log.gaps) == (8, [], [])


def test_what_was_written_just_before_a_purge_is_still_read(bodies, tmp_path):
    write_log(tmp_path, bodies[:3])
    log = open_log(tmp_path)
    write_log(tmp_path, bodies[:5]).unlink()
    write_log(tmp_path, bodies[9:12])
    assert refresh(log, tmp_path) == 3
    assert (len(log), log.gaps) == (8, [(5, 5, 10)])
    assert refresh(log, tmp_path) == len(log) == 3


def test_the_newest_logs_stay_open_as_more_are_added(bodies, tmp_path, monkeypatch):
    monkeypatch.setattr(log_index, "_MAX_OPEN_FILES", 2)
    files = [write_log(tmp_path, bodies[:1])]
    log = open_log(tmp_path)
    for body in bodies[1:5]:
        files.append(write_log(tmp_path, [body]))
        refresh(log, tmp_path)
    for file in files:
        file.unlink()
    assert [log.transaction(index).zxid for index in (3, 4)] == [4, 5]
    with pytest.raises(InputError, match="No such file"):
        log.transaction(2)


@pytest.mark.parametrize("seed", range(4))
def test_a_refreshed_log_equals_a_new_one(bodies, tmp_path, seed):
    generator, files, zxid = random.Random(seed), [bodies[:1]], 1
    write_log(tmp_path, files[0])
    log = open_log(tmp_path)
    for _ in range(60):
        seen = transactions(log)
        action = generator.choice(["append", "append", "roll", "roll", "purge", "cut", "replace"])
        paths = [file.path for file in find_files(tmp_path).logs]
        if action == "purge" and len(files) > 1:
            # A server purges in no order.
            number = generator.randrange(len(files) - 1)
            paths[number].unlink()
            del files[number]
        elif action == "cut" and len(files) > 1:
            paths[-1].unlink()
            del files[-1], files[-1][generator.randint(1, 3) :]
            os.truncate(paths[-2], len(FILE_HEADER + framed(*files[-1])))
            zxid = (zxid >> 32) + 1 << 32
            files.append([with_zxid(bodies[0], zxid := zxid + 1)])
        else:
            if action == "roll":
                files.append([])
            elif action == "replace":
                paths[-1].unlink()
            files[-1].append(with_zxid(generator.choice(bodies), zxid := zxid + 1))
        write_log(tmp_path, files[-1])
        first, new = refresh(log, tmp_path), open_log(tmp_path)
        assert transactions(log) == transactions(new)
        assert log.steps_below("/config").tolist() == new.steps_below("/config").tolist()
        assert (log.gaps, log.epoch_changes, log.damage) == (new.gaps, new.epoch_changes, [])
        assert transactions(log)[first:] == [each for each in transactions(new) if each not in seen]


def test_following_a_busy_server_that_rolls_its_log():
    values = [b"%d " % number * (number % 700) for number in range(2000)]
    with Server(SETTINGS, classpath=classpath_of("3.9")) as server, witness(server) as kazoo:
        path = server.folder / "data"
        kazoo.create("/a")
        log = open_log(path)
        for first in range(0, len(values), 200):
            replies = [kazoo.set_async("/a", value) for value in values[first : first + 200]]
            while True:
                is_done, known = replies[-1].ready(), len(log)
                assert refresh(log, path) == known
                assert (log.damage, log.gaps) == ([], [])
                if is_done:
                    break
        assert len(find_files(path).logs) > 5
        assert log.values(log.steps_on("/a")) == [b"", *values]


@contextlib.contextmanager
def leader_with_a_lost_proposal(release):
    """Three members, all stopped. Only the leader has logged the creation of /lost."""
    make_server = functools.partial(Server, classpath=classpath_of(release))
    with Ensemble(3, 0, {"syncLimit": 600}, dynamic=False, make_server=make_server) as ensemble:
        number = ensemble.leader()
        leader = ensemble.members[number]
        others = sorted(set(ensemble.members) - {number})
        with witness(leader) as kazoo:
            kazoo.create("/kept")
            for other in others:
                ensemble.members[other].pause()
                os.waitid(os.P_PID, ensemble.members[other].pid, os.WSTOPPED)
            kazoo.create_async("/lost")
            eventually(lambda: len(open_log(leader.folder / "data").steps_on("/lost")))
            for member in ensemble.members.values():
                member.stop()
        yield ensemble, number, others


def create_and_wait_until_logged(member, node):
    with witness(member) as kazoo:
        kazoo.create(node)
    eventually(lambda: len(open_log(member.folder / "data").steps_on(node)))


@pytest.mark.parametrize("release", ["3.4", "3.9"])
def test_a_proposal_that_a_new_leader_has_cut_from_the_log(release):
    with leader_with_a_lost_proposal(release) as (ensemble, number, others):
        path = ensemble.members[number].folder / "data"
        log = open_log(path)
        lost = len(log) - 1
        ensemble.start(*others)
        ensemble.start(number)
        create_and_wait_until_logged(ensemble.members[number], "/new")
        assert refresh(log, path) == lost
        for each in log, open_log(path):
            assert each.paths(np.arange(len(each.steps))) == ["/kept", "/new"]
            assert (each.gaps, each.damage) == ([], [])
            (change,) = each.epoch_changes
            assert (change.index, change.is_confirmed) == (lost, release != "3.4")
            assert each.ops[lost] == Op.CREATE_SESSION


def test_a_dropped_proposal_that_stays_in_the_log_is_no_moment():
    with leader_with_a_lost_proposal("3.9") as (ensemble, number, others):
        ensemble.start(*others)
        # Once the new epoch has a transaction, the old leader is sent a snapshot.
        create_and_wait_until_logged(ensemble.members[others[0]], "/missed")
        ensemble.start(number)
        create_and_wait_until_logged(ensemble.members[number], "/new")
        directory = DataDirectory(ensemble.members[number].folder / "data")
        log = directory.log
        (lost,) = log.zxids[log.steps.transactions[log.steps_on("/lost")]].tolist()
        assert [gap.after for gap in log.gaps] == [lost]
        with pytest.raises(NoSuchMoment, match="may have dropped that proposal"):
            directory.tree(lost)
        assert directory.moments()[0].last.zxid == lost - 1
        assert directory.has_moment(log.zxids.item(-1))
