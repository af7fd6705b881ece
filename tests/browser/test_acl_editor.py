"""`a`: the ACL editor, and the question before a lockout, which the prompt shares."""

import pytest
from kazoo.security import OPEN_ACL_UNSAFE, make_acl, make_digest_acl

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.commands import run_zkui
from tests.support.prompt import Prompt

NO_WRITE = [make_acl("world", "anyone", read=True, create=True, delete=True, admin=True)]


@pytest.fixture
def node(other, root):
    return other.create(f"{root}/v")


async def test_a_digest_from_a_password_and_the_lockout_question(client, other, node, tmp_path):
    async with browsing(client, "/v") as ui:
        await ui.press("a", "x", "n", "tab", *"ops", "tab", *"s3cret", "tab", *"s3cre", "enter")
        await ui.shows("passwords differ")
        assert "s3cre" not in ui.text()
        await ui.press("t", "enter")
        await ui.shows("digest:ops:")
        await ui.press("ctrl+s")
        await ui.shows("lock you out of /v", "READ and ADMIN")
        await ui.press("n")
        await ui.shows("Nothing was changed")
        assert other.get_acls(node)[0] == OPEN_ACL_UNSAFE
        await ui.press("ctrl+s")
        await ui.shows("lock you out")
        await ui.press("y")
        await ui.shows("Done")
    other.add_auth("digest", "ops:s3cret")
    assert other.get_acls(node)[0] == [make_digest_acl("ops", "s3cret", all=True)]
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"s3cret" in f.read_bytes()]


@pytest.mark.parametrize(
    ("keys", "entry"),
    [
        (["left"], make_digest_acl("me", "pw", all=True)),
        # Only whoami tells which address the server sees.
        pytest.param(
            ["right", "tab", *"127.0.0.0/8"],
            make_acl("ip", "127.0.0.0/8", all=True),
            marks=pytest.mark.since("3.7"),
        ),
    ],
)
async def test_an_acl_that_covers_the_session_needs_no_question(
    server, other, root, node, keys, entry
):
    with client_of(server.endpoint, chroot=root, login="me:pw") as client:
        async with browsing(client, "/v") as ui:
            await ui.press("a", "x", "n", *keys, "enter")
            await ui.hides("ACL entry")
            await ui.press("ctrl+s")
            await ui.shows("Done")
    other.add_auth("digest", "me:pw")
    assert other.get_acls(node)[0] == [entry]


async def test_recursive_shows_the_plan_and_can_be_undone(client, other, node):
    child = other.create(f"{node}/child")
    async with browsing(client, "/v") as ui:
        await ui.press("a", "w", "R", "ctrl+s")
        await ui.shows("/v/child", "Go ahead?")
        await ui.press("y")
        await ui.shows("Done")
        assert other.get_acls(node)[0] == other.get_acls(child)[0] == NO_WRITE
        await ui.press("u")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.until(lambda: other.get_acls(child)[0] == OPEN_ACL_UNSAFE)


async def test_someone_elses_acl_is_shown_before_it_is_replaced(client, other, node):
    theirs = [make_acl("world", "anyone", read=True, admin=True)]
    async with browsing(client, "/v") as ui:
        await ui.press("a", "w")
        await ui.shows("ACL of /v")
        other.set_acls(node, theirs)
        await ui.press("ctrl+s")
        await ui.shows("Someone else changed", "world:anyone:ra")
        other.set_acls(node, theirs)
        await ui.press("y")
        await ui.shows("changed by someone else")
    assert other.get_acls(node)[0] == theirs


async def test_an_acl_that_is_already_there_is_no_conflict(client, other, node):
    async with browsing(client, "/v") as ui:
        await ui.press("a", "w")
        await ui.shows("ACL of /v")
        other.set_acls(node, NO_WRITE)
        await ui.press("ctrl+s")
        await ui.until(lambda: "ACL of /v" not in ui.text() and "Nothing to change" in ui.text())
    assert other.get_acls(node)[1].aversion == 1


@pytest.mark.zookeeper("Keeper does not mask digests.")
async def test_a_masked_digest_is_never_written_back(client, other, node):
    other.set_acls(
        node, [make_acl("world", "anyone", read=True), make_digest_acl("ops", "pw", all=True)]
    )
    async with browsing(client, "/v") as ui:
        await ui.press("a", "w", "ctrl+s")
        await ui.shows("(hidden)", "is masked")
    assert other.exists(node).aversion == 1


def test_the_prompt_asks_before_a_lockout_and_a_script_does_not(server, other, node):
    prompt = Prompt(server.address).ready()
    try:
        for line in f"setAcl {node} world:anyone:r", f"create {node}/x data world:anyone:r":
            prompt.type(f"{line}\r", "[y/N]")
            prompt.enter("n\r")
        assert prompt.text.count("lock you out") == 2
    finally:
        prompt.child.close(force=True)
    assert (other.exists(node).aversion, other.get_children(node)) == (0, [])
    assert run_zkui("shell", server.address, "setAcl", node, "world:anyone:r").returncode == 0
    assert other.exists(node).aversion == 1
