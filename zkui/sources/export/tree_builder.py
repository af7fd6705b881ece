"""Gathers a file's nodes, in any order, into a checked tree. Every format fills one."""

from array import array
from itertools import pairwise

from zkui.job import Job
from zkui.sources.export import limits
from zkui.sources.export.document import shown
from zkui.sources.export.text_input import TextInput
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence, tree_order

_PROGRESS_STEP = 2048
_CHILDLESS = {Presence.EPHEMERAL: "ephemeral", Presence.UNREADABLE: "omitted"}


class TreeBuilder:
    def __init__(self, source: TextInput, job: Job, max_value: int | None) -> None:
        self._error, self._job, self._max_value = source.error, job, max_value
        self._nodes: dict[str, Node] = {}
        self._lines = array("L")
        self._unwritten = 0

    def add(self, line: int, node: Node) -> None:
        """Add a node, whose path is relative to the file's root."""
        path, nodes = node.path, self._nodes
        self.check_path(line, path)
        if nodes.setdefault(path, node) is not node:
            first = self._lines[list(nodes).index(path)] + 1
            raise self._error(line, f"duplicate node {shown(path)}, first given on line {first}.")
        if self._max_value is not None and node.data and len(node.data) > self._max_value:
            raise self._error(
                line,
                f"the value of {shown(path)} has {len(node.data):,} bytes, "
                f"more than the limit of {self._max_value:,}.",
            )
        self._lines.append(line)
        if len(nodes) > limits.MAX_NODES:
            raise self._error(line, f"more than the limit of {limits.MAX_NODES:,} nodes.")
        if not len(nodes) % _PROGRESS_STEP:
            self._job.advance(_PROGRESS_STEP)

    def check_path(self, line: int, path: str) -> None:
        try:
            paths.check(path)
        except paths.PathError as error:
            problem = str(error).rpartition("': ")[2]
            raise self._error(line, f"invalid path {shown(path)}: {problem}") from None

    def count_unwritten(self, line: int, size: int) -> None:
        """Account for paths that the file only implies, which can far outgrow the file."""
        self._unwritten += size
        if self._unwritten > limits.MAX_UNWRITTEN_BYTES:
            problem = (
                f"paths expand to more than the limit of {limits.MAX_UNWRITTEN_BYTES:,} bytes."
            )
            raise self._error(line, problem)

    def finish(self, root: str) -> list[Node]:
        """The nodes below `root`, with every parent, in tree order."""
        if not self._nodes:
            raise self._error(0, "the file holds no nodes.")
        self._job.advance(len(self._nodes) % _PROGRESS_STEP)
        self._add_parents()
        nodes = list(self._nodes.values())
        self._nodes.clear()
        if len(root) * len(nodes) > limits.MAX_BYTES:
            raise self._error(0, f"paths expand past the limit of {limits.MAX_BYTES:,} bytes.")
        # A sort holds a key for every node at once, and an unedited export needs none.
        if any(a > b for a, b in pairwise(tree_order(node.path) for node in nodes)):
            nodes.sort(key=lambda node: tree_order(node.path))
        self._job.advance(0)
        for node in nodes:
            node.path = paths.under(root, node.path)
        return nodes

    def _add_parents(self) -> None:
        nodes, checked = self._nodes, None
        for path, line in zip(list(nodes), self._lines, strict=True):
            above = paths.parent(path)
            if above == checked or path == paths.ROOT:
                continue
            checked = above
            while above not in nodes:
                self.count_unwritten(line, len(above))
                nodes[above] = Node(above, b"", presence=Presence.IMPLIED)
                above = paths.parent(above)
            if kind := _CHILDLESS.get(nodes[above].presence):
                raise self._error(line, f"{shown(path)} is below the {kind} node {shown(above)}.")
