"""Decides whether there is a quorum and how many failures it survives, from evidence alone."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from zkui.connections.profile import Endpoint
from zkui.ensemble.server_stats import IN_QUORUM, SERVING, SILENT, ServerRole, ServerStats
from zkui.znodes.units import count


class MemberHealth(NamedTuple):
    endpoint: Endpoint | None
    stats: ServerStats
    id: int | None = None
    votes: bool | None = None
    """Whether the configuration makes it a voter. None if it is unknown which member this is."""
    in_profile: bool = True
    problem: str | None = None
    aliases: tuple[Endpoint, ...] = ()
    lag: int | None = None

    @property
    def role(self) -> ServerRole:
        return self.stats.role


class Level(IntEnum):
    """The exit status of `zkui status`."""

    HEALTHY = 0
    DEGRADED = 1
    NOT_SERVING = 2


class Verdict(NamedTuple):
    level: Level
    sentences: Sequence[str]
    quorum: bool = False
    """Whether a quorum is confirmed."""
    survives: int | None = None
    """How many more voters can fail, at least. None if that is not known."""
    voters: int | None = None


def judge(
    members: Sequence[MemberHealth], *, granted_session: bool = False, weighted: bool = False
) -> Verdict:
    """The verdict on `members`, which lists each known server once, asked or not."""
    roles = [member.role for member in members]
    if not any(role in SERVING for role in roles):
        return Verdict(Level.NOT_SERVING, [_why_not_serving(roles)])
    if ServerRole.STANDALONE in roles:
        return _judge_standalone(roles)
    leaders = [member for member in members if member.role is ServerRole.LEADER]
    # One leader may answer at two addresses. Two leaders differ in epoch, or on Keeper in id.
    if len({m.id if m.stats.is_keeper else (m.stats.zxid or 0) >> 32 for m in leaders}) > 1:
        trouble = "In doubt: several members claim to lead. One is stale, or of another ensemble."
        return Verdict(Level.NOT_SERVING, [trouble])

    voters = _VoterCount(members)
    if not granted_session and (doubt := voters.doubt(has_leader=bool(leaders))):
        return Verdict(Level.NOT_SERVING, [f"Quorum in doubt: {doubt}"], voters=voters.total)
    survives, tolerance = voters.tolerance()
    if weighted:
        survives, tolerance = None, "Votes are weighted, so what it survives depends on who fails."
    if faults := _describe_roles([m.role for m in members if m.role not in SERVING and m.endpoint]):
        level, summary = Level.DEGRADED, f"Degraded: there is a quorum, but {faults}."
    elif voters.total and max(voters.confirmed, voters.presumed) < voters.total:
        level, summary = Level.DEGRADED, "Unconfirmed: there is a quorum, but not all were seen."
    elif voters.total and voters.confirmed >= voters.total and ServerRole.UNKNOWN not in roles:
        level, summary = Level.HEALTHY, "Healthy: there is a quorum, and every member serves."
    else:
        level, summary = Level.HEALTHY, "There is a quorum, and every member asked serves."
    return Verdict(level, [summary, tolerance], True, survives, voters.total)


class _VoterCount:
    """How many voters are `confirmed` to serve, and `presumed` to if no two addresses are one."""

    def __init__(self, members: Sequence[MemberHealth]) -> None:
        voters = [member for member in members if member.votes]
        unidentified = [m for m in members if m.votes is None and m.role is not ServerRole.OBSERVER]
        self.total = len(voters) or max(m.stats.voters or 0 for m in members) or None
        self.majority = (self.total or 0) // 2 + 1
        self.failing = sum(
            m.role not in SERVING and m.endpoint is not None for m in (*voters, *unidentified)
        )
        seen = sum(voter.role in IN_QUORUM for voter in voters)
        # A leader goes on counting a hung follower for syncLimit ticks.
        synced = max(m.stats.synced_voters or 0 for m in members) - self.failing
        if any(m.stats.is_keeper for m in members):
            synced -= sum(m.votes is False for m in members)
        self.confirmed = min(max(seen, synced), self.total or 0)
        self.is_exact = bool(voters) and all(v.role is not ServerRole.UNKNOWN for v in voters)
        """Whether every voter was asked."""

        # An address that is not known to be a certain member may lead to one already counted.
        roles = [member.role for member in unidentified]
        new_leader = ServerRole.LEADER in roles and all(
            v.role is not ServerRole.LEADER for v in voters
        )
        others = roles.count(ServerRole.FOLLOWER) + roles.count(ServerRole.SERVING) + new_leader
        unasked = sum(voter.endpoint is None for voter in voters)
        self.presumed = seen + (min(others, unasked) if voters else others)

    def doubt(self, *, has_leader: bool) -> str | None:
        """Why the quorum may be lost, if it may: members keep their roles for a while after."""
        if not has_leader:
            return "members follow a leader that does not answer, and no session was granted."
        not_failing = self.total - self.failing if self.total else self.presumed
        if not_failing <= self.failing and self.confirmed < self.majority:
            return "a leader answers, but most voters do not, and no session was granted."
        return None

    def tolerance(self) -> tuple[int | None, str]:
        """How many more failures the ensemble survives, and a sentence that says so."""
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


def _describe_roles(roles: Sequence[ServerRole]) -> str:
    phrases = {ServerRole.UNKNOWN: "out of reach", ServerRole.LOOKING: "looking for a leader"}
    return ", ".join(
        f"{count(number, 'member')} {'is' if number == 1 else 'are'} {phrases.get(role, role)}"
        for role in ServerRole
        if (number := roles.count(role))
    )


def _why_not_serving(roles: Sequence[ServerRole]) -> str:
    if all(role in SILENT for role in roles):
        return "No member answers: the ensemble is down, or out of reach from here."
    return f"Not serving: no quorum among the members asked. {_describe_roles(roles)}."


def _judge_standalone(roles: Sequence[ServerRole]) -> Verdict:
    if len(roles) == 1:
        sentences = ["Healthy: a standalone server is serving.", "It survives no failure."]
        return Verdict(Level.HEALTHY, sentences, True, 0, 1)
    summary = f"Degraded: a standalone server shares no data, yet {len(roles)} hosts are listed."
    return Verdict(Level.DEGRADED, [summary, f"{_describe_roles(roles)}."])
