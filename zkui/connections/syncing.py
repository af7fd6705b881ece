"""Whether what is read is current: the sync before a read, and the warning where none helps."""

import contextlib
from collections.abc import Callable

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


def warn_if_stale(client: Client, warn: Callable[[str], None]) -> None:
    if client.session.is_read_only:
        warn(
            f"{client.session.endpoint} has lost its quorum and is read-only. "
            "Its data may be stale."
        )
