"""Logs that servers are still writing, rolling and cutting."""

import contextlib
import functools
import os

import numpy as np
import pytest

from tests.support.data_directories import SETTINGS
from tests.support.log_records import FILE_HEADER, bodies_in, framed, open_log, transactions
from tests.support.releases import classpath_of
from tests.support.servers import Ensemble, Server
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.files import find_files
from zkui.sources.datadir.moments import NoSuchMoment
from zkui.sources.datadir.transactions import Op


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
