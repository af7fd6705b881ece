"""The journal's entries, for tests that look at what was recorded."""

from zkui.writes.undo.history import History


def history(client):
    """Newest first."""
    return History(client.profile).entries()
