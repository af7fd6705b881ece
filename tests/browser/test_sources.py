"""The browser on a file and on ClickHouse Keeper, and other sources in its forms."""

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.transfers import export_text
from tests.support.trees import plant
from zkui.job import Job
from zkui.screens.actions import load
from zkui.screens.keys import KeyAction
from zkui.sources.location import parse_file
from zkui.sources.opening import open_side

CONFIGURATION = "config:\n  orders:\n    colour: green\n  billing:\n    colour: blue\n"


@pytest.fixture
def file_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "app.yaml").write_text(CONFIGURATION)
    return open_side(parse_file("app.yaml"), Job()).source


@pytest.mark.parametrize("action", KeyAction, ids=lambda action: action.name.lower())
def test_every_action_has_a_function(action):
    assert callable(load(action))


async def test_a_file_shows_nothing_that_it_does_not_hold(file_source):
    async with browsing(file_source, "/config/orders/colour") as ui:
        await ui.shows("green", "dataLength 5")
        assert ui.text().splitlines()[0].split() == ["app.yaml", "offline", "read-only"]
        for invented in "zxid", "ctime", "ephemeralOwner", "world:anyone", "watch", "e edit":
            assert invented not in ui.text()


@pytest.mark.parametrize(
    ("key", "name"), [("1", "health"), ("4", "quotas"), ("w", "the node"), ("e", "Edit the value")]
)
async def test_a_key_that_needs_a_server_is_refused_by_name(file_source, key, name):
    async with browsing(file_source, size=(200, 24)) as ui:
        await ui.press(key)
        await ui.shows(f"{name}: that needs")


async def test_reports_and_commands_work_on_a_file(file_source):
    async with browsing(file_source, "/config/orders") as ui:
        for key, title in ("6", "Locks · app.yaml"), ("7", "Services · app.yaml"):
            await ui.press(key)
            await ui.shows(title)
            await ui.hides("Reading…")
            assert "needs a server" not in ui.text()
            await ui.press("escape")
            await ui.hides(title)
        await ui.press("8", "enter")
        await ui.shows("Properties of orders", "green")
        await ui.press("escape")
        await ui.hides("Properties of")
        await ui.press(":", *"get /config/billing/colour", "enter")
        await ui.shows("blue", panel="output")
        await ui.press(*"set . x", "enter")
        await ui.shows("set needs a server, and app.yaml is not one")


async def test_connect_leaves_a_file_for_a_server(file_source, server):
    async with browsing(file_source) as ui:
        await ui.press(":", *f"connect {server.address}", "enter")
        await ui.shows("● connected")
        ui.app.source.close()


async def test_diff_takes_a_subtree_of_a_file(file_source):
    async with browsing(file_source, "/config/orders") as ui:
        await ui.press("D", "-", "enter")
        await ui.shows("needs stdin")
        await ui.press("backspace", *"app.yaml:/config/billing", "enter")
        await ui.shows("1 value differs", "blue")


async def test_import_takes_a_subtree_of_a_file(client, other, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f").write_text(export_text("/old", "/a: wanted", "/b: unwanted"))
    async with browsing(client) as ui:
        await ui.press("I", *"f:/old/a", "tab", *"/a", "enter")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.shows("Done")
    assert (other.get_children(root), other.get(f"{root}/a")[0]) == (["a"], b"wanted")


async def test_import_takes_another_ensemble(client, server, other, root):
    plant(other, root, {"/a": b"wanted"})
    async with browsing(client) as ui:
        await ui.press("I", *f"{server.address}:{root}/a", "tab", *"/b", "enter")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.shows("Done")
    assert other.get(f"{root}/b")[0] == b"wanted"


async def test_what_keeper_lacks_is_refused_by_name(keeper):
    with client_of(keeper.endpoint) as client:
        async with browsing(client) as ui:
            await ui.press("4")
            await ui.shows("quota", "Keeper")
            assert ui.app.screen.source is client
