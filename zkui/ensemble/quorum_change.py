"""Previews what adding or removing members would do to the quorum, and commits the change."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoAuth, OutcomeUnknown, Refused
from zkui.connections.profile import Profile
from zkui.ensemble import membership
from zkui.ensemble.admin_queries import AdminQueries, ClosedWithoutAnswer
from zkui.ensemble.member_addresses import MemberAddress, addresses_of
from zkui.ensemble.membership import OBSERVER, VOTER, Member, Membership, Reconfiguration
from zkui.ensemble.server_stats import IN_QUORUM, ServerRole, read_srvr
from zkui.errors import InputError, ZkuiError
from zkui.znodes import units
from zkui.znodes.printable import printable

_HOST = r"(?:\[[0-9a-f:.]+\]|[a-z0-9_][a-z0-9_.-]*)"
_PEER = rf"{_HOST}:[0-9]{{1,5}}:[0-9]{{1,5}}"
_MEMBER = re.compile(
    rf"(?:server\.)?([0-9]{{1,18}})\s*=\s*({_PEER}(?:\|{_PEER})*)(?::({VOTER}|{OBSERVER}))?"
    rf";(?:({_HOST}):)?([0-9]{{1,5}})"
)

States = Mapping[Member, ServerRole]


class Quorum(NamedTuple):
    voters: int
    up: int
    unknown: int
    """Voters that cannot be asked."""

    @classmethod
    def of(cls, members: Iterable[Member], states: States) -> "Quorum":
        voters = [states[member] for member in members if member.votes]
        return cls(
            len(voters),
            sum(state in IN_QUORUM for state in voters),
            voters.count(ServerRole.UNKNOWN),
        )

    @property
    def needed(self) -> int:
        return self.voters // 2 + 1

    @property
    def survives(self) -> int:
        """How many more voters can fail, counting only those known to be up."""
        return self.up - self.needed

    @property
    def is_lost(self) -> bool:
        return self.up + self.unknown < self.needed


class Preview(NamedTuple):
    change: Reconfiguration
    steps: list[str]
    before: Quorum
    after: Quorum
    warnings: list[str]


def parse_member(text: str) -> Member:
    if not (match := _MEMBER.fullmatch(text.strip().lower())):
        raise InputError(
            f"'{printable(text)}' is not a member. Write ID=host:2888:3888;2181, "
            "with :observer before the semicolon for one that does not vote."
        )
    number, peers, role, host, port = match.groups()
    ports = [port, *(p for peer in peers.split("|") for p in peer.split(":")[-2:])]
    if not all(0 < int(p) < 65536 for p in ports):
        raise InputError("A port must be a number from 1 to 65535.")
    return Member(int(number), peers, role or VOTER, f"{host or '0.0.0.0'}:{port}")


def spell(member: Member) -> str:
    clients = f";{member.client_address}" if member.client_address else ""
    return f"server.{member.id}={member.address}:{member.role}{clients}"


def states_of(client: Client, members: Sequence[Member]) -> dict[Member, ServerRole]:
    """Ask each member for its present role."""
    addresses = addresses_of(members, client.profile)
    queries = AdminQueries(client.profile, client.credentials)
    replies = queries.ask_all("srvr", (a.endpoint for a in addresses if a.endpoint))

    def state(address: MemberAddress) -> ServerRole:
        reply = replies[address.endpoint] if address.endpoint else ""
        if isinstance(reply, ClosedWithoutAnswer):
            return ServerRole.SERVING if address.endpoint == client.endpoint else ServerRole.UNKNOWN
        if isinstance(reply, ZkuiError):
            return ServerRole.UNKNOWN if address.guessed else ServerRole.DOWN
        if not (stats := read_srvr(reply)):
            return ServerRole.UNKNOWN
        # Keeper calls both its only member and an observer standalone.
        is_alone = stats.is_keeper and stats.role is ServerRole.STANDALONE
        return ServerRole.SERVING if is_alone else stats.role

    return dict(zip(members, map(state, addresses), strict=True))


def preview(
    client: Client, config: Membership, joining: Sequence[Member], leaving: Sequence[int]
) -> Preview:
    """Work out a change to this version of the configuration. Raises if it loses the quorum."""
    client.require(Capability.RECONFIG)
    old = {member.id: member for member in config.members}
    _check(config, old, joining, leaving)
    new = {n: member for n, member in old.items() if n not in leaving}
    new |= {member.id: member for member in joining}
    states = states_of(client, [*old.values(), *joining])
    before, after = Quorum.of(old.values(), states), Quorum.of(new.values(), states)
    if not after.voters:
        raise Refused("Refused: no voter would be left.")
    if after.is_lost:
        raise Refused(
            f"Refused: the quorum would be lost. It would need {after.needed} of "
            f"{units.count(after.voters, 'voter')}, with only {after.up} up. "
            "Start the members that are down, or remove those first."
        )
    steps = [f"Remove {spell(old[number])}" for number in leaving]
    steps += [f"{'Replace with' if m.id in old else 'Add'} {spell(m)}" for m in joining]
    warnings = _quorum_warnings(before, after)
    for member in joining:
        if member.id in old:
            warnings.append(f"Member {member.id} exists already, as {spell(old[member.id])}.")
        if states[member] not in IN_QUORUM:
            warnings.append(f"Member {member.id} is not known to be up: it is {states[member]}.")
    if any(states[m] is ServerRole.LEADER and new.get(n) != m for n, m in old.items()):
        warnings.append("This changes the leader: clients may be cut off while another takes over.")
    change = Reconfiguration(
        ",".join(map(spell, joining)), ",".join(map(str, leaving)), version=int(config.version, 16)
    )
    return Preview(change, steps, before, after, warnings)


def question(profile: Profile, change: Preview) -> str:
    where = f"the protected profile {profile.name}" if profile.protected else profile.name
    survives = units.count(max(change.after.survives, 0), "failure")
    return f"Afterwards {where} survives {survives}. Undo cannot revert it. Go ahead?"


def commit(client: Client, agreed: Preview) -> Membership:
    try:
        return membership.reconfigure(client, agreed.change, confirmed=True)
    except BadVersion:
        raise ZkuiError(
            "The membership has changed since it was shown, so nothing was done. Look at it again."
        ) from None
    except NoAuth:
        raise ZkuiError(
            f"Permission denied: it takes the super user, or write on {membership.CONFIG}."
        ) from None
    except OutcomeUnknown:
        raise OutcomeUnknown(
            "The connection was lost before the answer, as can happen when the leader changes. "
            "Look at the members to see whether the change was made."
        ) from None


def _check(
    config: Membership, old: Mapping[int, Member], joining: Sequence[Member], leaving: Sequence[int]
) -> None:
    if not old:
        raise Refused("A standalone server cannot be reconfigured.")
    if membership.is_weighted(config.text):
        raise Refused("This ensemble has groups or weights. Change it with `reconfig -file`.")
    named = [*leaving, *(member.id for member in joining)]
    for number in named:
        if named.count(number) > 1:
            raise InputError(f"Member {number} is named twice.")
        # The server would accept it, and change nothing.
        if number in leaving and number not in old:
            raise InputError(f"There is no member {number}.")


def _quorum_warnings(before: Quorum, after: Quorum) -> list[str]:
    if after.survives < 0:
        return [
            f"THE QUORUM MAY BE LOST: it needs {after.needed}, and only {after.up} are known to be "
            "up. The others have no client address that zkui can ask."
        ]
    if after.survives == 0:
        return ["AFTER THIS, ONE MORE FAILURE STOPS THE ENSEMBLE."]
    return ["The ensemble will survive fewer failures."] if after.survives < before.survives else []
