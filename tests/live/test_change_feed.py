"""What `watch` reports about a node's children, on ZooKeeper and on Keeper alike."""

import uuid

import pytest

from tests.support.clients import client_of
from tests.support.waiting import PATIENCE
from tests.support.witness import witness
from zkui.job import Job
from zkui.live.change_feed import ChangeFeed
from zkui.live.watch_session import watch_session


@pytest.mark.parametrize("which", ["server", "keeper"])
def test_setting_a_child_is_no_change_of_the_children(request, which):
    server, top = request.getfixturevalue(which), f"/test-{uuid.uuid4().hex}"
    with (
        witness(server) as kazoo,
        client_of(server.endpoint) as client,
        watch_session(client, Job(), PATIENCE) as session,
    ):
        kazoo.create(f"{top}/old", makepath=True)
        reports = ChangeFeed(session, top, recursive=False).reports()
        kazoo.set(f"{top}/old", b"1")
        kazoo.create(f"{top}/new")
        report = next(reports)
        assert (report.added, report.removed, report.missed) == (["new"], [], 0)
        brief = kazoo.transaction()
        brief.create(f"{top}/brief")
        brief.delete(f"{top}/brief")
        brief.commit()
        report = next(reports)
        assert (report.added, report.removed, report.missed) == ([], [], 2)
