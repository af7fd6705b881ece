"""Reads the ensemble's health: matches the polled addresses to members, and adds a verdict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.ensemble.admin_queries import AdminQueries, NotAllowed, Reply, deadline_for
from zkui.ensemble.health_poll import HealthPoll
from zkui.ensemble.member_addresses import MemberAddress, ResolvedHosts
from zkui.ensemble.membership import is_weighted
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

_SHOWN_BY = {"mntr": "watches and data size", "conf": "which member an address is"}


class Health(NamedTuple):
    members: Sequence[MemberHealth]
    verdict: Verdict
    notes: Sequence[str]


class Monitor:
    """Reads health repeatedly. It keeps the member list, which is unreadable without a quorum."""

    def __init__(self, profile: Profile, credentials: Credentials) -> None:
        self.queries = AdminQueries(profile, credentials)
        self._credentials = credentials
        self._configuration, self._quorum_in_doubt = "", True

    def read(self, client: Client | None = None, deadline: float | None = None) -> Health:
        deadline = deadline or deadline_for(self.queries.profile)
        poll = HealthPoll(self.queries, self._credentials, deadline)
        poll.run(client, self._configuration, try_session=self._quorum_in_doubt or not client)
        self._configuration = poll.configuration
        members = _with_lag(_members(poll, self.queries.profile))
        # A session costs the ensemble two transactions, so a live view asks for one only in doubt.
        self._quorum_in_doubt = not judge(members).quorum
        weighted = is_weighted(poll.configuration)
        verdict = judge(members, granted_session=poll.granted_session, weighted=weighted)
        return Health(members, verdict, list(dict.fromkeys(_notes(poll, members))))


def _members(poll: HealthPoll, profile: Profile) -> list[MemberHealth]:
    """Each server once, however many addresses lead to it, and those that could not be asked."""
    addresses, hosts = poll.addresses, poll.hosts
    votes: dict[int | None, bool] = {address.id: address.votes for address in addresses}
    ranked = []
    for endpoint, (stats, problem) in poll.srvr.items():
        address, listed = _address_at(endpoint, addresses, hosts), endpoint in profile.hosts
        if not (listed or any(endpoint == other.endpoint for other in addresses)):
            continue  # It has left the configuration.
        conf, mntr = _conf_and_mntr(poll, endpoint)
        stats = with_mntr(stats, mntr)
        if poll.other_replies.get((endpoint, "isro")) == "ro":
            # Keeper's observers may call themselves standalone, since they have no followers.
            stats = stats._replace(role=ServerRole.OBSERVER)
        if address and address.guessed and not listed and stats.role is ServerRole.DOWN:
            stats = ServerStats(ServerRole.UNKNOWN)
        number = address.id if address and conf.id is None else conf.id
        is_own = bool(address and address.id == number)
        member = MemberHealth(endpoint, stats, number, votes.get(number), listed, problem)
        # A load balancer may pass each question to another member, so prefer a member's own.
        ranked.append(((stats.role in SILENT, not is_own, not listed), member))

    members: list[MemberHealth] = []
    for _, member in sorted(ranked, key=lambda pair: pair[0]):
        _add_or_merge(member, members, hosts)
    found = {member.id for member in members}
    members += [
        MemberHealth(
            None, ServerStats(ServerRole.UNKNOWN), address.id, address.votes, in_profile=False
        )
        for address in addresses
        if address.id not in found
    ]
    order = {endpoint: position for position, endpoint in enumerate([*poll.srvr, None])}
    return sorted(
        members, key=lambda m: (m.votes is None, m.votes is None or m.id, order[m.endpoint])
    )


def _add_or_merge(new: MemberHealth, members: list[MemberHealth], hosts: ResolvedHosts) -> None:
    assert new.endpoint
    for position, old in enumerate(members):
        assert old.endpoint
        same_id = new.id == old.id and new.id is not None
        # Standalone servers all have the same id.
        if (same_id and ServerRole.STANDALONE not in (old.role, new.role)) or hosts.same(
            new.endpoint, old.endpoint
        ):
            members[position] = old._replace(
                aliases=(*old.aliases, new.endpoint),
                in_profile=old.in_profile or new.in_profile,
                problem=old.problem or (new.problem if new.in_profile else None),
            )
            return
    members.append(new)


def _address_at(
    endpoint: Endpoint, addresses: Sequence[MemberAddress], hosts: ResolvedHosts
) -> MemberAddress | None:
    exact = [
        s for s in addresses if s.endpoint and not s.guessed and hosts.same(s.endpoint, endpoint)
    ]
    on_host = [s for s in addresses if s.host and hosts.same_host(s.host, endpoint.host)]
    if len(exact) == 1:
        return exact[0]
    return on_host[0] if len(on_host) == 1 and on_host[0].guessed else None


def _conf_and_mntr(poll: HealthPoll, endpoint: Endpoint) -> tuple[Conf, Reply]:
    def reply(word: str) -> Reply:
        found = poll.other_replies.get((endpoint, word), "")
        return "" if isinstance(found, ZkuiError) else found

    conf, mntr, hosts = reply("conf"), reply("mntr"), poll.hosts
    shares_host = any(
        hosts.same_host(other.host, endpoint.host) and other.port != endpoint.port
        for other in poll.srvr
    )
    if shares_host and read_conf(conf).client_port != endpoint.port:
        # The one admin_port of a host belongs to just one of the servers there.
        conf, mntr = (found if isinstance(found, str) else "" for found in (conf, mntr))
    elif shares_host and isinstance(conf, str) and not isinstance(mntr, str):
        mntr = ""
    return read_conf(conf), mntr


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
    if missing := [str(m.endpoint) for m in members if m.endpoint and not m.in_profile]:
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
