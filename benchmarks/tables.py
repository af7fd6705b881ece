"""Results, as Markdown."""

import statistics
from typing import NamedTuple

from benchmarks.tools import COMMAND, PEERS, SHELL, Run

FAILED = "FAILED"
"""zkui did, which fails the whole run."""
FAILS = "fails"
"""A peer did."""

_WORST = 15
_NOTABLE_MEGABYTES = 100


class Latency(NamedTuple):
    """Of keys, or of changes on the server."""

    seconds: list

    @property
    def p95(self):
        return statistics.quantiles(self.seconds, n=20, method="inclusive")[-1]

    def __str__(self):
        return f"{statistics.median(self.seconds) * 1000:.0f} ms, p95 {self.p95 * 1000:.0f} ms"


class Row(NamedTuple):
    name: str
    cells: dict
    """By tool: a Run, a Latency or text."""

    def ratio(self):
        """The fastest peer's time over zkui's slowest process, and whether it is a lower bound."""
        runs = [cell for cell in self.cells.values() if isinstance(cell, Run)]
        ours = [run.seconds for run in runs if run.tool in (COMMAND, SHELL)]
        theirs = [(run.seconds, run.capped) for run in runs if run.tool in PEERS]
        if not ours or not theirs:
            return None
        seconds, capped = min(theirs)
        return seconds / max(ours), capped


def print_heading(title, *cells):
    print(f"\n### {title}\n")
    _print(*cells)
    print("|---" * len(cells) + "|")


def print_row(row, tools, *, cpu):
    cells = [_cell(row.cells.get(tool, ""), cpu) for tool in tools]
    _print(row.name, *cells, *[_times(row.ratio())] * any(tool in PEERS for tool in tools))


def print_worst(results):
    """`results` holds pairs of a shape's name and a row."""
    ratios = sorted((row.ratio(), shape, row.name) for shape, row in results if row.ratio())
    print_heading("The worst ratios", "Work", "Shape", "Times as fast")
    for ratio, shape, name in ratios[:_WORST]:
        _print(name, shape, _times(ratio))
    waits = [
        (cell.p95, row.name, shape, cell)
        for shape, row in results
        for cell in row.cells.values()
        if isinstance(cell, Latency)
    ]
    print_heading("The slowest answers on screen", "Work", "Shape", "Measured")
    for _, *cells in sorted(waits, reverse=True)[: _WORST // 3]:
        _print(*cells)


def _cell(cell, cpu):
    if not isinstance(cell, Run):
        return cell
    if cell.capped:
        return f"> {cell.seconds} s"
    memory = f", {cell.megabytes} MB" * (cell.megabytes >= _NOTABLE_MEGABYTES)
    return f"{cell.seconds:#.3g} s{memory}" + f" (CPU {cell.cpu_seconds:#.3g} s)" * cpu


def _times(ratio):
    return f"{'> ' * ratio[1]}{ratio[0]:.1f}×" if ratio else ""


def _print(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
