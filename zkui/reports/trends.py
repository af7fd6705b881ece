"""Sparklines of each member's recent readings."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from zkui.connections.profile import Endpoint
from zkui.ensemble.verdict import MemberHealth
from zkui.znodes.text_spans import Span

READINGS = 40
# Without the full block, which would join a line to the one above.
_BARS = "▁▂▃▄▅▆▇"
_LABELS = ("requests/s", "latency ms", "queued", "connections", "lag")


class Trends:
    def __init__(self) -> None:
        self._history: defaultdict[Endpoint | None, deque[tuple[float | None, ...]]] = defaultdict(
            lambda: deque(maxlen=READINGS)
        )
        self._received: dict[Endpoint | None, tuple[float, int | None]] = {}

    def record(self, members: Iterable[MemberHealth], now: float) -> None:
        for member in members:
            stats, rate = member.stats, None
            then, before = self._received.get(member.endpoint, (now, None))
            # The count starts again after an election or `srst`.
            if now > then and before is not None and (stats.received or -1) >= before:
                rate = ((stats.received or 0) - before) / (now - then)
            self._received[member.endpoint] = now, stats.received
            latency = stats.latency.avg if stats.latency else None
            self._history[member.endpoint].append(
                (rate, latency, stats.outstanding, stats.connections, member.lag)
            )

    def rate(self, member: MemberHealth) -> float | None:
        """The requests a second between the last two readings."""
        return self._history[member.endpoint][-1][0]

    def lines(self, member: MemberHealth) -> Iterator[Span]:
        series = zip(*self._history[member.endpoint], strict=True)
        for label, values in zip(_LABELS, series, strict=False):
            peak = _figure(max((value for value in values if value is not None), default=None))
            line = sparkline(values).ljust(READINGS)
            yield f"{label:<11} {_figure(values[-1]):>7} {line} max {peak}", "number"


def sparkline(values: Sequence[float | None]) -> str:
    """A bar for each value, scaled to the highest. A dot stands for a missed reading."""
    top = max((value for value in values if value), default=1)
    return "".join(
        "·" if value is None else _BARS[round(value / top * (len(_BARS) - 1))] for value in values
    )


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.1f}".removesuffix(".0")
