"""The history shows a script as one line, and undoes it by line, as a whole, or from a time on."""

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.subtrees import applied, contents
from tests.support.trees import plant
from zkui.writes import edits
from zkui.writes.undo.entries import Fingerprint
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import open_journal
from zkui.writes.undo.runs import one_run


@pytest.fixture
def client(server, other, root):
    """One that has run a script of two deletes, and then a set."""
    plant(other, root, {"/a": b"1", "/b": b"2", "/c": b"3"})
    with client_of(server.endpoint, chroot=root) as client:
        with one_run():
            for path in "/a", "/b":
                applied(client, edits.plan_delete(client, path))
        applied(client, edits.plan_set(client, "/c", b"new"))
        yield client


@pytest.mark.parametrize(
    ("key", "left"),
    [
        ("u", {"/a": b"1", "/b": b"2", "/c": b"new"}),
        ("s", {"/a": b"1", "/b": b"2", "/c": b"3"}),
        ("l", {"/b": b"2", "/c": b"new"}),
    ],
)
async def test_a_script_in_the_history(client, other, root, key, left):
    async with browsing(client, "/") as ui:
        await ui.press("U")
        await ui.shows("delete /a and 1 more")
        await ui.press("down", key)
        if key == "l":
            await ui.shows("Lines of a script")
            await ui.press("u")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.shows("Done")
    assert contents(other, root) == {"/": b"", **left}


async def test_it_asks_about_an_ensemble_that_it_cannot_recognise(client, other, root):
    entry = History(client.profile).latest_standing()
    open_journal().set_fingerprint([entry.id], Fingerprint(0, ()))
    async with browsing(client, "/") as ui:
        await ui.press("u")
        await ui.shows("perhaps")
        await ui.press("y")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.shows("Done")
    assert other.get(f"{root}/c")[0] == b"3"
