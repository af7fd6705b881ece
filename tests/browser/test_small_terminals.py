"""Tiny terminals and resizes: each screen works or says that it cannot."""

import pytest
from textual import events

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.trees import plant
from zkui.errors import ZkuiError
from zkui.live.bookmarks import toggle_bookmark
from zkui.screens.changes.review import Review
from zkui.screens.dialogs.confirmation import Question
from zkui.widgets.styled_view import StyledView
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes.acl import OPEN

TOO_SMALL = [(1, 1), (10, 3), (20, 5)]
SMALLEST, USUAL = (40, 10), (80, 24)

# The keys, and what shows once they have worked, even at the smallest size.
SCREENS = [
    ("", "hello"),
    ("z", "hello"),
    ("L", "Events"),
    ("slash x y", "xy"),
    ("ctrl+p", "Search for"),
    ("question_mark", "Open the node"),
    ("g", "2 matches"),
    ("i", "y copy"),
    ("B", "Bookmarks"),
    ("p", "A name and a host"),
    ("p up", "Read-only"),
    ("n tab left", "● TTL"),
    ("C", "Charset"),
    ("f l e a f enter", "1 match"),
    ("S", "3 nodes"),
    ("colon l s enter", "leaf"),
    ("e", "hello"),
    ("e x escape", "Discard"),
    ("n x", "Creates /app/x"),
    ("a", "world"),
    ("a n", "Password"),
    ("d", "Go ahead?"),
    ("c", "Copy /app"),
    ("U", "nothing here"),
    ("E", "app.yaml"),
    ("I", "Ignore the source"),
    ("D", "or path"),
    ("1", "Ensemble"),
    ("2", "Sessions"),
    ("3", "Server watches"),
    ("4 n", "Bytes"),
    ("5", "Members"),
    ("6", "Locks"),
    ("7", "Services"),
    ("8", "Separator"),
]


@pytest.fixture(autouse=True)
def tree(other, root):
    plant(other, root, {"/app": b"hello", "/app/leaf": b"", "/app/other": b""})


async def resize(ui, size):
    await ui.pilot.resize_terminal(*size)
    await ui.until(lambda: ui.app.screen.outer_size == size)


@pytest.mark.parametrize(("keys", "wanted"), SCREENS)
async def test_each_screen_opens_small_and_survives_every_size(client, keys, wanted):
    toggle_bookmark(client.profile.name, "/app")
    async with browsing(client, "/app", size=SMALLEST) as ui:
        await ui.press(*keys.split())
        await ui.shows(wanted)
        for size in TOO_SMALL:
            await resize(ui, size)
            await ui.shows("Too small" * (size != (1, 1)))
        for size in USUAL, SMALLEST:
            await resize(ui, size)
            await ui.shows(wanted)
            assert "Too small" not in ui.text()


@pytest.mark.parametrize("size", TOO_SMALL)
async def test_keys_do_nothing_until_there_is_room(client, other, root, size):
    async with browsing(client, "/app", size=size) as ui:
        await ui.shows("Too small" * (size != (1, 1)))
        await ui.press("n", "x", "enter", "d", "y")
        await resize(ui, USUAL)
        await ui.shows("hello", "leaf", "g go to")
    assert sorted(other.get_children(f"{root}/app")) == ["leaf", "other"]


async def test_a_plan_that_shrinks_out_of_sight_cannot_be_agreed_to(client, other, root):
    async with browsing(client, "/app") as ui:
        await ui.press("d")
        await ui.shows("Go ahead?")
        for size in TOO_SMALL:
            await resize(ui, size)
            await ui.press("y")
        await resize(ui, SMALLEST)
        await ui.shows("Go ahead?", "/app")
        assert other.exists(f"{root}/app")
        await ui.press("y")
        await ui.until(lambda: not other.exists(f"{root}/app"))


async def test_a_plans_panes_give_way_to_its_question_and_warnings(server, other, root):
    with client_of(server.endpoint, chroot=root, protected=True, undo=False) as client:
        async with browsing(client, "/app", size=SMALLEST) as ui:
            await ui.press("d")
            for size in SMALLEST, USUAL, SMALLEST:
                await resize(ui, size)
                await ui.shows("protected profile", "undone", "ahead?", "2 descendants", "- /app")
                await ui.until(lambda: ui.app.screen.fits())
                assert ui.app.screen.query_one(StyledView).display == (size == USUAL)
            await ui.press(*"test", "enter")
            await ui.until(lambda: not other.exists(f"{root}/app"))


async def test_a_question_that_is_cut_off_cannot_be_agreed_to(client):
    plan, answers = Plan("test", [Change(Action.CREATE, "/new", b"", OPEN)]), []
    async with browsing(client, size=SMALLEST) as ui:
        ui.app.push_screen(Review(plan, "1 node", "Line\n" * 8 + "Go ahead?"), answers.append)
        await ui.shows("Too small to show the question")
        await ui.press("y")
        await resize(ui, USUAL)
        await ui.shows("Go ahead?")
        assert not answers
        await ui.press("y")
        await ui.until(lambda: answers == [True])


async def test_a_plans_warnings_must_all_have_shown(client):
    plan, answers = Plan("test", [Change(Action.CREATE, "/new", b"", OPEN)]), []
    plan.notes = [f"Warning {number}." for number in range(10)]
    async with browsing(client) as ui:
        ui.app.push_screen(Review(plan, "1 node", "Go ahead?"), answers.append)
        await ui.shows("Warning 0.", "Go ahead?")
        await ui.press("y")
        await ui.shows("read to the end first")
        await ui.press("down")
        await ui.shows("Warning 9.")
        assert not answers
        await ui.press("y")
        await ui.until(lambda: answers == [True])


async def test_a_conflict_cannot_be_settled_unseen(client, other, root):
    async with browsing(client, "/app", size=SMALLEST) as ui:
        await ui.press("e", "x")
        other.set(f"{root}/app", b"theirs")
        await ui.press("ctrl+s")
        await ui.shows(
            "Someone else", "theirs ", "Edit on top", "Overwrite theirs", "Discard yours"
        )
        assert ui.app.screen.fits()
        await resize(ui, (39, 9))
        await ui.shows("Too small")
        await ui.press("O")
        await resize(ui, USUAL)
        await ui.shows("O Overwrite theirs")
    assert other.get(f"{root}/app")[0] == b"theirs"


async def test_a_long_question_must_be_read_to_its_end_and_no_notice_covers_it(client):
    answers = []
    async with browsing(client, size=SMALLEST) as ui:
        ui.app.screen.show_error(ZkuiError("A notice " * 30))
        ui.app.push_screen(Question("Line\n" * 10 + "Really?"), answers.append)
        await ui.shows("Line", "Yes")
        await ui.press("y")
        await ui.shows("read to the end first")
        await ui.press("down", "down")
        await ui.shows("Really?")
        assert not answers
        await ui.press("y")
        await ui.until(lambda: answers == [True])


@pytest.mark.parametrize("key", ["question_mark", "g", "i", "E", "d", "f", "colon", "U", "1"])
async def test_a_burst_of_escapes_closes_only_the_dialog(client, key):
    async with browsing(client, "/app") as ui:
        await ui.press(key)
        await ui.shows("esc c")
        for _ in range(3):
            ui.app.post_message(events.Key("escape", None))
        await ui.hides("esc c")
        await ui.press("down")
        await ui.is_on("/app/leaf")
