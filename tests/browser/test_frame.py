"""The header, help, palette, themes, sizes, quitting and crashing."""

import gc
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from textual._styles_cache import StylesCache
from textual.widget import Widget

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.trees import plant
from zkui.connections.profile import Tls
from zkui.screens.keys import KEYS, KeyAction
from zkui.widgets.tree_view import PINNED, WATCHED


async def test_the_header_says_where_and_who(tls_server, certificates):
    endpoint = tls_server.secure_endpoint
    with client_of(endpoint, login="ops:hunter2", tls=Tls(certificates.ca)) as client:
        async with browsing(client) as ui:
            await ui.shows("2 watches")
            header = ui.text().splitlines()[0].split()
            assert header[:6] == ["test", str(endpoint), "●", "connected", "TLS", "ops"]
            assert "hunter2" not in ui.text()


async def test_the_header_says_that_the_name_is_unchecked(tls_server, certificates):
    tls = Tls(certificates.ca, verify_hostname=False)
    with client_of(tls_server.secure_endpoint._replace(host="localhost"), tls=tls) as client:
        async with browsing(client) as ui:
            await ui.shows("TLS (name unchecked)")


async def test_while_disconnected_the_screen_is_stale_and_claims_no_watch(relay, other, root):
    plant(other, root, {"/node": b"before"})
    with client_of(relay.endpoint, chroot=root) as client:
        async with browsing(client, "/node") as ui:
            await ui.press("w")
            await ui.shows("before", PINNED)
            live = ui.style_of("before", "data")
            relay.cut(stay_down=True)
            await ui.shows("STALE", "disconnected", "before")
            await ui.until(lambda: not {PINNED, WATCHED} & set(ui.text("tree")))
            assert ui.style_of("before", "data") != live
            other.set(f"{root}/node", b"after")
            relay.resume()
            await ui.shows("● connected", "reconnected", PINNED)
            await ui.shows("after", panel="data")
            assert "STALE" not in ui.text()


async def test_refresh_reads_again_what_no_watch_covers(client, other, root):
    plant(other, root, {"/a": b"12", "/b": b"1"})
    async with browsing(client) as ui:
        await ui.press("s", "s", "s")
        await ui.until(lambda: "size" in ui.text("tree") and ui.names() == ["/", "a", "b"])
        other.set(f"{root}/b", b"123")
        await ui.press("r")
        await ui.until(lambda: ui.names() == ["/", "b", "a"])


async def test_help_lists_every_key_and_the_marks(client):
    async with browsing(client) as ui:
        await ui.press("?")
        await ui.shows("Help", KeyAction.OPEN.value.help)
        seen = ui.text()
        for _ in range(len(KEYS) // 10):
            await ui.press("pagedown")
            await ui.pilot.pause()
            seen += ui.text()
        await ui.shows("just changed")
        offered = [key for key in KEYS if not (key.needs and client.lacks(key.needs))]
        assert [key.help for key in offered if key.help not in seen and not key.needs_past] == []
        await ui.press("escape")
        await ui.hides("just changed")


async def test_the_palette_runs_a_key(client, other, root):
    other.set(root, b'{"a":1}')
    async with browsing(client) as ui:
        await ui.press("ctrl+p")
        await ui.type("raw or")
        await ui.until(lambda: "as hex" in ui.text() and "Copy" not in ui.text())
        await ui.press("enter")
        await ui.shows('{"a":1}', panel="data")


async def test_themes(client, other, root):
    other.set(root, b"words")
    async with browsing(client) as ui:

        def is_dark():
            style = ui.style_of("words", "data")
            return sum(style.bgcolor.triplet) < sum(style.color.triplet)

        await ui.shows("words")
        assert is_dark()
        await ui.press("t")
        await ui.until(lambda: not is_dark())


async def test_no_color_leaves_the_cursor_visible(client, other, root, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    plant(other, root, {"/here": b'{"a":1}', "/there": b""})
    async with browsing(client, "/here") as ui:
        await ui.shows('"a": 1', "there")
        rows = [segment for strip in ui.strips("tree")[1:] for segment in strip]
        reversed_text = "".join(segment.text for segment in rows if segment.style.reverse)
        assert "here" in reversed_text and "there" not in reversed_text
        styles = [segment.style for strip in ui.strips() for segment in strip if segment.style]
        colours = {c.triplet for style in styles for c in (style.color, style.bgcolor) if c}
        assert all(len(set(colour)) == 1 for colour in colours if colour)


@pytest.mark.parametrize("size", [(1, 1), (20, 6)], ids=str)
async def test_survives_a_tiny_terminal_and_grows_out_of_it(client, other, root, size):
    plant(other, root, {"/app/配置": b'{"key":"value"}'})
    async with browsing(client, "/app/配置", size) as ui:
        await ui.press("pagedown", "?", "escape", "g", "escape", "i", "escape", "z", "z", "end")
        for width, height in (160, 50), (80, 24):
            await ui.pilot.resize_terminal(width, height)
            await ui.shows("配置", '"key": "value"', "ephemeralOwner", "world:anyone", "? help")
            assert {strip.cell_length for strip in ui.strips()} == {width}


async def test_a_silent_server_holds_up_neither_keys_nor_quitting(relay, other, root):
    plant(other, root, {"/a": b"", "/b": b""})
    before = set(threading.enumerate())
    with client_of(relay.endpoint, chroot=root, timeout=120) as client:
        async with browsing(client, "/a") as ui:
            relay.stall()
            await ui.press("j", "W")
            await ui.shows("/b", panel="tree")
            await ui.press("q")
            await ui.until(lambda: ui.app.return_code == 0)
        # The interpreter waits for any other thread before it exits.
        started = set(threading.enumerate()) - before
        assert [t for t in started if not t.daemon and not t.name.startswith("asyncio")] == []
        relay.resume()


CRASHING = """
import functools, os, sys
from zkui import app
from zkui.connections.locations import resolve_location
from zkui.terminal.boundary import run_guarded
import zkui.live.row_stats, zkui.screens.node_panels

def broken(*_):
    password = os.environ["PRIVATE"]
    raise ValueError(password)

{victim} = broken
app.ZkuiApp.run = functools.partialmethod(app.ZkuiApp.run, headless=True)
sys.exit(run_guarded(lambda: app.browse(resolve_location(sys.argv[1])[0])))
"""


@pytest.mark.parametrize(
    "victim", ["zkui.live.row_stats.read_node_info", "zkui.screens.node_panels.present_decoded"]
)
def test_a_crash_shows_no_variables(server, other, root, monkeypatch, victim):
    monkeypatch.setenv("PRIVATE", "hunter2")
    other.set(root, b"hunter2")
    command = [sys.executable, "-c", CRASHING.format(victim=victim), server.address + root]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    (message,) = result.stderr.splitlines()
    report = Path(message.partition("A report is in ")[2]).read_text()
    assert "in broken" in report
    assert "hunter2" not in message + report


async def test_a_click_on_the_bottom_line_presses_its_key(client):
    async with browsing(client) as ui:
        await ui.click("? help")
        await ui.shows("Open the node")


async def test_closed_dialogs_leave_nothing_behind(client):
    async def held_after(rounds):
        for key in "gE" * rounds:
            await ui.press(key)
            await ui.shows("esc cancel")
            await ui.press("escape")
            await ui.hides("esc cancel")
        gc.collect()
        return sum(issubclass(type(each), Widget | StylesCache) for each in gc.get_objects())

    async with browsing(client) as ui:
        first = await held_after(1)
        # The last dialog or two may still be on their way out.
        assert await held_after(6) < first + 60
