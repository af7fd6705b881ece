"""Sends a reconfiguration: the one write that is no plan, and that undo cannot revert."""

from zkui.connections import replies, requests
from zkui.connections.client import Client
from zkui.writes.guards import require_consent


def send_reconfig(
    client: Client, joining: str, leaving: str, members: str, version: int, *, confirmed: bool
) -> replies.Value:
    """Sends the change, and returns the new configuration."""
    require_consent(client.profile, confirmed=confirmed)
    return client.call(requests.reconfig(joining, leaving, members, version))
