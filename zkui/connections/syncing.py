"""The sync that comes before a read whose answer must be current."""

import contextlib

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerReadOnly
from zkui.znodes import paths


def sync_before_reading(client: Client, path: str = paths.ROOT) -> None:
    """Make a follower or an observer catch up with the leader.

    A server that has lost its quorum has no leader and refuses. What it holds is all there is.
    """
    with contextlib.suppress(ServerReadOnly):
        client.call(requests.sync(path))
