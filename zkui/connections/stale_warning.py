"""The warning that a read-only server's data may be stale."""

from collections.abc import Callable

from zkui.connections.client import Client


def warn_if_stale(client: Client, warn: Callable[[str], None]) -> None:
    if client.server_is_read_only:
        warn(f"{client.endpoint} has lost its quorum and is read-only. Its data may be stale.")
