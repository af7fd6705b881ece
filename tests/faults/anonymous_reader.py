"""A client with no login, which tries to read the secrets while zkui changes values and ACLs."""

import contextlib

from kazoo.exceptions import KazooException

from tests.faults.trees import SECRET
from tests.faults.trial import require
from zkui.connections.requests import WRITES


@contextlib.contextmanager
def secrets_kept(trial, nodes):
    """A secret is a value that anyone can read neither before nor after.

    `nodes` are the paths and nodes of both states. They are read after each of zkui's writes,
    before zkui has the reply, so no state between two batches goes unseen.
    """
    public = {node.data for _, node in nodes if node.acl != SECRET}
    secrets = {node.data for _, node in nodes if node.data} - public
    paths = sorted({path for path, node in nodes if node.data in secrets})
    assert paths, "the tree has no secret"
    anonymous, leaked = trial.rig.anonymous, set()

    def poll():
        # It is refused if all is well, and disconnected while there is no leader.
        with contextlib.suppress(KazooException):
            anonymous.sync("/")
        for path, reply in [(path, anonymous.get_async(path)) for path in paths]:
            with contextlib.suppress(KazooException):
                if reply.get()[0] in secrets and path not in leaked:
                    leaked.add(path)
                    trial.log.append(f"anonymous: read {path}")

    with trial.tapping(lambda request: poll if request.op in WRITES else None):
        yield
    poll()
    require(not leaked, f"anyone could read the secrets in {sorted(leaked)}")
