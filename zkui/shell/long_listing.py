"""`ls -l`: a table of nodes and their stats."""

from zkui.reports.results import Column, Result, Table
from zkui.shell.context import Shell
from zkui.shell.node_results import stat_json
from zkui.shell.walks import Walk
from zkui.trees.walk import Detail
from zkui.znodes import paths, units
from zkui.znodes.node import Node
from zkui.znodes.scope import Scope
from zkui.znodes.stat import NO_ZXID, hex_id

_COLUMNS = (
    Column("bytes", "number", right_aligned=True),
    Column("children", right_aligned=True),
    Column("version", right_aligned=True),
    Column("modified", "muted"),
    Column("owner", "accent"),
    Column("name", "key"),
)


def long_listing(shell: Shell, top: str, *, recursive: bool) -> Result:
    """The table of a node's children. An unreadable child is listed with no stat."""
    walk = Walk(shell, top, Scope(depth=None if recursive else 1))
    nodes = walk.nodes(Detail.STAT)
    if next(nodes).stat is None:
        nodes.close()
        walk.finish()
    rows = (_row(node, node.path if recursive else paths.name(node.path)) for node in nodes)
    data = ({"path": node.path, "stat": node.stat and stat_json(node.stat)} for node in nodes)
    return Table(_COLUMNS, rows, data)


def _row(node: Node, name: str) -> list[str]:
    if (stat := node.stat) is None:
        return ["-", "-", "-", "unreadable", "-", name]
    if stat.czxid == NO_ZXID:  # An export records no version, time or session.
        owner = "unknown" if stat.is_ephemeral else "-"
        return [str(stat.data_length), str(stat.num_children), "-", "-", owner, name]
    owner = hex_id(stat.ephemeral_owner) if stat.is_ephemeral else "-"
    numbers = (stat.data_length, stat.num_children, stat.version)
    return [*map(str, numbers), units.moment(stat.mtime), owner, name]
