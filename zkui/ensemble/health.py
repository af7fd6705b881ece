"""Reads the ensemble's health: polls the members, and adds their lag, a verdict and notes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.ensemble.admin_queries import AdminQueries, NotAllowed, deadline_for
from zkui.ensemble.health_poll import HealthPoll
from zkui.ensemble.member_matching import match_members, one_per_server
from zkui.ensemble.membership import is_weighted
from zkui.ensemble.server_stats import (
    IN_QUORUM,
    SERVING,
    ServerRole,
    lag,
)
from zkui.ensemble.verdict import Level, MemberHealth, Verdict, judge
from zkui.errors import ZkuiError

_SHOWN_BY = {"mntr": "watches, data size and uptime", "conf": "which member an address is"}


class Health(NamedTuple):
    members: Sequence[MemberHealth]
    verdict: Verdict
    notes: Sequence[str]
    granted_session: bool = False

    def degraded(self, *reasons: str) -> "Health":
        """The same reading, but at best degraded. The reasons replace a verdict of health."""
        level, sentences = self.verdict.level, self.verdict.sentences
        kept = sentences[1:] if level is Level.HEALTHY else sentences
        verdict = self.verdict._replace(
            level=max(level, Level.DEGRADED), sentences=[*reasons, *kept]
        )
        return self._replace(verdict=verdict)


class Monitor:
    """Reads health repeatedly. It keeps the members and ids, which only serving members tell."""

    def __init__(self, profile: Profile, credentials: Credentials) -> None:
        self.queries = AdminQueries(profile, credentials)
        self._credentials = credentials
        self._configuration, self._quorum_in_doubt = "", True
        self._ids: dict[Endpoint, int] = {}

    def read(self, client: Client | None = None, deadline: float | None = None) -> Health:
        deadline = deadline or deadline_for(self.queries.profile)
        poll = HealthPoll(self.queries, self._credentials, deadline)
        poll.run(client, self._configuration, try_session=self._quorum_in_doubt or not client)
        self._configuration = poll.configuration
        members = _with_lag(match_members(poll, self.queries.profile, self._ids))
        for member in members:
            if member.endpoint and member.id is not None and member.role in IN_QUORUM:
                self._ids |= dict.fromkeys((member.endpoint, *member.aliases), member.id)
        # A session costs the ensemble two transactions, so a live view asks for one only in doubt.
        self._quorum_in_doubt = not judge(members).quorum
        weighted = is_weighted(poll.configuration)
        verdict = judge(members, granted_session=poll.granted_session, weighted=weighted)
        notes = list(dict.fromkeys(_notes(poll, members)))
        return Health(one_per_server(members), verdict, notes, poll.granted_session)


def _with_lag(members: Sequence[MemberHealth]) -> list[MemberHealth]:
    leader_zxids = [
        m.stats.zxid for m in members if m.role is ServerRole.LEADER and m.stats.zxid is not None
    ]
    return [
        m._replace(lag=lag(m.stats.zxid, max(leader_zxids), is_keeper=m.stats.is_keeper))
        if leader_zxids and m.role in IN_QUORUM and m.stats.zxid is not None
        else m
        for m in members
    ]


def _notes(poll: HealthPoll, members: Sequence[MemberHealth]) -> Iterator[str]:
    yield from (member.problem for member in members if member.problem)
    if wordless := [str(m.endpoint) for m in members if m.role is ServerRole.SERVING]:
        yield (
            f"{', '.join(wordless)} gave a session and a sync but did not answer `srvr`, so role, "
            "version, zxid and load are not known. On ClickHouse Keeper, add srvr,mntr,conf to "
            "four_letter_word_allow_list."
        )
    if poll.login_failure:
        yield poll.login_failure
    if unasked := [str(member.id) for member in members if member.endpoint is None]:
        yield f"No address is known to be that of member {', '.join(unasked)}."
    if missing := [
        str(m.endpoint) for m in one_per_server(members) if m.endpoint and not m.in_profile
    ]:
        yield f"Not in the profile: {', '.join(missing)}."
    if not poll.configuration and not any(m.role is ServerRole.STANDALONE for m in members):
        if any((m.stats.version or "").startswith("3.4.") for m in members):
            yield "Reading the members needs ZooKeeper 3.5 or later, so there may be others."
        else:
            yield "The configuration could not be read, so there may be other members."
    refused = {w: r for (_, w), r in poll.other_replies.items() if isinstance(r, NotAllowed)}
    if all(m.votes is not None or m.role not in IN_QUORUM for m in members):
        refused.pop("conf", None)
    words = [word for word in _SHOWN_BY if word in refused]
    if words and any(member.role in SERVING for member in members):
        missing_figures = ", and ".join(_SHOWN_BY[word] for word in words)
        yield f"To see {missing_figures}, add {','.join(words)} to {refused[words[0]].setting}."
    for (_, word), reply in poll.other_replies.items():
        if word == "mntr" and isinstance(reply, ZkuiError) and not isinstance(reply, NotAllowed):
            yield str(reply)
