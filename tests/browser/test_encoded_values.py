import gzip
import threading

from tests.support.browser import browsing
from tests.support.trees import plant
from zkui.screens import node_panels
from zkui.znodes import units

DUBBO = "dubbo%3A%2F%2Fh%3A1%2FS"


async def test_gzip_is_decoded_and_v_reaches_the_stored_bytes(client, other, root):
    other.set(root, gzip.compress(b'{"timestamp":1700000000123}'))
    async with browsing(client) as ui:
        await ui.shows("gzip · JSON", units.moment(1700000000123), panel="data")
        await ui.press("v")
        await ui.shows("gzip · raw", '{"timestamp":1700000000123}', panel="data")
        await ui.press("v")
        await ui.shows("stored bytes", "1f 8b 08", panel="data")


async def test_damage_is_hex_with_the_reason(client, other, root):
    other.set(root, gzip.compress(b"hello")[:-4])
    async with browsing(client) as ui:
        await ui.shows("cut short", "000000  1f 8b 08", panel="data")


async def test_much_inflation_happens_off_the_ui_thread(client, other, root, monkeypatch):
    decode, sizes = node_panels.decode, []

    def spy(*arguments, **options):
        value = decode(*arguments, **options)
        if threading.current_thread() is threading.main_thread():
            sizes.append(len(value.content))
        return value

    monkeypatch.setattr(node_panels, "decode", spy)
    other.set(root, gzip.compress(b"many lines\n" * 100_000))
    async with browsing(client) as ui:
        await ui.shows("gzip · text", "many lines", panel="data")
    assert max(sizes) < 10_000


async def test_a_charset_is_named_for_one_node(client, other, root):
    plant(other, root, {"/a": "你好".encode("gbk"), "/b": "é".encode()})
    async with browsing(client, "/a") as ui:
        await ui.shows("binary", panel="data")
        await ui.press("C", *"gb")
        await ui.shows("'gb' is not a charset")
        await ui.press("k", "enter")
        await ui.shows("GBK · text", "你好", panel="data")
        await ui.press("j")
        await ui.shows("é", panel="data")
        await ui.press("k")
        await ui.shows("你好", panel="data")
        await ui.press("C", "ctrl+u", "enter")
        await ui.shows("binary", panel="data")


async def test_a_search_reads_the_charsets_that_were_named(client, other, root):
    plant(other, root, {"/a": "你".encode("gbk"), "/a/b": "你好".encode("gbk")})
    async with browsing(client, "/a") as ui:
        await ui.shows("binary", panel="data")
        await ui.press("C", *"gbk", "enter")
        await ui.shows("GBK · text", panel="data")
        await ui.press("f", "好", "enter")
        await ui.shows("1 match in 2 nodes", "你好")


async def test_dubbo_names_are_shown_decoded_and_copied_true(client, other, root):
    plant(other, root, {f"/{DUBBO}": gzip.compress(b"1"), "/plain": b""})
    async with browsing(client, f"/{DUBBO}") as ui:
        await ui.shows("dubbo://h:1/S", panel="tree")
        other.set(f"{root}/{DUBBO}", gzip.compress(b"2"))
        await ui.shows("/dubbo://h:1/S  1 → 2", panel="events")
        await ui.press("i")
        await ui.shows("As stored", DUBBO)
        await ui.press("y")
        await ui.until(lambda: ui.app.clipboard == f"/{DUBBO}")
        await ui.press("slash", *"h:1")
        await ui.hides("plain", panel="tree")
        assert "dubbo://h:1/S" in ui.names()
