"""Delete, copy, move, undo, the history, and files, by key. The server's state is the proof."""

import pytest
from kazoo.security import make_acl

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.subtrees import contents
from tests.support.trees import plant, plant_children

TREE = {"/": b"", "/app": b"", "/app/a": b"1", "/app/b": b"[/x]"}


@pytest.fixture
def chrooted(server, other, root):
    plant(other, root, {"/app/a": b"1", "/app/b": b"[/x]"})
    return lambda **settings: client_of(server.endpoint, chroot=root, **settings)


async def test_delete_shows_what_goes_and_undo_brings_it_back(chrooted, other, root):
    other.create(f"{root}/app/session", ephemeral=True)
    with chrooted() as client:
        async with browsing(client, "/app") as ui:
            await ui.press("d")
            await ui.shows("delete /app", "3 descendants", "1 ephemeral node", "/app/session")
            await ui.press("enter", "escape")
            await ui.is_on("/app")
            assert other.exists(f"{root}/app/a")
            await ui.press("d")
            await ui.shows("Go ahead?")
            await ui.press("y")
            await ui.shows("4 nodes deleted")
            assert contents(other, root) == {"/": b""}
            await ui.press("u")
            await ui.shows("3 nodes to create")
            await ui.click("Yes")
            await ui.until(lambda: contents(other, root) == TREE)


async def test_a_write_while_the_question_is_open_is_what_undo_restores(chrooted, other, root):
    with chrooted() as client:
        async with browsing(client, "/app") as ui:
            await ui.press("d")
            await ui.shows("Go ahead?")
            other.set(f"{root}/app/a", b"theirs")
            await ui.press("y")
            await ui.shows("Done: 3 nodes deleted")
            assert contents(other, root) == {"/": b""}
            await ui.press("u")
            await ui.shows("3 nodes to create")
            await ui.click("Yes")
            await ui.until(lambda: contents(other, root) == TREE | {"/app/a": b"theirs"})


async def test_a_protected_profile_needs_its_name_typed(chrooted, other, root):
    with chrooted(protected=True) as client:
        async with browsing(client, "/app") as ui:
            await ui.shows("PROTECTED")
            await ui.press("d")
            await ui.shows("Type test to confirm")
            await ui.press("y", "enter")
            await ui.shows("Type test to confirm")
            assert contents(other, root) == TREE
            await ui.press(*"test", "enter")
            await ui.until(lambda: not other.exists(f"{root}/app"))


async def test_a_read_only_profile_offers_no_writing_key(chrooted, other, root):
    with chrooted(read_only=True) as client:
        async with browsing(client, "/app", size=(100, 60)) as ui:
            await ui.press("d", "m", "c", "u", "I", "n", "e", "a", "question_mark")
            await ui.shows("Export the subtree", "is read-only")
            assert not any(word in ui.text() for word in ("elete", "rename", "Import", "ndo"))
    assert contents(other, root) == TREE


@pytest.mark.parametrize(("key", "kept"), [("c", TREE), ("m", {"/": b""})])
async def test_copy_and_rename_take_the_subtree_and_the_cursor(chrooted, other, root, key, kept):
    with chrooted() as client:
        async with browsing(client, "/app") as ui:
            await ui.press(key, "/", "/")
            await ui.shows("empty name")
            await ui.press("backspace", "backspace", "2", "enter")
            await ui.shows("3 nodes to create")
            await ui.press("down", "down")
            await ui.shows("[/x]")
            await ui.press("y")
            await ui.is_on("/app2")
    assert contents(other, root) == kept | {"/app2": b"", "/app2/a": b"1", "/app2/b": b"[/x]"}


async def test_export_diff_import_and_history(chrooted, other, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with chrooted() as client:
        async with browsing(client, "/app") as ui:
            await ui.press("E", "enter")
            await ui.shows("Exported 3 nodes")
            await ui.press("E", "enter")
            await ui.shows("Replace it?")
            await ui.press("n")
            await ui.is_on("/app")
            other.set(f"{root}/app/a", b"drifted")
            await ui.press("D", *"app.yaml", "enter")
            await ui.shows("1 value differs", "drifted")
            await ui.press("y", "escape")
            await ui.is_on("/app")
            assert other.get(f"{root}/app/a")[0] == b"drifted"
            await ui.press("I", *"app.yaml", "enter")
            await ui.shows("Go ahead?")
            await ui.press("y")
            await ui.shows("1 value changed")
            assert contents(other, root) == TREE
            await ui.press("U")
            await ui.shows("import app.yaml", "drifted")
            await ui.press("u")
            await ui.shows("undo of import")
            await ui.press("y")
            await ui.until(lambda: other.get(f"{root}/app/a")[0] == b"drifted")


async def test_slow_work_shows_progress_and_can_be_cancelled(server, other, root):
    plant_children(other, f"{root}/wide", 2000)
    with Relay(server.endpoint) as relay, client_of(relay.endpoint, chroot=root) as client:
        async with browsing(client, "/wide") as ui:
            relay.stall()
            await ui.press("d")
            await ui.shows("esc cancel")
            await ui.press("escape")
            relay.resume()
            await ui.shows("Cancelled")
    assert other.exists(f"{root}/wide").numChildren == 2000


async def test_a_move_whose_originals_may_not_be_deleted_is_refused_unasked(client, other, root):
    plant(other, root, {"/kept/a": b"1"})
    other.set_acls(f"{root}/kept", [make_acl("world", "anyone", read=True, admin=True)])
    try:
        async with browsing(client, "/kept/a") as ui:
            await ui.press("m", "ctrl+u", *"/moved", "enter")
            await ui.shows("Permission denied")
            assert "Go ahead?" not in ui.text()
        assert not other.exists(f"{root}/moved")
    finally:
        other.set_acls(f"{root}/kept", [make_acl("world", "anyone", all=True)])


async def test_a_plan_masks_secrets_until_they_are_asked_for(chrooted, other, root):
    other.create(f"{root}/app/token", b"swordfish")
    with chrooted() as client:
        async with browsing(client, "/app/a") as ui:
            await ui.press("D", "tab", *"/app/token", "enter")
            await ui.shows("1 value differs", "<masked: changed>", "ctrl+r shows the secrets")
            assert "swordfish" not in ui.text()
            await ui.press("ctrl+r")
            await ui.shows("+ swordfish")
