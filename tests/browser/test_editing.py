"""`e`: the inline editor, files, and whatever can happen between reading and saving."""

import contextlib
import gzip
import shlex
import sys

import pytest
from kazoo.security import make_acl
from textual import events

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.prompt import Prompt
from tests.support.waiting import eventually
from zkui.connections.capabilities import Capability


@pytest.fixture
def node(root):
    return f"{root}/v"


@pytest.fixture
def editing(server, other, root, node):
    @contextlib.asynccontextmanager
    async def editing(data, endpoint=server.endpoint, acl=None, **settings):
        other.create(node, data, acl)
        with client_of(endpoint, chroot=root, **settings) as client:
            async with browsing(client, "/v") as ui:
                await ui.press("e")
                await ui.shows("Edit /v")
                yield ui

    return editing


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"\xef\xbb\xbfa\r\n\tb\r\n", b"\xef\xbb\xbfx\r\na\r\n\tb\r\n"),
        (b"[/x]", b"x\n[/x]"),
        pytest.param(None, b"x\n", marks=pytest.mark.needs(Capability.NULL_DATA)),
    ],
)
async def test_untouched_bytes_stay_and_undo_reverts(editing, other, node, before, after):
    async with editing(before) as ui:
        await ui.press("x", "enter", "ctrl+s")
        await ui.is_on("/v")
        assert other.get(node)[0] == after
        await ui.press("u")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.until(lambda: other.get(node)[0] == before)


async def test_null_that_is_left_empty_is_not_written(editing, other, node):
    async with editing(None) as ui:
        await ui.press("x", "backspace", "ctrl+s")
        await ui.shows("No change")
    assert other.get(node)[1].version == 0


async def test_gzip_stays_gzip_and_broken_json_is_asked_about(editing, other, node):
    async with editing(gzip.compress(b'{"a":1}')) as ui:
        await ui.shows('{"a":1}', "gzip · JSON")
        await ui.press("x", "ctrl+s")
        await ui.shows("was valid JSON")
        await ui.press("n", "backspace", "end", "left", "2", "ctrl+s")
        await ui.is_on("/v")
    assert gzip.decompress(other.get(node)[0]) == b'{"a":12}'


async def test_a_protected_profile_shows_the_diff(editing, other, node):
    async with editing(b"old", protected=True) as ui:
        await ui.press("x", "ctrl+s")
        await ui.shows("protected profile", "xold")
        assert other.get(node)[0] == b"old"
        await ui.press("y")
        await ui.is_on("/v")
    assert other.get(node)[0] == b"xold"


async def test_leaving_and_quitting_ask(editing, other, node):
    async with editing(b"old") as ui:
        await ui.press("x", "ctrl+q")
        await ui.shows("Quit and lose them?")
        await ui.press("n", "escape")
        await ui.shows("Discard them?")
        await ui.press("y")
        await ui.is_on("/v")
    assert other.get(node)[0] == b"old"


async def test_control_characters_are_not_pasted(editing, other, node):
    async with editing(b"") as ui:
        ui.app.post_message(events.Paste("\x1b[2J"))
        await ui.shows("Not pasted")
        ui.app.post_message(events.Paste("one\rtwo"))
        await ui.shows("two")
        await ui.press("ctrl+s")
        await ui.is_on("/v")
    assert other.get(node)[0] == b"one\ntwo"


@pytest.mark.parametrize(
    ("keys", "after"),
    [(["O"], b"xa\nb\nc"), (["D"], b"a\nb\ntheirs"), (["e", "ctrl+s"], b"xa\nb\ntheirs")],
)
async def test_a_conflict(editing, other, node, keys, after):
    async with editing(b"a\nb\nc") as ui:
        other.set(node, b"a\nb\ntheirs")
        await ui.press("x", "ctrl+s")
        await ui.shows("Conflict on /v", "Yours", "xa")
        assert other.get(node)[0] == b"a\nb\ntheirs"
        await ui.press(*keys)
        await ui.is_on("/v")
    assert other.get(node)[0] == after


async def test_overwriting_holds_only_for_the_version_shown(editing, other, node):
    async with editing(b"a") as ui:
        other.set(node, b"second")
        await ui.press("x", "ctrl+s")
        await ui.shows("second")
        other.set(node, b"third")
        await ui.press("O")
        await ui.shows("third", "Conflict")
        await ui.press("e", "ctrl+s")
        await ui.shows("marks of a conflict")
    assert other.get(node)[0] == b"third"


async def test_a_deleted_node_is_created_again(editing, other, node):
    acl = [make_acl("world", "anyone", read=True, write=True, admin=True)]
    async with editing(b"a", acl=acl) as ui:
        other.delete(node)
        await ui.press("x", "ctrl+s")
        await ui.shows("The node is gone")
        await ui.press("y")
        await ui.shows("Creates /v")
        await ui.press("enter")
        await ui.is_on("/v")
    assert (other.get(node)[0], other.get_acls(node)[0]) == (b"xa", acl)


async def test_a_lost_reply_is_checked_and_can_be_undone(editing, relay, other, node):
    async with editing(b"", relay.endpoint) as ui:
        relay.cut_before_reply(b"landed")
        await ui.press(*"landed", "ctrl+s")
        await ui.shows("Saved. The connection")
        assert (other.get(node)[0], other.get(node)[1].version) == (b"landed", 1)
        await ui.press("u")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.until(lambda: other.get(node)[0] == b"")


async def test_the_text_outlasts_a_lost_connection(editing, relay, other, node):
    async with editing(b"a", relay.endpoint) as ui:
        relay.cut(stay_down=True)
        await ui.until(lambda: ui.app.source.state.name != "CONNECTED")
        await ui.press("x", "ctrl+s")
        await ui.shows("onnect", "xa", "unsaved")
        relay.resume()
        await ui.until(lambda: ui.app.source.state.name == "CONNECTED")
        await ui.press("ctrl+s")
        await ui.is_on("/v")
    assert other.get(node)[0] == b"xa"


async def test_binary_values_go_through_files(editing, other, node, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").write_bytes(b"\xff\0\r\n")
    async with editing(b"\0\xfe") as ui:
        await ui.shows("it is binary")
        for key, name, result in (
            ("ctrl+t", "out", "Wrote 2 B"),
            ("ctrl+r", "no", "Cannot read"),
            ("ctrl+r", "in", "Loaded 4 B"),
        ):
            await ui.press(key)
            await ui.shows("File")
            await ui.press(*name, "enter")
            await ui.shows(result)
        await ui.press("ctrl+s")
        await ui.is_on("/v")
    assert other.get(node)[0] == b"\xff\0\r\n"
    assert (tmp_path / "out").read_bytes() == b"\0\xfe"
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_the_terminal_goes_to_the_editor_and_comes_back(server, other, node, tmp_path):
    other.create(node, b"\x1b]0;title\r\nmixed\n")
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys\n"
        "line = input('the editor asks: ')\n"
        "if line == 'fail': sys.exit(3)\n"
        "open(sys.argv[1], 'a').write(line)\n"
    )
    browser = "import sys; from zkui.__main__ import main; sys.argv[1] = 'connect'; main()"
    terminal = Prompt(
        f"{server.address}:{node}",
        program=(sys.executable, "-c", browser),
        VISUAL=shlex.join([sys.executable, str(editor)]),
        TMPDIR=str(tmp_path),
    )
    try:
        terminal.sees("mixed")
        terminal.type("e")
        terminal.sees("the editor asks:")
        terminal.type("fail\r")
        terminal.sees("ended with status 3")
        terminal.type("\x0f")
        terminal.until(lambda: terminal.output.count(b"the editor asks:") == 2)
        terminal.type("more\r")
        terminal.sees("Back from the editor")
        terminal.type("\x13")
        terminal.sees("u undoes it")
        eventually(lambda: other.get(node)[0] == b"\x1b]0;title\r\nmixed\nmore")
        assert b"\x1b]0;title" not in terminal.output
        assert not list(tmp_path.glob("zkui-edit-*"))
    finally:
        terminal.child.close(force=True)
