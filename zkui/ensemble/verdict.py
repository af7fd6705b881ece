"""Whether there is a quorum and what it survives, claiming no more than the answers show."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from zkui.connections.profile import Endpoint
from zkui.ensemble.server_stats import IN_QUORUM, SERVING, SILENT, ServerRole, ServerStats
from zkui.znodes.units import count


class MemberHealth(NamedTuple):
    endpoint: Endpoint | None
    vitals: ServerStats
    id: int | None = None
    votes: bool | None = None
    """According to the configuration. None if it cannot be told which member this is."""
    in_profile: bool = True
    problem: str | None = None
    aliases: tuple[Endpoint, ...] = ()
    lag: int | None = None

    @property
    def role(self) -> ServerRole:
        return self.vitals.role


class Level(IntEnum):
    """The exit status of `zkui status`."""

    HEALTHY = 0
    DEGRADED = 1
    NOT_SERVING = 2


class Verdict(NamedTuple):
    level: Level
    sentences: Sequence[str]
    quorum: bool = False
    """Whether one is confirmed."""
    survives: int | None = None
    """At least this many more failures of voters. None if that is not known."""
    voters: int | None = None


def judge(
    members: Sequence[MemberHealth], *, granted_session: bool = False, weighted: bool = False
) -> Verdict:
    """`members` holds each known server once, and all of the configuration if that is known."""
    roles = [member.role for member in members]
    if not any(role in SERVING for role in roles):
        return Verdict(Level.NOT_SERVING, [_why_not_serving(roles)])
    if ServerRole.STANDALONE in roles:
        return _judge_standalone(roles)
    leaders = [member for member in members if member.role is ServerRole.LEADER]
    if len({(leader.vitals.zxid or 0) >> 32 for leader in leaders}) > 1:
        trouble = "In doubt: several members claim to lead. One is stale, or of another ensemble."
        return Verdict(Level.NOT_SERVING, [trouble])

    tally = _Tally(members)
    if not granted_session and (doubt := tally.doubt(has_leader=bool(leaders))):
        return Verdict(Level.NOT_SERVING, [f"Quorum in doubt: {doubt}"], voters=tally.total)
    survives, outlook = tally.outlook()
    if weighted:
        survives, outlook = None, "Votes are weighted, so what it survives depends on who fails."
    if faults := _census([m.role for m in members if m.role not in SERVING and m.endpoint]):
        level, summary = Level.DEGRADED, f"Degraded: there is a quorum, but {faults}."
    elif tally.total and max(tally.confirmed, tally.presumed) < tally.total:
        level, summary = Level.DEGRADED, "Unconfirmed: there is a quorum, but not all were seen."
    elif tally.total and tally.confirmed >= tally.total and ServerRole.UNKNOWN not in roles:
        level, summary = Level.HEALTHY, "Healthy: there is a quorum, and every member serves."
    else:
        level, summary = Level.HEALTHY, "There is a quorum, and every member asked serves."
    return Verdict(level, [summary, outlook], True, survives, tally.total)


class _Tally:
    def __init__(self, members: Sequence[MemberHealth]) -> None:
        voters = [member for member in members if member.votes]
        strangers = [m for m in members if m.votes is None and m.role is not ServerRole.OBSERVER]
        self.total = len(voters) or max(m.vitals.voters or 0 for m in members) or None
        self.majority = (self.total or 0) // 2 + 1
        self.failing = sum(
            m.role not in SERVING and m.endpoint is not None for m in (*voters, *strangers)
        )
        seen = sum(voter.role in IN_QUORUM for voter in voters)
        # A leader goes on counting a hung follower for syncLimit ticks.
        vouched = max(m.vitals.synced_voters or 0 for m in members) - self.failing
        self.confirmed = min(max(seen, vouched), self.total or 0)
        self.is_exact = bool(voters) and all(v.role is not ServerRole.UNKNOWN for v in voters)
        """Whether every voter was asked."""

        # An address that is not known to be a certain member may lead to one already counted.
        roles = [stranger.role for stranger in strangers]
        new_leader = ServerRole.LEADER in roles and all(
            v.role is not ServerRole.LEADER for v in voters
        )
        others = roles.count(ServerRole.FOLLOWER) + new_leader
        unasked = sum(voter.endpoint is None for voter in voters)
        self.presumed = seen + (min(others, unasked) if voters else others)

    def doubt(self, *, has_leader: bool) -> str | None:
        """Members keep their roles for a while after the others have fallen silent."""
        if not has_leader:
            return "members follow a leader that does not answer, and no session was granted."
        standing = self.total - self.failing if self.total else self.presumed
        if standing <= self.failing and self.confirmed < self.majority:
            return "a leader answers, but most voters do not, and no session was granted."
        return None

    def outlook(self) -> tuple[int | None, str]:
        if self.total is None:
            listed = self.presumed + self.failing
            spare = self.presumed - (listed // 2 + 1)
            if listed < 3 or spare < 0:
                return None, "How many failures it survives is unknown, as is the number of voters."
            return None, f"If these are its {listed} voters, it {_survives(spare)}."
        spare = max(self.confirmed - self.majority, 0)
        of_all = f"of {count(self.total, 'voter')}"
        if self.confirmed == self.total or (self.is_exact and self.confirmed >= self.majority):
            return spare, f"With {self.confirmed} {of_all} serving, it {_survives(spare)}."
        if self.presumed > max(self.confirmed, self.majority - 1):
            presumed = min(self.presumed, self.total)
            hoped = _survives(presumed - self.majority)
            return spare or None, f"If these are {presumed} {of_all}, each listed once, it {hoped}."
        if spare:
            least = f"survives at least {count(spare, 'more failure')}"
            return spare, f"With {self.confirmed} {of_all} confirmed, it {least}."
        return None, f"With {self.confirmed} {of_all} confirmed, it may survive no more failures."


def _survives(spare: int) -> str:
    return f"survives {count(spare, 'more failure')}" if spare else "survives no more failures"


def _census(roles: Sequence[ServerRole]) -> str:
    phrases = {ServerRole.UNKNOWN: "out of reach", ServerRole.LOOKING: "looking for a leader"}
    return ", ".join(
        f"{count(number, 'member')} {'is' if number == 1 else 'are'} {phrases.get(role, role)}"
        for role in ServerRole
        if (number := roles.count(role))
    )


def _why_not_serving(roles: Sequence[ServerRole]) -> str:
    if all(role in SILENT for role in roles):
        return "No member answers: the ensemble is down, or out of reach from here."
    return f"Not serving: no quorum among the members asked. {_census(roles)}."


def _judge_standalone(roles: Sequence[ServerRole]) -> Verdict:
    if len(roles) == 1:
        sentences = ["Healthy: a standalone server is serving.", "It survives no failure."]
        return Verdict(Level.HEALTHY, sentences, True, 0, 1)
    summary = f"Degraded: a standalone server shares no data, yet {len(roles)} hosts are listed."
    return Verdict(Level.DEGRADED, [summary, f"{_census(roles)}."])
