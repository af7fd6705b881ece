"""Bookmarks, back and forward, switching profile, and browsing a file."""

import pytest

from tests.support.browser import browsing
from tests.support.commands import run_zkui
from tests.support.trees import OPS_ONLY, plant
from zkui.connections.capabilities import Capability
from zkui.connections.session import State
from zkui.job import Job
from zkui.live.bookmarks import bookmarks_of, toggle_bookmark
from zkui.sources.location import parse_file
from zkui.sources.opening import open_side


async def test_back_and_forward_retrace_jumps(client, other, root):
    plant(other, root, {"/a": b"", "/b": b""})
    async with browsing(client) as ui:
        await ui.go_to("/a")
        await ui.go_to("/b")
        for key, path in ("[", "/a"), ("[", "/"), ("]", "/a"), ("]", "/b"):
            await ui.press(key)
            await ui.is_on(path)


async def test_bookmarks_outlive_the_browser(client, other, root):
    plant(other, root, {"/a": b""})
    async with browsing(client, "/a") as ui:
        await ui.press("b")
        await ui.shows("Bookmarked")
    async with browsing(client) as ui:
        await ui.press("B", "enter")
        await ui.is_on("/a")
        await ui.press("B", "x")
        await ui.press("escape", "B")
        await ui.shows("no bookmarks yet")


async def test_removing_a_bookmark_that_another_zkui_removed_does_not_bring_it_back(client):
    name = client.profile.name
    toggle_bookmark(name, "/marked")
    async with browsing(client) as ui:
        await ui.press("B")
        await ui.shows("/marked")
        toggle_bookmark(name, "/marked")
        await ui.press("x")
        await ui.hides("/marked")
    assert bookmarks_of(name) == []


async def test_switching_profile_closes_the_old_session(client, server, other, root, config_file):
    plant(other, root, {"/second/only-here": b""})
    config_file.write_text(f"profiles:\n  second:\n    hosts: {server.address}{root}/second\n")
    async with browsing(client) as ui:
        await ui.press("p")
        await ui.shows("Profiles")
        await ui.press("escape")
        await ui.is_on("/")
        await ui.press("p")
        await ui.shows("Profiles")
        await ui.press("enter")
        await ui.shows("only-here", "second")
        await ui.until(lambda: client.state is State.CLOSED)
        ui.app.source.close()


@pytest.mark.needs(Capability.NULL_DATA)
async def test_an_export_is_browsed_with_no_server(server, other, root, tmp_path):
    plant(other, root, {"/a/json": b'{"k":1}', "/a/null": None, "/secret": b""})
    other.set_acls(f"{root}/secret", OPS_ONLY)
    file = tmp_path / "backup.yaml"
    run_zkui("export", f"{server.address}:{root}", "-o", str(file), "--skip-unreadable")
    other.delete(f"{root}/a", recursive=True)
    source, top = open_side(parse_file(str(file)), Job())
    async with browsing(source, top) as ui:
        await ui.shows("backup.yaml", "read-only", "⊘")
        await ui.go_to(f"{root}/a/json")
        await ui.shows('"k": 1', "world:anyone", "no times or versions")
        await ui.press("down")
        await ui.shows("Data · null")
        assert "delete" not in ui.text()
        assert "watch" not in ui.text()


def test_a_mistyped_file_is_not_looked_up_as_a_host():
    result = run_zkui("connect", "bakup.yaml")
    assert (result.returncode, "There is no file bakup.yaml" in result.stderr) == (1, True)
