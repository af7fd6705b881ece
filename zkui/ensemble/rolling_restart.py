"""Waits until it is safe to stop any one member, as a rolling restart must between its steps."""

import time
from collections.abc import Callable

from zkui.ensemble.health import Health
from zkui.ensemble.server_stats import IN_QUORUM, ServerRole, lag
from zkui.ensemble.thresholds import Thresholds
from zkui.ensemble.verdict import Level, MemberHealth
from zkui.job import Job

_SECONDS_APART = 0.5
_GOOD_READINGS = 3
"""The first one's session is a write. The second sees it on the leader, the third on the rest."""


def wait_until_safe(
    read: Callable[[], Health], limits: Thresholds, seconds: float, job: Job
) -> Health:
    """The last reading, which is healthy only if a member may be stopped. Its verdict says so.

    A run of good readings may end after `seconds`, so that 0 asks whether it is safe now.
    """
    until, good = time.monotonic() + seconds, 0
    earlier = health = read()
    while True:
        verdict = health.verdict
        if verdict.level is Level.HEALTHY and verdict.voters and verdict.voters < 3:
            return health.degraded("Not safe to stop a member: that needs at least three voters.")
        obstacle = _obstacle(earlier, health) or next(limits.excesses(earlier, health), None)
        good = 0 if obstacle else good + 1
        if good == _GOOD_READINGS:
            sentences = ["Safe to stop one member.", *verdict.sentences]
            return health._replace(verdict=verdict._replace(sentences=sentences))
        if obstacle and time.monotonic() >= until:
            return health.degraded(f"Not safe to stop a member after {seconds:g} s: {obstacle}")
        time.sleep(_SECONDS_APART)
        job.advance(0)
        earlier, health = health, read()


def _obstacle(earlier: Health, health: Health) -> str | None:
    """Why no member should be stopped, if there is a reason."""
    for member in health.members:
        if member.role not in IN_QUORUM:
            return f"{member.endpoint or 'a member with no known address'} is {member.role}."
    if health.verdict.level is not Level.HEALTHY or not health.verdict.survives:
        return "it is not confirmed that the quorum would survive."
    leader, then = _leader(health), _leader(earlier)
    if not (leader and then) or (leader.id, leader.stats.epoch) != (then.id, then.stats.epoch):
        return "no leader has lasted from one reading to the next."
    synced = leader.stats.synced_voters
    if synced is not None and synced < (health.verdict.voters or 0):
        return f"the leader has only {synced} of the voters in sync."
    if earlier is health:
        return None
    # Against the earlier reading, since on a busy ensemble no follower is ever level.
    for member in health.members:
        if lag(member.stats.zxid or 0, then.stats.zxid or 0, is_keeper=member.stats.is_keeper):
            return f"{member.endpoint} has not caught up with the leader."
    if not earlier.granted_session and leader.stats.zxid == then.stats.zxid:
        return "no session was granted, and nothing was written."
    return None


def _leader(health: Health) -> MemberHealth | None:
    return next((member for member in health.members if member.role is ServerRole.LEADER), None)
