"""The keys 6, 7 and 8, and the tree's mark on a holder."""

import pytest

from tests.support.applications import contend, register
from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.trees import plant


async def test_the_trees_mark_passes_to_the_next_holder(client, other, root):
    first, _ = (contend(other, f"{root}/it/{name}-", name) for name in "za")
    async with browsing(client, "/it") as ui:
        await ui.until(lambda: "★" in (ui.row("z-0000000000") or ()))
        assert "★" not in ui.row("a-0000000001")
        other.delete(first)
        await ui.until(lambda: "★" in ui.row("a-0000000001"))


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
async def test_a_lock_is_released_after_a_warning(client, other, root):
    first, second = (contend(other, f"{root}/it/x-", name) for name in ("[/stuck]", "next"))
    async with browsing(client) as ui:
        await ui.press("6")
        await ui.shows("1 lock under /", "holder", "[/stuck]", "waiting", "127.0.0.1:")
        await ui.press("d")
        await ui.shows("may not notice")
        assert other.exists(first)
        await ui.press("y")
        await ui.until(lambda: other.exists(first) is None)
        await ui.until(lambda: any("holder" in r and "next" in r for r in ui.text().splitlines()))
        assert other.exists(second)


async def test_a_read_only_profile_offers_no_release(server, other, root):
    contend(other, f"{root}/it/x-", "a")
    with client_of(server.endpoint, chroot=root, read_only=True) as client:
        async with browsing(client) as ui:
            await ui.press("6")
            await ui.shows("holder")
            assert "release" not in ui.text()


async def test_instances_come_and_go(client, other, root):
    register(other, f"{root}/services/pay/a", "old")
    async with browsing(client) as ui:
        await ui.press("7")
        await ui.shows("old:80")
        register(other, f"{root}/services/pay/b", "new")
        other.delete(f"{root}/services/pay/a")
        await ui.shows("+ Curator", "- Curator", "new:80", "old:80")


async def test_properties_start_from_the_selection(client, other, root):
    plant(other, root, {"/config/pay,prod/db/pool": b"50", "/config/application/db/pool": b"5"})
    async with browsing(client, "/config/pay,prod/db") as ui:
        await ui.press("8")
        await ui.shows("Profiles")
        await ui.press("enter")
        await ui.shows("db.pool", "overrides /config/application/db/pool = 5")
        await ui.press("enter")
        await ui.is_on("/config/pay,prod/db/pool")
