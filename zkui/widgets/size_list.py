"""A node's children by size or count, each with its share and a bar."""

from typing import NamedTuple

from zkui.sources.subtree_sizes import Ranking, SubtreeSizes
from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten, width_of
from zkui.znodes import paths, units
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_BAR = 16
_EIGHTHS = " ▏▎▍▌▋▊▉"


class Branch(NamedTuple):
    node: int
    path: str


class SizeList(CursorLines):
    def __init__(self, sizes: SubtreeSizes) -> None:
        super().__init__()
        self._sizes = sizes
        self._branch = Branch(sizes.top, paths.ROOT)
        self._ranked: list[int] = []
        self._rest: list[tuple[str, int, int]] = []
        self._by_count = False

    def show(self, branch: Branch, ranking: Ranking, *, by_count: bool) -> None:
        """List the children, then one row for all the rest, so that the shares add up."""
        sizes, ranked = self._sizes, ranking.heaviest
        self._branch, self._ranked, self._by_count = branch, ranked, by_count
        size = sizes.bytes[branch.node] - sum(sizes.bytes[child] for child in ranked)
        count = sizes.nodes[branch.node] - sum(sizes.nodes[child] for child in ranked)
        more = ranking.children - len(ranked)
        label = f"(itself and {more:,} more)" if more else "(this node itself)"
        self._rest = [(label, size, count)] if more or size or not ranked else []
        self.redraw(len(ranked) + len(self._rest))

    @property
    def selected(self) -> Branch | None:
        return self._child(self.cursor) if self.cursor < len(self._ranked) else None

    def select(self, child: Branch | None) -> None:
        listed = child and child.node in self._ranked
        self.move_to(self._ranked.index(child.node) if child and listed else 0)

    def heading(self) -> Line:
        return [
            (f"{'data' if self._by_count else '▾ data':>9}", "muted"),
            (f"{'▾ nodes' if self._by_count else 'nodes':>11}", "muted"),
            (f"{'share':>8}", "muted"),
        ]

    def _child(self, index: int) -> Branch:
        node = self._ranked[index]
        return Branch(node, paths.join(self._branch.path, self._sizes.name(node)))

    def line(self, index: int) -> Line:
        sizes, mark = self._sizes, ""
        if index < len(self._ranked):
            node, path = self._child(index)
            name, size, count = printable(sizes.name(node)), sizes.bytes[node], sizes.nodes[node]
            name, style = (f"▸ {name}", "key") if count > 1 else (f"  {name}", "plain")
            mark = " unreadable" if path in sizes.unreadable else ""
        else:
            name, size, count = self._rest[0]
            name, style = f"  {name}", "muted"
        whole = (sizes.nodes if self._by_count else sizes.bytes)[self._branch.node]
        share = (count if self._by_count else size) / (whole or 1)
        full, part = divmod(round(share * _BAR * 8), 8)
        bar = "█" * full + _EIGHTHS[part].strip()
        figures = [
            (f"{units.size(size):>9}", "muted" if self._by_count else "number"),
            (f"{count:>11,}", "number" if self._by_count else "muted"),
            (f"{share:>8.1%} ", "plain"),
            (bar, "key"),
            ("·" * (_BAR - len(bar)) + " ", "faint"),
        ]
        room = max(self.text_width - width_of(figures) - len(mark), 4)
        return [*figures, (shorten(name, room, room // 3), style), (mark, "bad")]
