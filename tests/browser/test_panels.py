import base64
import json
import threading
import time
from urllib.parse import unquote

import pytest
from kazoo.security import make_acl

from tests.support.browser import browsing
from tests.support.trees import OPS_ONLY, plant
from zkui.connections.capabilities import Capability
from zkui.widgets.wrapping import Wrapped

AWKWARD = "[/x][true]:smile:配置"


@pytest.mark.parametrize(
    ("data", "label", "key", "value"),
    [
        (b'{"port":8080}', "JSON", '  "port"', ": 8080"),
        (b"<a><port>8080</port></a>", "XML", "  <port", ">8080<"),
        (b"server:\n  port: 8080\n", "YAML", "  port", ": 8080"),
        (b"port=8080\nhostname=db\n", "properties", "port", "     = 8080"),
    ],
    ids=["json", "xml", "yaml", "properties"],
)
async def test_text_is_laid_out_and_highlighted(client, other, root, data, label, key, value):
    other.set(root, data)
    async with browsing(client) as ui:
        await ui.shows(label, key + value, panel="data")
        assert ui.style_of("port", "data").color != ui.style_of("8080", "data").color


@pytest.mark.needs(Capability.NULL_DATA)
async def test_raw_hex_binary_null_and_empty(client, other, root):
    plant(other, root, {"/a": b'{"a":1}', "/b": b"\0\xffPK", "/c": None, "/d": b""})
    async with browsing(client, "/a") as ui:
        await ui.press("v")
        await ui.shows("raw", '{"a":1}', panel="data")
        await ui.press("v")
        await ui.shows("hex", "7b 22 61", panel="data")
        await ui.press("v", "j")
        await ui.shows("binary", "00 ff 50 4b", "..PK", panel="data")
        await ui.press("j")
        await ui.shows("· null", panel="data")
        await ui.press("j")
        await ui.shows("· empty", panel="data")


@pytest.mark.needs(Capability.IP_ACLS)
async def test_data_stat_and_acl_are_together_and_live(client, other, root):
    node = other.create(f"{root}/node", b"before", ephemeral=True)
    async with browsing(client, "/node") as ui:
        await ui.shows("before", "cdrwa world:anyone")
        other.set(node, b"after")
        stat = other.set_acls(node, [make_acl("ip", "127.0.0.1", read=True), *OPS_ONLY])
        await ui.shows("after", panel="data")
        await ui.shows("··r·· ip:127.0.0.1", "cdrwa digest:ops:x", panel="acl")
        await ui.shows(
            time.strftime("ctime %Y-%m-%d %H:%M:%S", time.localtime(stat.created)),
            time.strftime("mtime %Y-%m-%d %H:%M:%S", time.localtime(stat.last_modified)),
            " ago",
            f"czxid {stat.czxid:#x}  0:{stat.czxid}",
            f"mzxid {stat.mzxid:#x}  0:{stat.mzxid}",
            f"pzxid {stat.pzxid:#x}  0:{stat.pzxid}",
            *("version  1", "cversion 0", "aversion 1", "dataLength 5", "numChildren 0"),
            f"ephemeralOwner {stat.ephemeralOwner:#x}",
            panel="stat",
        )


async def test_a_megabyte_on_one_line_scrolls_to_its_end(client, other, root):
    plant(other, root, {"/a": json.dumps(["x" * 999_000, "the end"]).encode(), "/b": b"small"})
    async with browsing(client, "/a") as ui:
        await ui.shows("JSON", "xxxx", panel="data")
        await ui.press("z", "end")
        await ui.shows("the end", panel="data")
        await ui.press("z", "j")
        await ui.shows("small", panel="data")


async def test_a_large_value_is_not_wrapped_on_the_thread_that_reads_keys(
    client, other, root, monkeypatch
):
    threads = []

    def wrapped(lines, width):
        if len(lines) > 1_000:
            threads.append(threading.current_thread())
        return Wrapped(lines, width)

    monkeypatch.setattr("zkui.widgets.value_view.Wrapped", wrapped)
    plant(other, root, {"/a": json.dumps(["item"] * 50_000).encode()})
    async with browsing(client) as ui:
        await ui.go_to("/a")
        await ui.shows('"item",', panel="data")
    assert threads
    assert threading.current_thread() not in threads


async def test_names_and_values_stay_text_everywhere(client, other, root):
    # A slash cannot be in a name, so the closing tag spans two of them.
    path = f"/{AWKWARD}\u202e"
    plant(other, root, {path: b""})
    async with browsing(client, path) as ui:
        await ui.press("w")
        other.set(root + path, f"\x1b[2J\u200f{AWKWARD}".encode())
        await ui.shows(rf"\x1b[2J\u200f{AWKWARD}", panel="data")
        await ui.shows(rf"/{AWKWARD}\u202e", r"\x1b[2J", panel="events")
        await ui.shows("x][", r"配置\u202e", panel="tree")
        assert {strip.cell_length for strip in ui.strips()} == {80}
        assert not set(ui.text()) & set("\x1b\u202e\u200f😄")
        await ui.press("i")
        await ui.shows("Path", rf"/{AWKWARD}\u202e")
        await ui.press("escape", "g")
        await ui.type("/[/")
        await ui.shows(r"x][true]:smile:配置\u202e", "1 match")
        await ui.type("x]")
        await ui.press("enter")
        await ui.shows("/[/x] does not exist")
        await ui.press("escape", "escape")
        await ui.type("/[/x]")
        await ui.press("enter")
        await ui.shows("/[/x]", panel="tree")


async def test_an_error_notice_is_not_markup(client):
    async with browsing(client) as ui:
        ui.app.screen.jump("/[/x]:smile:")
        await ui.shows("/[/x]:smile:")


async def test_a_long_name_is_read_and_copied_whole(client, other, root):
    path = "/dubbo%3A%2F%2F10.0.0.1%3A20880" + "".join(f"%26key{n}%3Dvalue" for n in range(30))
    other.create(root + path)
    async with browsing(client, path) as ui:
        await ui.press("i")
        await ui.shows("Path")
        url = unquote(path)
        await ui.until(lambda: url in "".join(line.strip(" │╭╮╰╯") for line in dialog_lines(ui)))
        await ui.press("y")
        await ui.until(lambda: ui.app.clipboard == path)


def dialog_lines(ui):
    return [line[2:-2] for line in ui.text().splitlines()]


async def test_copying_goes_through_the_terminal_so_that_ssh_carries_it(client, other, root):
    value = "a\r\nb\x0c\x85\u2028"
    plant(other, root, {"/a": value.encode(), "/b": b"\0\xff"})
    async with browsing(client, "/a") as ui:
        written = []
        ui.app._driver.write = written.append
        await ui.press("y", "Y", "j")
        await ui.is_on("/b")
        await ui.press("Y")
        await ui.shows("as base64")
        copied = [text[7:-1] for text in written if text.startswith("\x1b]52;c;")]
        assert [base64.b64decode(text).decode() for text in copied] == ["/a", value, "AP8="]
