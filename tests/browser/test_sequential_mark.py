"""A counter that has grown to look like a Unix time is told from one by its parent's stat."""

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.servers import Server
from tests.support.shells import run_lines
from tests.support.snapshots import restart_with_counters
from tests.support.witness import witness
from zkui.widgets.tree_view import SEQUENTIAL


@pytest.mark.zookeeper("It edits a snapshot.")
async def test_a_high_counter_is_found_and_marked_and_a_time_is_not():
    with Server() as server:
        restart_with_counters(server, {"/queue": 1_700_000_000})
        with witness(server) as kazoo:
            item = kazoo.create("/queue/n-", sequence=True)
            kazoo.create("/runs/at-1700000000", makepath=True)
        assert run_lines(server.address, "find / --type sequential").stdout == f"{item}\n"
        with client_of(server.endpoint) as client:
            async with browsing(client, item) as ui:
                await ui.until(lambda: SEQUENTIAL in (ui.row("n-1700000000") or ()))
