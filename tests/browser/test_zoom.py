"""No key acts on what a zoom or a small terminal hides."""

import pytest

from tests.support.browser import browsing
from tests.support.trees import plant
from zkui.sources.datadir.directory import DataDirectory


@pytest.fixture(autouse=True)
def tree(other, root):
    plant(other, root, {"/config/a": b"first", "/config/b": b"second", "/config/b/c": b""})


async def zoom(ui, *keys):
    await ui.press(*keys, "z")
    await ui.until(lambda: ui.app.screen.maximized and not ui.text("tree"))


@pytest.mark.parametrize("keys", ["", "tab tab", "tab tab tab", "L"])
async def test_a_zoomed_panel_names_its_node_at_any_size(client, keys):
    async with browsing(client, "/config/a") as ui:
        await zoom(ui, *keys.split())
        panel = ui.app.screen.maximized
        for width, height in (80, 24), (40, 10), (150, 44):
            await ui.pilot.resize_terminal(width, height)
            await ui.until(lambda wanted=(0, 2, width, height - 3): panel.region == wanted)
            await ui.until(lambda: "/config/a" in ui.text().splitlines()[1])
            await ui.shows("test", "? help")
            assert panel.has_focus


async def test_the_name_follows_the_selection(client, other, root):
    async with browsing(client, "/config/a") as ui:
        await zoom(ui)
        other.delete(f"{root}/config/a")
        await ui.until(lambda: ui.app.screen.selected != "/config/a")
        await ui.until(lambda: ui.text().splitlines()[1].strip() == ui.app.screen.selected)


async def test_the_filter_ends_the_zoom_and_takes_the_text(client):
    async with browsing(client, "/config/a") as ui:
        ui.burst("z", "slash", "d", "y")
        await ui.shows("dy", panel="filter")
        await ui.shows("/dy", panel="tree")


@pytest.mark.parametrize("key", ["left", "right", "space", "s", "w", "W", "escape"])
async def test_a_key_of_the_tree_only_brings_it_back(client, key):
    async with browsing(client, "/config/b") as ui:
        await ui.press("slash", "c", "enter")
        await ui.shows("/c ", panel="tree")
        browser, live = ui.app.screen, ui.app.screen.live

        def state():
            pins = {*live.pinned_nodes, *live.pinned_subtrees}
            return browser.selected, {*live.expanded}, live.children.arrangement("/config/b"), pins

        before = state()
        await zoom(ui)
        await ui.press(key)
        await ui.shows("config", panel="tree")
        assert state() == before
        assert browser.tree_view.has_focus


async def test_the_data_changes_form_only_in_sight(client):
    async with browsing(client, "/config/a") as ui:
        await zoom(ui, "L")
        await ui.press("v", "z", "v", "v")
        await ui.until(lambda: ui.app.screen.maximized)
        await ui.shows("66 69 72", panel="data")


async def test_a_cursor_key_just_after_the_zoom_misses_the_tree(client):
    async with browsing(client, "/config/a") as ui:
        ui.burst("z", "down", "i")
        await ui.shows("y copy")
        assert ui.app.screen_stack[1].selected == "/config/a"


async def test_a_panel_that_a_small_terminal_hides_loses_the_focus(client):
    async with browsing(client, "/config/a") as ui:
        await ui.press("tab", "tab")
        await ui.pilot.resize_terminal(40, 10)
        await ui.until(lambda: not ui.text("stat"))
        await ui.until(lambda: ui.app.focused and ui.text(ui.app.focused.id))


async def test_escape_clears_no_filter_behind_the_notice(client):
    async with browsing(client, "/config/b") as ui:
        await ui.press("slash", "c", "enter")
        await ui.pilot.resize_terminal(20, 5)
        await ui.shows("Too small")
        await ui.press("escape")
        assert ui.app.screen.live.children.arrangement("/config/b").filter == "c"


async def test_a_zoomed_past_shows_its_moment(recording_of):
    recording = recording_of("3.9")
    marks = recording.marks
    async with browsing(DataDirectory(recording.path).tree(marks["multi"]), "/config/x") as ui:
        await zoom(ui)
        await ui.press("<")
        await ui.shows(f"zxid {marks['acl']:#x} ", "/config/x", '"limit": 2')
        await ui.press("X")
        await ui.shows("config", panel="tree")
        assert not ui.app.screen.past.view.shows_deleted
