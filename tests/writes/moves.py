"""The plan of a move, for the tests that apply it themselves."""

from zkui.trees.subtree import Subtree
from zkui.writes.move_plan import plan_halves


def plan_move(client, top, destination, job, to=None):
    source, target = Subtree(client, top), Subtree(to or client, destination)
    return plan_halves(source, target, job).joined()
