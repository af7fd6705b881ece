"""Servers whose digestAlg is not SHA-1. A kazoo login judges each id."""

import base64
import hashlib
import uuid

import pytest
from kazoo.security import make_acl

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.servers import Server
from tests.support.subtrees import contents, transfer, undo
from tests.support.transfers import succeed
from tests.support.witness import witness
from zkui.connections.digest_algorithm import find_algorithm
from zkui.connections.requests import Mode
from zkui.operations.creating import Creator, NewNode
from zkui.terminal.operator import TerminalOperator
from zkui.writes.lockout import confirm_access
from zkui.writes.outcome import Declined
from zkui.znodes import acl

SETTING = "DigestAuthenticationProvider"
SUPER = "root:" + base64.b64encode(hashlib.sha3_256(b"root:pw").digest()).decode()


class Refuser(TerminalOperator):
    question = ""

    def confirm(self, question):
        self.question = question
        return False


@pytest.fixture(scope="module")
def sha3(classpath_39):
    settings = {f"{SETTING}.digestAlg": "SHA3-256", f"{SETTING}.superDigest": SUPER}
    with Server(settings, classpath=classpath_39) as server:
        yield server


@pytest.fixture
def ops(sha3):
    with witness(sha3, auth_data=[("digest", "ops:pw")]) as kazoo:
        yield kazoo


@pytest.fixture
def top():
    return f"/{uuid.uuid4()}"


def test_the_printed_id_lets_its_owner_in(sha3, ops, top):
    printed = succeed("shell", sha3.address, "digest", "ops", "pw").stdout.strip()
    ops.create(top, b"secret", [make_acl("digest", printed, all=True)])
    assert ops.get(top)[0] == b"secret"


@pytest.mark.parametrize("login", [None, "ops:pw", "root:pw"])
def test_it_is_found_without_a_trace(sha3, ops, login):
    before = ops.exists("/"), ops.exists("/zookeeper")
    with client_of(sha3.endpoint, login=login) as client:
        assert find_algorithm(client) == "SHA3-256"
    assert (ops.exists("/"), ops.exists("/zookeeper")) == before


def test_the_default_is_found_on_new_and_old_servers(server, server_34):
    for each in server, server_34:
        with client_of(each.endpoint) as client:
            assert find_algorithm(client) == "SHA-1"


def test_it_is_found_under_a_locked_chroot(sha3, ops, top):
    ops.create(top, b"", [make_acl("world", "anyone", read=True)])
    with client_of(sha3.endpoint, chroot=top) as client:
        assert find_algorithm(client) == "SHA3-256"


def test_a_read_only_profile_goes_by_its_own_id_or_does_not_know(sha3, ops, top):
    ops.create(top, b"", [make_acl("auth", "", all=True)])
    with client_of(sha3.endpoint, login="ops:pw", read_only=True) as client:
        assert (find_algorithm(client), find_algorithm(client, top)) == (None, "SHA3-256")


def test_a_copy_under_a_read_only_parent_and_its_undo(sha3, ops, top):
    frozen = acl.parse("world:anyone:ra")
    with client_of(sha3.endpoint, login="ops:pw") as client:
        transfer(client, top, {"/": {"data": b"", "acl": frozen}, "/a": b"1"})
        assert (contents(ops, top), client.get_acl(top)[0]) == ({"/": b"", "/a": b"1"}, frozen)
        undo(client)
    assert not ops.exists(top)


def test_an_id_by_another_algorithm_is_a_lockout(sha3, top):
    right, wrong = (
        (acl.AclEntry("digest", acl.digest_id("ops", "pw", algorithm), acl.ALL),)
        for algorithm in ("SHA3-256", "SHA-1")
    )
    with client_of(sha3.endpoint, login="ops:pw") as client:
        confirm_access(client, top, right, operator := Refuser())
        with pytest.raises(Declined):
            confirm_access(client, top, wrong, operator)
    assert "not hashed with SHA3-256" in operator.question


def test_a_new_node_under_a_hidden_acl_is_its_makers(sha3, ops, top):
    ops.create(top, b"", [make_acl("world", "anyone", create=True)])
    with client_of(sha3.endpoint, login="ops:pw") as client:
        new = NewNode(f"{top}/a", b"secret", None, Mode.PERSISTENT, 0, parents=False)
        Creator(client).create(new, Refuser())
    assert ops.get(f"{top}/a")[0] == b"secret"
    assert [entry.id.scheme for entry in ops.get_acls(f"{top}/a")[0]] == ["digest"]


async def test_the_acl_editor_hashes_as_the_server_does(sha3, ops, top):
    path = ops.create(f"{top}/v", b"secret", makepath=True)
    with client_of(sha3.endpoint, chroot=top, login="ops:pw") as client:
        async with browsing(client, "/v") as ui:
            await ui.press("a", "x", "n", "tab", *"ops", "tab", *"pw", "tab", *"pw", "enter")
            await ui.shows("digest:ops:")
            await ui.press("ctrl+s")
            await ui.shows("Done")
    assert ops.get(path)[0] == b"secret"
    assert [entry.id.scheme for entry in ops.get_acls(path)[0]] == ["digest"]
