"""`f` and `S`."""

import gzip

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.trees import OPS_ONLY, plant, plant_children
from zkui.screens.exploring import sizes as size_dialog
from zkui.trees import search


@pytest.fixture(autouse=True)
def tree(other, root):
    nodes = {
        "/app/db": b"x" * 300 + b"\nurl = jdbc:PG://[/x]\x1b[2J",
        "/app/jdbc-pool": b"",
        "/app/packed": gzip.compress(b"also jdbc"),
        "/many/a": b"1",
        "/many/b": b"22",
        "/many/c": b"",
        "/many/d": b"",
        "/outside": b"jdbc",
    }
    plant(other, root, nodes)
    other.create(f"{root}/app/secret", b"jdbc", OPS_ONLY)


async def test_find_lists_names_and_decoded_values_jumps_and_comes_back(client):
    async with browsing(client, "/app") as ui:
        await ui.press("f", *"JDBC", "enter")
        await ui.shows("3 matches in 5 nodes · 1 unreadable", "esc close", "also jdbc")
        await ui.shows(r"url = jdbc:PG://[/x]\x1b[2J", "/app/jdbc-pool")
        assert "/outside" not in ui.text()
        await ui.press("down", "enter")
        await ui.is_on("/app/jdbc-pool")
        await ui.press("f")
        await ui.shows("3 matches", "· under /app")
        await ui.press("down", "enter")
        await ui.is_on("/app/packed")


async def test_text_is_plain_until_a_regular_expression_is_asked_for(client):
    async with browsing(client) as ui:
        await ui.press("f", *"^ur.", "enter")
        await ui.shows("0 matches in 12 nodes")
        await ui.press("ctrl+r", "enter")
        await ui.shows("1 match in 12 nodes", "/app/db")
        await ui.press("(", "enter")
        await ui.shows("Not a regular expression")


async def test_an_encoded_name_is_found_as_it_is_shown(client, other, root):
    other.create(f"{root}/many/dubbo%3A%2F%2F10.0.0.1%3A20880")
    async with browsing(client) as ui:
        await ui.press("f", *".1:208", "enter")
        await ui.shows("1 match in", "/many/dubbo://10.0.0.1:20880")


async def test_a_runaway_expression_is_stopped(client, other, root, monkeypatch):
    monkeypatch.setattr(search, "SECONDS_A_TEXT", 0.2)
    other.create(f"{root}/long", b"a" * 5000 + b"!")
    async with browsing(client, "/long") as ui:
        await ui.press("f", "ctrl+r", *"(a|aa)+$", "enter")
        await ui.shows("takes too long on /long", "Stopped")


async def test_matches_past_the_limit_are_only_counted(client, other, root, monkeypatch):
    monkeypatch.setattr(search, "MOST_HITS", 5)
    plant_children(other, f"{root}/wide", 50)
    async with browsing(client, "/wide") as ui:
        await ui.press("f", *"n0", "enter")
        await ui.shows("50 matches in 51 nodes · first 5 listed", "/wide/n00004")
        assert "/wide/n00005" not in ui.text()


async def test_sizes_rank_step_and_jump(client):
    async with browsing(client) as ui:
        await ui.press("S")
        await ui.shows("Sizes in /", "in 12 nodes", "1 unreadable", "▸ app")
        assert ui.text().index("▸ app") < ui.text().index("outside") < ui.text().index("▸ many")
        await ui.press("j", "j", "enter")
        await ui.shows("Sizes in /many", "3 B in 5 nodes", "66.7% ██████████▋····· ")
        await ui.press("left", "s")
        await ui.shows("▾ nodes", "41.7%")
        assert ui.text().index("▸ many") < ui.text().index("outside")
        await ui.press("right", "g")
        await ui.is_on("/app/db")
        await ui.press("S")
        await ui.shows("Sizes in /app", "secret unreadable")


async def test_sizes_are_measured_again_and_the_lightest_are_summed(
    client, other, root, monkeypatch
):
    monkeypatch.setattr(size_dialog, "MOST_RANKED", 2)
    async with browsing(client, "/many") as ui:
        await ui.press("S")
        await ui.shows("3 B in 5 nodes", "(itself and 2 more)")
        other.set(f"{root}/many/d", b"x" * 2000)
        await ui.press("r")
        await ui.shows("2.0 kB in 5 nodes")
        await ui.press("enter")
        await ui.is_on("/many/d")


async def test_escape_stops_a_search_and_a_measurement(server, root):
    with Relay(server.endpoint) as relay, client_of(relay.endpoint, chroot=root) as client:
        async with browsing(client) as ui:
            await ui.press("f", "x")
            relay.stall()
            await ui.press("enter")
            await ui.shows("Searching")
            await ui.press("escape")
            relay.resume()
            await ui.shows("Stopped")
            await ui.press("escape")
            relay.stall()
            await ui.press("S")
            await ui.shows("Working")
            await ui.press("escape")
            relay.resume()
            await ui.shows("Cancelled.")
