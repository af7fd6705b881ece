"""Sources to plan from, and a server's subtree as a plain dict."""

from zkui.job import Job
from zkui.sources.export.contents import FileContents
from zkui.sources.export.file_source import FileSource
from zkui.terminal.operator import TerminalOperator
from zkui.trees.subtree import Subtree
from zkui.writes.policy import WriteOptions, write
from zkui.writes.transfer_plan import TransferOptions, plan_transfer
from zkui.writes.undo.planning import UndoOptions, plan_undo
from zkui.znodes.acl import OPEN
from zkui.znodes.node import Node, tree_order


def source(nodes):
    """`nodes` maps paths to data, or to the arguments of a Node."""
    contents = [
        Node(path, **{"acl": OPEN, **(value if isinstance(value, dict) else {"data": value})})
        for path, value in sorted(nodes.items(), key=lambda item: tree_order(item[0]))
    ]
    return Subtree(FileSource(FileContents("source", "/", contents), read_once=True), "/")


def planned(client, top, nodes, **options):
    return plan_transfer(source(nodes), client, top, Job(), TransferOptions(**options))


def applied(client, plan, **options):
    return write(
        client, plan, TerminalOperator(), WriteOptions(**{"yes": True, "quiet": True, **options})
    )


def transfer(client, top, nodes, **options):
    return applied(client, planned(client, top, nodes, **options))


def undo(client, record=True, **options):
    return applied(client, plan_undo(client, Job(), UndoOptions(**options)), record=record)


def contents(kazoo, top):
    """Read by plain kazoo, so that it does not depend on the walk."""
    found, stack = {}, [""]
    while stack:
        path = stack.pop()
        found[path or "/"], stat = kazoo.get(top + path)
        if stat.numChildren:
            stack += (f"{path}/{name}" for name in kazoo.get_children(top + path))
    return found
