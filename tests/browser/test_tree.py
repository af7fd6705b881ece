import pytest

from tests.support.browser import browsing
from tests.support.releases import has
from tests.support.trees import ADMIN_ONLY, OPS_ONLY, plant, plant_children
from zkui.connections.capabilities import Capability
from zkui.widgets.tree_view import (
    CHANGED,
    EPHEMERAL,
    HOLDER,
    PINNED,
    SEQUENTIAL,
    UNREADABLE,
    WATCHED,
)

FEW = {"/app/one": b"first", "/app/two": b"the second", "/zoo": b"keeper"}


async def test_opens_lazily_by_key_and_shows_counts(client, other, root):
    plant(other, root, FEW)
    async with browsing(client) as ui:
        await ui.until(lambda: ui.names() == ["/", "app", "zoo"] and ui.row("app") == ["2"])
        await ui.press("j", "l")
        await ui.shows("one", "two", panel="tree")
        await ui.press("right", "down")
        await ui.shows("the second", panel="data")
        await ui.press("h", "left")
        await ui.until(lambda: ui.names() == ["/", "app", "zoo"])


async def test_marks(client, other, root, monkeypatch):
    monkeypatch.setattr("zkui.live.row_stats.FRESH_SECONDS", 3600)
    other.create(f"{root}/x-", ephemeral=True, sequence=True)
    other.create(f"{root}/plain")
    other.create(f"{root}/secret", acl=OPS_ONLY)
    other.create(f"{root}/admin", acl=ADMIN_ONLY)
    async with browsing(client) as ui:
        await ui.until(lambda: ui.row("x-0000000000") == [HOLDER, EPHEMERAL, SEQUENTIAL])
        await ui.until(lambda: ui.row("secret") == ui.row("admin") == [UNREADABLE])
        await ui.until(lambda: ui.row("/") == [WATCHED, "4"])
        assert ui.row("plain") == []
        other.set(f"{root}/plain", b"new")
        await ui.until(lambda: ui.row("plain") == [CHANGED])
        monkeypatch.setattr("zkui.live.row_stats.FRESH_SECONDS", 1)
        await ui.until(lambda: ui.row("plain") == [])


async def test_the_cursor_keeps_its_node_and_moves_on_when_it_goes(client, other, root):
    plant(other, root, {"/b": b"bee", "/c": b"sea"})
    async with browsing(client, "/b") as ui:
        other.create(f"{root}/a")
        await ui.until(lambda: ui.names() == ["/", "a", "b", "c"])
        await ui.shows("bee", panel="data")
        other.delete(f"{root}/b")
        await ui.shows("sea", panel="data")


async def test_go_to_reaches_a_readable_node_below_an_unreadable_one(client, other, root):
    plant(other, root, {"/top/ok": b"reachable", "/zoo": b""})
    other.set_acls(f"{root}/top", OPS_ONLY)
    async with browsing(client, "/top") as ui:
        await ui.shows("unreadable", "needs READ or ADMIN", "zoo")
        await ui.go_to("/top/ok")
        await ui.shows("reachable", panel="data")
        assert ui.names() == ["/", "top", "ok", "zoo"]


async def test_go_to_completes_and_names_a_missing_node(client, other, root):
    plant(other, root, FEW)
    async with browsing(client) as ui:
        await ui.press("g", "a", "tab")
        await ui.shows("app/", "one", "two", "2 matches")
        await ui.press("x", "enter")
        await ui.shows("/app/x", "does not exist")
        await ui.press("backspace")
        await ui.shows("2 matches")
        await ui.press("down", "down", "enter")
        await ui.shows("the second", panel="data")


async def test_a_wide_node_scrolls_and_filters(client, other, root):
    plant_children(other, f"{root}/wide", 6000)
    async with browsing(client, "/wide") as ui:
        await ui.shows("6,000", "n00000", panel="tree")
        await ui.press("end")
        await ui.shows("n05999", panel="tree")
        await ui.is_on("/wide/n05999")
        if has(Capability.REMOVE_WATCHES):
            await ui.until(lambda: client.watch_count == 3)
        await ui.type("/N0123")
        await ui.press("enter")
        await ui.shows("n01230", "10 of 6,000", panel="tree")
        await ui.press("escape")
        await ui.hides("of 6,000")


async def test_a_filter_that_matches_nothing_can_be_cleared(client, other, root):
    plant(other, root, FEW)
    async with browsing(client, "/app/one") as ui:
        await ui.type("/q")
        await ui.press("enter")
        await ui.shows("0 of 2", panel="tree")
        await ui.press("escape")
        await ui.shows("one", "two", panel="tree")


async def test_keys_typed_into_the_filter_are_not_commands(client, other, root):
    plant(other, root, FEW)
    async with browsing(client) as ui:
        await ui.type("/q? /ghlswW")
        await ui.press("enter")
        await ui.shows("/q? /ghlswW", panel="tree")


async def test_sorts(client, other, root):
    plant(other, root, {"/b/x": b"", "/c": b"large", "/a": b"1"})
    async with browsing(client) as ui:
        for title, order in (
            ("reversed", "cba"),
            ("change", "acb"),
            ("size", "cab"),
            ("chil", "bac"),
        ):
            await ui.press("s")
            await ui.shows(title, panel="tree")
            await ui.until(lambda order=order: ui.names() == ["/", *order])


async def test_the_mouse_selects_and_opens(client, other, root):
    plant(other, root, FEW)
    async with browsing(client) as ui:
        await ui.click("zoo", "tree")
        await ui.shows("keeper", panel="data")
        await ui.click("▸", "tree")
        await ui.shows("one", panel="tree")
        await ui.click("pp  ", "tree", times=2)
        await ui.hides("one", panel="tree")


async def test_a_double_click_on_the_arrow_opens(client, other, root):
    plant(other, root, FEW)
    async with browsing(client) as ui:
        await ui.click("▸", "tree", times=2)
        await ui.shows("one", panel="tree")


async def test_a_pin_outlasts_the_cursor_and_enter_jumps_to_its_event(client, other, root):
    plant(other, root, {"/a": b'{"id": 3}', "/b": b""})
    async with browsing(client, "/a") as ui:
        await ui.press("w", "j")
        await ui.is_on("/b")
        await ui.until(lambda: ui.row("a") == [PINNED] and ui.row("b") == [WATCHED])
        other.set(f"{root}/a", b'{"id": 2}')
        await ui.shows("changed  /a  id 3 → 2", panel="events")
        await ui.press("L", "enter")
        await ui.shows('"id": 2', panel="data")
        await ui.until(lambda: ui.row("b") == ([] if has(Capability.REMOVE_WATCHES) else [WATCHED]))
        await ui.press("w")
        await ui.hides(PINNED, panel="tree")


@pytest.mark.needs(Capability.RECURSIVE_WATCHES)
async def test_a_pinned_subtree_reports_nodes_out_of_view(client, other, root):
    plant(other, root, {"/app/deep/er": b""})
    async with browsing(client) as ui:
        await ui.press("W")
        await ui.shows(PINNED * 2, panel="tree")
        other.create(f"{root}/app/deep/er/leaf", b"hello")
        await ui.shows("created  /app/deep/er/leaf  hello", panel="events")
        await ui.press("L", "enter")
        await ui.shows("hello", panel="data")
