"""Finds the nodes that a plan makes more open than their parents."""

from zkui.connections.client import Client
from zkui.writes.plan import Plan


def note_exposure(client: Client, plan: Plan) -> None:
    """Adds to the plan's notes."""
