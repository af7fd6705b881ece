"""A node that is deleted and made again at the same version, after zkui's last look at it."""

import pytest

from tests.support.clients import client_of
from tests.support.relay import Relay
from tests.support.subtrees import applied, planned, undo
from tests.support.trees import plant
from zkui.connections.requests import WRITES
from zkui.writes.undo.planning import UndoRefused


@pytest.mark.parametrize("names", ["a", "ab"])
def test_the_overwrite_is_reported_and_not_undone(server, other, root, capsys, names):
    def make_it_again(request):
        if request.op in WRITES:
            other.delete(f"{root}/a")
            other.create(f"{root}/a", b"theirs")

    plant(other, root, {f"/{name}": b"old" for name in names})
    with Relay(server.endpoint, tap=make_it_again) as relay, client_of(relay.endpoint) as client:
        wanted = {"/": b"", **{f"/{name}": b"new" for name in names}}
        applied(client, planned(client, root, wanted), quiet=False)
        said = " ".join(capsys.readouterr().err.split())
        assert f"Someone deleted {root}/a and made it again" in said
        with pytest.raises(UndoRefused, match="deleted and created again"):
            undo(client)
