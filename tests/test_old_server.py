"""What ZooKeeper 3.4 is too old for names the release that it needs, and the session lives on."""

import json

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.shells import run_lines
from tests.support.witness import witness
from zkui.connections import requests
from zkui.connections.requests import Mode
from zkui.widgets.tree_view import PINNED
from zkui.znodes.acl import OPEN

JOINER = "2=127.0.0.1:1:2;3"
# Each runs in an empty node, which holds only the session's ephemeral.
COMMANDS = {
    "create -c box": "3.5",
    "create -c -p above/box": "3.5",
    "create -t 60000 brief": "3.5",
    "create -s -t 60000 brief": "3.5",
    "txn\ncreate plain\ncreate -t 60000 brief\ncommit": "3.5",
    "get -w mine\nremovewatches mine": "3.5",
    "ls -w mine\nremovewatches -c -l mine": "3.5",
    "config": "3.5",
    "config -c -s": "3.5",
    "config -w": "3.5",
    "reconfig -remove 2": "3.5",
    f"reconfig -add server.{JOINER}": "3.5",
    f"reconfig -members server.{JOINER}": "3.5",
    "members": "3.5",
    f"members --add '{JOINER}' --dry-run": "3.5",
    "members --remove 2 --yes": "3.5",
    "addWatch .": "3.6",
    "addWatch -m PERSISTENT .": "3.6",
    "watch -R --timeout 1": "3.6",
    "getEphemerals": "3.6",
    "getAllChildrenNumber .": "3.6",
    "whoami": "3.7",
    "setquota -N 5 .": "3.7",
    "setquota -B 5 .": "3.7",
}
# Each step is keys, and then what shows. The last is the release that is named.
SCREENS = {
    "subtree pin": ["W", "3.6"],
    "members": ["5", "3.5"],
    "container": ["n x tab right right ctrl+s", "3.5"],
    "TTL": ["n x tab left tab tab tab 2 h ctrl+s", "3.5"],
    "hard quota": ["4", "Quotas", "n", "Set a quota", "tab tab 5 enter", "3.7"],
    "command": ["colon w h o a m i enter", "3.7"],
}


@pytest.fixture
def other(server_34):
    with witness(server_34) as kazoo:
        yield kazoo


@pytest.fixture
def client(server_34, root):
    with client_of(server_34.endpoint) as client:
        client.call(requests.create(f"{root}/mine", b"", OPEN, Mode.EPHEMERAL))
        session = client.session_id
        yield client
        assert client.exists(f"{root}/mine").ephemeral_owner == client.session_id == session
        assert client.children(root) == ["mine"]
        assert not client.exists(f"/zookeeper/quota{root}")


@pytest.mark.parametrize(("lines", "release"), COMMANDS.items())
def test_a_command(server_34, other, root, lines, release):
    after = "create -e later", "stat --json mine", "stat --json later", "ls"
    result = run_lines(server_34.address, f"cd {root}", "create -e mine", lines, *after)
    assert result.stderr.count(f"needs ZooKeeper {release} or later") == 1, result.stderr
    assert result.returncode == 1
    *_, mine, later, names = result.stdout.splitlines()
    assert json.loads(mine)["stat"]["ephemeralOwner"] == json.loads(later)["stat"]["ephemeralOwner"]
    assert names == "[later, mine]"
    assert not other.exists(f"/zookeeper/quota{root}")


@pytest.mark.parametrize("steps", SCREENS.values(), ids=SCREENS)
async def test_a_screen(client, root, steps):
    steps = [*steps[:-1], f"needs ZooKeeper {steps[-1]}"]
    async with browsing(client, root, size=(140, 30)) as ui:
        for keys, text in zip(steps[::2], steps[1::2], strict=True):
            await ui.press(*keys.split())
            await ui.shows(text)
        assert PINNED not in ui.text("tree")
