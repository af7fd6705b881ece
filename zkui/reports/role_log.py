"""A log of the changes in the members' roles, from one reading to the next."""

from collections.abc import Sequence

from zkui.connections.profile import Endpoint
from zkui.ensemble.server_stats import SERVING, ServerRole, ServerStats
from zkui.ensemble.verdict import MemberHealth
from zkui.znodes import units
from zkui.znodes.text_spans import Span

LONGEST = 1000


class RoleLog:
    def __init__(self, now: float) -> None:
        self.lines: Sequence[Span] = [(f"{units.clock(now)}  Began to watch.", "muted")]
        """Newest first. It is replaced, never changed, so any thread may read it."""
        self._last: dict[Endpoint, ServerStats] = {}

    def record(self, members: Sequence[MemberHealth], now: float) -> None:
        lines = []
        for member in members:
            if member.endpoint is None:
                continue
            before = self._last.get(member.endpoint)
            if before and (change := _change(before, member.stats)):
                style = "plain" if member.role in SERVING else "bad"
                lines.append((f"{units.clock(now)}  {member.endpoint}  {change}", style))
            self._last |= dict.fromkeys((member.endpoint, *member.aliases), member.stats)
        self.lines = [*lines, *self.lines][:LONGEST]


def _change(before: ServerStats, after: ServerStats) -> str | None:
    if before.role is not after.role:
        return f"{before.role} → {after.role}"
    # An election or a restart may fit between two readings.
    if after.role is ServerRole.LEADER and before.epoch != after.epoch:
        return "leader again, after an election"
    if after.uptime_ms is not None and after.uptime_ms < (before.uptime_ms or 0):
        return f"{after.role} again, after an election or a restart"
    return None
