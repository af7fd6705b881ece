"""Limits on the members' lag and latency, past which an ensemble counts as degraded."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from zkui.ensemble.health import Health
from zkui.ensemble.verdict import MemberHealth
from zkui.znodes import units

_SECONDS_APART = 1
_FEWEST_REQUESTS = 10
"""An average of fewer says little, and on an idle server they are zkui's own."""


class Thresholds(NamedTuple):
    lag: int | None = None
    latency_ms: float | None = None

    @property
    def are_set(self) -> bool:
        return self != Thresholds()

    def check(self, read: Callable[[], Health]) -> Health:
        """A reading whose verdict takes in the limits. If any is set, that takes two readings."""
        earlier = read()
        if not self.are_set:
            return earlier
        time.sleep(_SECONDS_APART)
        health = read()
        excesses = [f"Over the limit: {text}" for text in self.excesses(earlier, health)]
        return health.degraded(*excesses) if excesses else health

    def excesses(self, earlier: Health, health: Health) -> Iterator[str]:
        """A sentence for each figure that is past its limit."""
        before = {member.endpoint: member for member in earlier.members}
        for member in health.members:
            then, name = before.get(member.endpoint, member), member.endpoint
            # Members answer moments apart, so on a busy ensemble one reading may show a false lag.
            if self.lag is not None and min(member.lag or 0, then.lag or 0) > self.lag:
                behind = units.count(member.lag or 0, "transaction")
                yield f"{name} is {behind} behind, more than {self.lag:,}."
            ms, period = max(_latencies(then, member), default=(0, ""))
            if self.latency_ms is not None and ms > self.latency_ms:
                yield f"{name} averages {ms:,.1f} ms {period}, more than {self.latency_ms:g}."


def _latencies(then: MemberHealth, now: MemberHealth) -> Iterator[tuple[float, str]]:
    if now.stats.latency:
        yield now.stats.latency.avg, "since it began to serve"
    # After months of service, that average no longer moves.
    before, after = then.stats.timed, now.stats.timed
    if before and after and (requests := after.requests - before.requests) >= _FEWEST_REQUESTS:
        yield (after.ms - before.ms) / requests, "just now"
