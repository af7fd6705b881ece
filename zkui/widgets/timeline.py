"""The timeline: the rate of writes, the moment in view, and what happened at that moment."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Sequence

from textual import events

from zkui.live.past.chart import Chart
from zkui.widgets.lines import FixedLines, cut
from zkui.znodes import units
from zkui.znodes.text_spans import Line, Span

CURSOR, MARK, GAP = "▲", "•", "╌"
TIMELINE_LEGEND = (
    ((CURSOR, "notice"), "on the timeline, the moment in view"),
    ((MARK, "accent"), "a change of the selected node, or below it"),
    ((GAP, "bad"), "a gap: the files give no exact tree for this time"),
)

_BLOCKS = " ▁▂▃▄▅▆▇█"
_LABEL_WIDTH = 9
_THOUSANDS_FROM = 10_000
_DAY = 86_400_000
_PERIODS = (("s", 1), ("min", 60), ("h", 3600), ("d", 86400))


class Timeline(FixedLines, can_focus=False):
    DEFAULT_CSS = "Timeline { overflow: hidden; scrollbar-gutter: auto; padding: 0 1; }"

    def __init__(self, resized: Callable[[], None], clicked: Callable[[float], None]) -> None:
        """`clicked` gets the part of the way along the chart, from 0 to 1."""
        super().__init__(id="timeline")
        self._resized, self._clicked = resized, clicked
        self._chart: Chart | None = None
        self._happened: Sequence[Line] = ()

    @property
    def columns(self) -> int:
        """0 until it has been laid out."""
        return max(self.text_width - 2 * _LABEL_WIDTH, 2) if self.size.width else 0

    def show(self, chart: Chart | None, happened: Sequence[Line]) -> None:
        self._chart, self._happened = chart, happened
        self._draw()

    def on_resize(self) -> None:
        self._draw()
        self._resized()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self._clicked((offset.x - _LABEL_WIDTH + 1) / self.columns)

    def _draw(self) -> None:
        chart, height = self._chart, self.size.height
        lines: list[Line] = []
        if chart:
            lines = [*_bars(chart, min(height // 2, 3)), _axis(chart)]
            self.set_titles(
                f"Timeline · {units.count(sum(chart.writes), 'transaction')} in "
                f"{units.span((chart.end - chart.start) / 1000)}",
                _count(chart),
            )
        else:
            self.set_titles("Timeline")
        room, happened = height - len(lines), self._happened
        if len(happened) > room > 1:
            happened = [*happened[: room - 1], [*happened[room - 1], (" …", "muted")]]
        self.show_lines([*lines, *(cut(line, self.text_width) for line in happened)])


def _count(chart: Chart) -> str:
    if chart.changes is None:
        return "reading…"
    if not chart.changes:
        return "no changes here"
    return f"{MARK} {chart.changes_so_far:,} of {units.count(chart.changes, 'change')} here"


def _bars(chart: Chart, rows: int) -> Iterable[Line]:
    # By the square root, so that one burst does not flatten all the rest.
    peak = max(chart.writes)
    heights = [math.ceil(math.sqrt(count / peak) * rows * 8) for count in chart.writes]
    for row in reversed(range(rows)):
        label = _rate(chart, peak) if row == rows - 1 else ""
        cells = (_bar(chart, n, min(max(h - row * 8, 0), 8)) for n, h in enumerate(heights))
        yield [(f"{label:>{_LABEL_WIDTH - 1}} ", "muted"), *_joined(cells)]


def _bar(chart: Chart, column: int, eighths: int) -> Span:
    if column == chart.cursor:
        return _BLOCKS[eighths] if eighths else "│", "notice"
    return _BLOCKS[eighths], "key" if column < chart.cursor else "faint"


def _rate(chart: Chart, count: int) -> str:
    a_second = 1000 * count / max((chart.end - chart.start) / len(chart.writes), 1)
    unit, seconds = next((p for p in _PERIODS if a_second * p[1] >= 1), _PERIODS[-1])
    rate = a_second * seconds
    return f"{rate:,.0f}/{unit}" if rate < _THOUSANDS_FROM else f"{rate / 1000:,.0f}k/{unit}"


def _axis(chart: Chart) -> Line:
    def cell(column: int) -> Span:
        if column == chart.cursor:
            return CURSOR, "notice"
        if column in chart.gaps:
            return GAP, "bad"
        return (MARK, "accent") if column in chart.marks else ("─", "faint")

    pattern = "%H:%M:%S" if chart.end - chart.start < _DAY else "%b %d"
    start, end = (time.strftime(pattern, time.localtime(t / 1000)) for t in chart[:2])
    cells = _joined(map(cell, range(len(chart.writes))))
    return [(f"{start:>{_LABEL_WIDTH - 1}} ", "muted"), *cells, (f" {end}", "muted")]


def _joined(cells: Iterable[Span]) -> list[Span]:
    runs = itertools.groupby(cells, key=lambda cell: cell[1])
    return [("".join(text for text, _ in run), style) for style, run in runs]
