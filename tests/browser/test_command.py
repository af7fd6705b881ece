"""`:`, the shell inside the browser."""

import contextlib

import pytest
from textual import events

from tests.support.browser import browsing
from tests.support.trees import OPS_ONLY, plant, plant_children
from zkui.connections.capabilities import Capability
from zkui.connections.watches import EventKind, WatchEvent
from zkui.screens.command import console


@pytest.fixture(autouse=True)
def tree(other, root):
    plant(other, root, {"/app/alpha": b"first [/x]", "/app/also": b"second", "/far": b"away"})


def type_ahead(ui, text):
    """All at once, as from a slow link."""
    names = {"\r": "enter", "\t": "tab", "\x7f": "backspace", ":": "colon", "/": "slash"}
    for character in text:
        ui.app.post_message(events.Key(names.get(character, character), character))


async def run(ui, line, *results):
    type_ahead(ui, f"{line}\r")
    await ui.shows(*results)


async def test_commands_run_from_the_selected_node_with_hints_and_completion(client):
    async with browsing(client, "/app") as ui:
        await ui.press(":", *"get a", "tab")
        await ui.shows("alpha", "also", panel="choices")
        await ui.shows("get [", "path", panel="hint")
        await ui.press("tab", "enter")
        await ui.shows("/app : get alpha", "first [/x]", panel="output")
        await run(ui, "get nothing", "/app/nothing does not exist")
        await ui.until(lambda: ui.style_of("does not exist").color.triplet.red > 220)
        await run(ui, "close", "The browser needs its session")
        await run(ui, "cd /far", "/far : ")
        await ui.press("escape")
        await ui.is_on("/far")


async def test_text_typed_ahead_stays_in_order_and_out_of_the_browser(client, other, root):
    async with browsing(client, "/app") as ui:
        type_ahead(ui, ":create ax\x7f 1\rcd /fa\t\rcreate b 2\rcd /no\rcreate c 3\rdyq")
        await ui.shows("1 line typed after it did not run", "/far : dyq")
        assert other.get(f"{root}/app/a")[0] == b"1"
        assert other.get_children(f"{root}/far") == ["b"]


async def test_a_sweeping_write_is_reviewed(client, other, root):
    async with browsing(client) as ui:
        await run(ui, ":deleteall app", "Go ahead?", "/app/alpha")
        await ui.press("n")
        await ui.shows("Nothing was changed.")
        assert other.exists(f"{root}/app")
        await ui.press("up", "enter")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.shows("3 nodes deleted")
        assert not other.exists(f"{root}/app")


async def test_watch_streams_until_escape(client, other, root):
    async with browsing(client, "/far") as ui:
        await run(ui, ":watch", "Watching /far")
        other.set(f"{root}/far", b"nearer")
        await ui.shows("changed /far", "nearer", panel="output")
        await ui.press("escape")
        await ui.shows("Cancelled.", "esc close")


async def test_a_long_result_starts_at_its_top_scrolls_and_is_bounded(
    client, other, root, monkeypatch
):
    monkeypatch.setattr(console, "_MOST_LINES", 40)
    plant_children(other, f"{root}/wide", 100)
    async with browsing(client) as ui:
        await run(ui, ":find wide", "/wide/n00010", "esc close")
        assert "/ : find wide" in ui.text("output")
        await ui.press("pagedown", "pagedown")
        await ui.shows("/wide/n00038", "Cut short after 40 lines")


async def test_addauth_refreshes_the_tree_and_is_never_recalled(client, other, root):
    other.create(f"{root}/secret", b"hidden value", OPS_ONLY)
    async with browsing(client, "/secret") as ui:
        await run(ui, ":stat -w /far", "numChildren", "esc close")
        await run(ui, "addauth digest ops:pw", "addauth ********", "esc close")
        await ui.press("up")
        await ui.shows("stat -w /far", panel="line")
        assert "ops:pw" not in ui.text()
        await ui.press("down")
        await run(ui, "get -w /secret", "get -w /secret")
        await ui.shows("hidden value", panel="output")
        await ui.shows("esc close")
        await ui.press("escape")
        await ui.shows("hidden value", panel="data")


@pytest.mark.needs(Capability.RECURSIVE_WATCHES)
async def test_the_shell_and_the_tree_keep_their_own_watches(client, other, root):
    async with browsing(client, "/far") as ui:
        await ui.press("W")
        await ui.shows("◉◉", panel="tree")
        await run(ui, ":get -w /app/also\rget -w .\raddWatch .\rremovewatches .", "Persistent")
        await ui.shows("esc close")
        other.create(f"{root}/far/below")
        await ui.until(lambda: WatchEvent(EventKind.CREATED, "/far/below", True) in client.events)
        assert client.session.watches.on_data("/far")
        await ui.press("escape")
        await ui.go_to("/app/also")
        await ui.go_to("/far")
        await ui.until(lambda: not client.session.watches.on_data("/app/also"))
        other.set(f"{root}/app/also", b"new")
        await ui.shows("/app/also  NodeDataChanged", panel="events")


async def test_edit_runs_while_the_screen_is_suspended(client, other, root, monkeypatch, tmp_path):
    suspended = tmp_path / "suspended"

    @contextlib.contextmanager
    def suspend():
        suspended.write_text("edited")
        yield
        suspended.unlink()

    monkeypatch.setenv("VISUAL", f"cp {suspended}")
    async with browsing(client, "/far") as ui:
        monkeypatch.setattr(ui.app, "suspend", suspend)
        await run(ui, ":edit .", "Saved /far")
        assert other.get(f"{root}/far")[0] == b"edited"
        assert not suspended.exists()


async def test_a_subtree_is_edited_after_a_review(client, other, root, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i.old s/second/edited/")
    async with browsing(client, "/app") as ui:
        monkeypatch.setattr(ui.app, "suspend", contextlib.nullcontext)
        await run(ui, ":edit -R .", "Go ahead?", "- second", "+ edited")
        await ui.press("y")
        await ui.shows("Done: 1 value changed")
        assert other.get(f"{root}/app/also")[0] == b"edited"


async def test_connect_switches_and_drops_what_was_typed_for_it(client, server, other, root):
    async with browsing(client) as ui:
        type_ahead(ui, f":connect {server.address}{root}/app\rcreate /stray\r")
        await ui.until(lambda: ui.app.source is not client and ui.names() == ["/", "alpha", "also"])
        assert not other.exists(f"{root}/stray")
        assert not other.exists(f"{root}/app/stray")
        type_ahead(ui, ":quit\r")
        await ui.until(lambda: ui.app.return_code == 0)


async def test_a_paste_of_several_lines_waits_for_enter_and_then_runs_whole(client, other, root):
    async with browsing(client, "/far") as ui:
        await ui.press(":")
        ui.app.post_message(events.Paste("create dropped\ncreate too"))
        await ui.shows("create dropped", "Enter runs these 2 lines")
        await ui.press("escape", *"create ")
        ui.app.post_message(events.Paste("a\r\n\r\ncreate b\rcreate c\n"))
        await ui.shows("create a", "create b", "create c", "Enter runs these 3 lines")
        assert other.get_children(f"{root}/far") == []
        await ui.press("enter")
        await ui.until(lambda: sorted(other.get_children(f"{root}/far")) == ["a", "b", "c"])


@pytest.mark.parametrize("key", ["g", "f", "n", "D", "slash"])
async def test_other_inputs_take_one_pasted_line_and_refuse_several(client, key):
    async with browsing(client) as ui:
        await ui.press(key)
        ui.app.post_message(events.Paste("one\ntwo"))
        await ui.shows("Not pasted: it has 2 lines")
        ui.app.post_message(events.Paste("\nalone\n"))
        await ui.until(lambda: ui.app.focused.value == "alone")
