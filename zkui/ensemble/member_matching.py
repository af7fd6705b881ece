"""Matches the polled addresses to the configuration's members, so that a server comes once."""

from collections.abc import Mapping, Sequence

from zkui.connections.profile import Endpoint, Profile
from zkui.ensemble.admin_queries import Reply
from zkui.ensemble.health_poll import HealthPoll
from zkui.ensemble.member_addresses import MemberAddress, ResolvedHosts
from zkui.ensemble.server_stats import (
    SERVING,
    SILENT,
    Conf,
    ServerRole,
    ServerStats,
    read_conf,
    with_mntr,
)
from zkui.ensemble.verdict import MemberHealth
from zkui.errors import ZkuiError


def match_members(
    poll: HealthPoll, profile: Profile, earlier_ids: Mapping[Endpoint, int]
) -> list[MemberHealth]:
    """Each member of the configuration, and each address that is not known to be one of them.

    Only a server that serves tells its id. `earlier_ids` has those of the ones that no longer do.
    """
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
        if number is None and stats.role not in SERVING:
            number = earlier_ids.get(endpoint)
        is_own = bool(address and address.id == number)
        member = MemberHealth(endpoint, stats, number, votes.get(number), listed, problem)
        # A load balancer may pass each question to another member, so prefer a member's own.
        silence = (stats.role in SILENT, stats.role is ServerRole.UNKNOWN)
        ranked.append(((*silence, not is_own, not listed), member))

    members: list[MemberHealth] = []
    for _, member in sorted(ranked, key=lambda pair: pair[0]):
        _add_or_merge(member, members, hosts)
    found = {member.id for member in members}
    members += [_unasked(a.id, a.votes) for a in addresses if a.id not in found]
    if _profile_lists_all(members):
        members = _by_elimination(members, poll)
    order = {endpoint: position for position, endpoint in enumerate([*poll.srvr, None])}
    return sorted(
        members, key=lambda m: (m.votes is None, m.votes is None or m.id, order[m.endpoint])
    )


def one_per_server(members: Sequence[MemberHealth]) -> list[MemberHealth]:
    """The members to show: one that an address of unknown id may stand for is left out.

    That is a presumption, so the verdict does not rest on it.
    """
    shown, lists_all = list(members), _profile_lists_all(members)
    for address in _unidentified(members):
        others = [m for m in shown if not m.in_profile]
        alike = [m for m in others if lists_all and m.role is address.role]
        if twins := alike or [m for m in others if m.endpoint is None]:
            shown.remove(twins[0])
    if sum(m.endpoint is None for m in shown) == sum(m.endpoint is None for m in members):
        return shown
    # It is known how many members were not asked, but not which.
    return [m for m in shown if m.endpoint] + [_unasked() for m in shown if not m.endpoint]


def _unasked(number: int | None = None, votes: bool | None = None) -> MemberHealth:
    return MemberHealth(None, ServerStats(ServerRole.UNKNOWN), number, votes, in_profile=False)


def _unidentified(members: Sequence[MemberHealth]) -> list[MemberHealth]:
    return [member for member in members if member.in_profile and member.id is None]


def _profile_lists_all(members: Sequence[MemberHealth]) -> bool:
    """Whether the profile has just as many addresses of unknown id as it lacks members."""
    return len(_unidentified(members)) == sum(not member.in_profile for member in members)


def _by_elimination(members: Sequence[MemberHealth], poll: HealthPoll) -> list[MemberHealth]:
    """Count a member that does not serve once, though it was sought at two addresses."""
    guessed = {address.id: address.endpoint for address in poll.addresses if address.guessed}
    failing = [m for m in _unidentified(members) if m.role not in SERVING]
    missing = [m for m in members if not m.in_profile and m.id in guessed and m.role not in SERVING]
    if len(failing) == len(missing) == 1:
        identified = failing[0]._replace(id=missing[0].id, votes=missing[0].votes)
        return [identified, *(m for m in members if m not in (*failing, *missing))]
    # Either the profile's addresses already show these failures, or no guess has been of use,
    # as when the members talk on a network of their own.
    tried = [poll.srvr[endpoint].stats.role for endpoint in guessed.values() if endpoint]
    if len(failing) >= len(missing) or all(role in SILENT for role in tried):
        return [_unasked(m.id, m.votes) if m in missing else m for m in members]
    return list(members)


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
