"""A create whose reply was lost must not claim a node that another client made."""

import pytest

from tests.support.clients import client_of
from tests.support.history import history
from tests.support.relay import Relay
from tests.support.subtrees import transfer, undo
from tests.support.transfers import fail, succeed
from zkui.connections.errors import ConnectionLost, OutcomeUnknown
from zkui.connections.requests import WRITES, Mode
from zkui.operations.creating import Creator, NewNode
from zkui.terminal.operator import TerminalOperator


class Doubter(TerminalOperator):
    def __init__(self):
        super().__init__()
        self.questions = []

    def confirm(self, question):
        self.questions.append(question)
        return False


def replacing_the_first_write(rival):
    """A tap that drops the first write, and lets the rival act in its place."""
    rivals = [rival]

    def tap(request):
        if request.op in WRITES and rivals:
            rivals.pop()()
            request.link.cut()

    return tap


@pytest.mark.parametrize("mode", [Mode.PERSISTENT, Mode.SEQUENTIAL, Mode.EPHEMERAL_SEQUENTIAL])
def test_the_form_does_not_claim_a_node_like_its_own(server, other, root, mode):
    path, ephemeral = f"{root}/x", mode is Mode.EPHEMERAL_SEQUENTIAL
    tap = replacing_the_first_write(
        lambda: other.create(path, b"same", ephemeral=ephemeral, sequence=mode.is_sequential)
    )
    with Relay(server.endpoint, tap=tap) as relay, client_of(relay.endpoint) as client:
        new, operator = NewNode(path, b"same", None, mode, 0, parents=False), Doubter()
        with pytest.raises(ConnectionLost, match="was not created"):
            Creator(client).create(new, operator)
        assert len(operator.questions) == (0 if ephemeral else 1)
        assert not history(client)


def test_undo_deletes_a_lone_unanswered_create_only_when_told_to(server, other, root):
    path = f"{root}/lock"
    tap = replacing_the_first_write(lambda: other.create(path, b"same"))
    with Relay(server.endpoint, tap=tap) as relay:
        fail("shell", relay.address, "create", path, "same")
        assert "may be someone else's" in fail("undo", relay.address, "--yes")
        assert other.exists(path)
        succeed("undo", relay.address, "--yes", "--delete-unconfirmed")
    assert not other.exists(path)


def test_undo_deletes_the_nodes_of_one_unanswered_transaction(relay, other, root):
    with client_of(relay.endpoint) as client:
        relay.cut_before_reply(b"first value")
        with pytest.raises(OutcomeUnknown):
            transfer(client, root, {"/": b"", "/a": b"first value", "/b": b""})
        assert sorted(other.get_children(root)) == ["a", "b"]
        undo(client)
    assert not other.get_children(root)
