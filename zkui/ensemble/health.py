"""The ensemble's health: who the answers came from, and the verdict on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.ensemble.admin_queries import DEADLINE, AdminQueries, NotAllowed, Reply
from zkui.ensemble.health_poll import HealthPoll
from zkui.ensemble.member_addresses import MemberAddress, Names
from zkui.ensemble.server_stats import (
    IN_QUORUM,
    SERVING,
    SILENT,
    Conf,
    ServerRole,
    ServerStats,
    lag,
    read_conf,
    with_mntr,
)
from zkui.ensemble.verdict import MemberHealth, Verdict, judge
from zkui.errors import ZkuiError

_GAINS = {"mntr": "watches and data size", "conf": "which member an address is"}


class Health(NamedTuple):
    members: Sequence[MemberHealth]
    verdict: Verdict
    notes: Sequence[str]


class Monitor:
    """It remembers the configuration, which nobody will tell once the quorum is lost."""

    def __init__(self, profile: Profile, credentials: Credentials) -> None:
        self.survey = AdminQueries(profile, credentials)
        self._profile, self._credentials = profile, credentials
        self._configuration, self._needs_proof = "", True

    def read(self, client: Client | None = None, deadline: float = DEADLINE) -> Health:
        canvass = HealthPoll(self.survey, self._credentials, deadline)
        canvass.run(client, self._configuration, try_session=self._needs_proof or not client)
        self._configuration = canvass.configuration
        members = _with_lag(_members(canvass, self._profile))
        # A session costs the ensemble two transactions, so a live view asks for one only in doubt.
        self._needs_proof = not judge(members).quorum
        weighted = "group." in canvass.configuration
        verdict = judge(members, granted_session=canvass.granted_session, weighted=weighted)
        return Health(members, verdict, list(dict.fromkeys(_notes(canvass, members))))


def _members(canvass: HealthPoll, profile: Profile) -> list[MemberHealth]:
    seats, names = canvass.seats, canvass.names
    votes = {seat.id: seat.votes for seat in seats}
    ranked = []
    for endpoint, (vitals, problem) in canvass.answers.items():
        seat, listed = _seat_at(endpoint, seats, names), endpoint in profile.hosts
        if not (listed or any(endpoint == other.endpoint for other in seats)):
            continue  # It has left the configuration.
        conf, mntr = _extras(canvass, endpoint)
        vitals = with_mntr(vitals, mntr)
        if seat and seat.guessed and not listed and vitals.role is ServerRole.DOWN:
            vitals = ServerStats(ServerRole.UNKNOWN)
        number = seat.id if seat and conf.id is None else conf.id
        is_own = bool(seat and seat.id == number)
        member = MemberHealth(endpoint, vitals, number, None, listed, problem)
        if number is not None:
            member = member._replace(votes=votes.get(number))
        # A load balancer may pass each question to another member: its word counts for less.
        ranked.append(((vitals.role in SILENT, not is_own, not listed), member))

    members: list[MemberHealth] = []
    for _, member in sorted(ranked, key=lambda pair: pair[0]):
        _merge(member, members, names)
    found = {member.id for member in members}
    members += [
        MemberHealth(None, ServerStats(ServerRole.UNKNOWN), seat.id, seat.votes, in_profile=False)
        for seat in seats
        if seat.id not in found
    ]
    order = {endpoint: position for position, endpoint in enumerate([*canvass.answers, None])}
    return sorted(
        members, key=lambda m: (m.votes is None, m.votes is None or m.id, order[m.endpoint])
    )


def _merge(new: MemberHealth, members: list[MemberHealth], names: Names) -> None:
    assert new.endpoint
    for position, old in enumerate(members):
        assert old.endpoint
        same_id = new.id == old.id and new.id is not None
        # Standalone servers all have the same id.
        if (same_id and ServerRole.STANDALONE not in (old.role, new.role)) or names.same(
            new.endpoint, old.endpoint
        ):
            members[position] = old._replace(
                aliases=(*old.aliases, new.endpoint),
                in_profile=old.in_profile or new.in_profile,
                problem=old.problem or (new.problem if new.in_profile else None),
            )
            return
    members.append(new)


def _seat_at(
    endpoint: Endpoint, seats: Sequence[MemberAddress], names: Names
) -> MemberAddress | None:
    exact = [s for s in seats if s.endpoint and not s.guessed and names.same(s.endpoint, endpoint)]
    on_host = [s for s in seats if s.host and names.same_host(s.host, endpoint.host)]
    if len(exact) == 1:
        return exact[0]
    return on_host[0] if len(on_host) == 1 and on_host[0].guessed else None


def _extras(canvass: HealthPoll, endpoint: Endpoint) -> tuple[Conf, Reply]:
    def reply(word: str) -> Reply:
        found = canvass.extras.get((endpoint, word), "")
        return "" if isinstance(found, ZkuiError) else found

    conf, mntr, names = reply("conf"), reply("mntr"), canvass.names
    shares_host = any(
        names.same_host(other.host, endpoint.host) and other.port != endpoint.port
        for other in canvass.answers
    )
    if shares_host and read_conf(conf).client_port != endpoint.port:
        # The one admin_port of a host belongs to just one of the servers there.
        conf, mntr = (found if isinstance(found, str) else "" for found in (conf, mntr))
    elif shares_host and isinstance(conf, str) and not isinstance(mntr, str):
        mntr = ""
    return read_conf(conf), mntr


def _with_lag(members: Sequence[MemberHealth]) -> list[MemberHealth]:
    tips = [
        m.vitals.zxid for m in members if m.role is ServerRole.LEADER and m.vitals.zxid is not None
    ]
    return [
        member._replace(lag=lag(member.vitals.zxid, max(tips)))
        if tips and member.role in IN_QUORUM and member.vitals.zxid is not None
        else member
        for member in members
    ]


def _notes(canvass: HealthPoll, members: Sequence[MemberHealth]) -> Iterator[str]:
    yield from (member.problem for member in members if member.problem)
    if canvass.login_failure:
        yield canvass.login_failure
    if unasked := [str(member.id) for member in members if member.endpoint is None]:
        yield f"No address is known to be that of member {', '.join(unasked)}."
    if missing := [str(m.endpoint) for m in members if m.endpoint and not m.in_profile]:
        yield f"Not in the profile: {', '.join(missing)}."
    if not canvass.configuration and not any(m.role is ServerRole.STANDALONE for m in members):
        if any((m.vitals.version or "").startswith("3.4.") for m in members):
            yield "Reading the members needs ZooKeeper 3.5 or later, so there may be others."
        else:
            yield "The configuration could not be read, so there may be other members."
    refused = {word for (_, word), reply in canvass.extras.items() if isinstance(reply, NotAllowed)}
    if all(m.votes is not None or m.role not in IN_QUORUM for m in members):
        refused.discard("conf")
    if refused and any(member.role in SERVING for member in members):
        words = [word for word in _GAINS if word in refused]
        yield (
            f"To see {', and '.join(_GAINS[word] for word in words)}, add {','.join(words)} to "
            "4lw.commands.whitelist in zoo.cfg, or set admin_port in the profile."
        )
    for (_, word), reply in canvass.extras.items():
        if word == "mntr" and isinstance(reply, ZkuiError) and not isinstance(reply, NotAllowed):
            yield str(reply)
