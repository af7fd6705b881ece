"""Where to ask the members: the profile's hosts, and those that only the configuration names."""

import contextlib
import ipaddress
import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from zkui import background
from zkui.connections import dial
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.hosts import parse_hosts
from zkui.connections.profile import Endpoint, Profile
from zkui.connections.session import State
from zkui.ensemble import membership
from zkui.ensemble.membership import Member
from zkui.errors import ZkuiError

_LOOKUP_SECONDS = 1.0


class MemberAddress(NamedTuple):
    """A member of the configuration, and where this profile can reach it."""

    id: int
    votes: bool
    host: str | None
    endpoint: Endpoint | None
    guessed: bool
    """Whether the port is a guess, taken from the profile. Silence there proves nothing."""


class ResolvedHosts:
    """The IP addresses of host names, for telling whether two names mean one server."""

    def __init__(self, profile: Profile) -> None:
        self._is_tunnelled = profile.ssh is not None
        self._addresses: dict[str, set[str]] = {}

    def look_up(self, host: str) -> None:
        if self._is_tunnelled:
            return  # A name may mean another machine on the far side of the tunnel.
        with contextlib.suppress(ZkuiError):
            self._addresses[host] = {found[0] for _, found in dial.look_up(Endpoint(host))}

    def same_host(self, a: str, b: str) -> bool:
        known = self._addresses
        return a.lower() == b.lower() or not known.get(a, set()).isdisjoint(known.get(b, ()))

    def same(self, a: Endpoint, b: Endpoint) -> bool:
        return a.port == b.port and self.same_host(a.host, b.host)


def members_of(profile: Profile, client: Client | None) -> list[Endpoint]:
    """The profile's hosts and the configuration's members. A server with two names comes once."""
    members: Sequence[Member] = ()
    if client and client.state is State.CONNECTED:
        with contextlib.suppress(ZkuiError):
            members = membership.read(client).members
    found = [*profile.hosts, *(s.endpoint for s in addresses_of(members, profile) if s.endpoint)]
    resolved, threads = ResolvedHosts(profile), background.ThreadGroup("host lookup")
    for host in {endpoint.host for endpoint in found}:
        threads.start(partial(resolved.look_up, host))
    threads.wait(time.monotonic() + _LOOKUP_SECONDS)
    return [a for n, a in enumerate(found) if not any(resolved.same(a, b) for b in found[:n])]


def address_notes(client: Client) -> list[str]:
    """Notes that say why `members_of` may have missed a member."""
    if client.lacks(Capability.MEMBER_LIST):
        return ["Before ZooKeeper 3.5, only the profile's hosts can be asked."]
    return []


def addresses_of(members: Sequence[Member], profile: Profile) -> list[MemberAddress]:
    """Where each member takes clients. Keeper's configuration never says, so that is a guess."""
    ports = {endpoint.port for endpoint in profile.hosts}
    places = [_host_and_port(member) for member in members]
    hosts = [host for host, _ in places]
    addresses = []
    for member, (host, port) in zip(members, places, strict=True):
        # The configuration names the plain port, unless one port serves both.
        guessed = port is None or bool(profile.tls and port not in ports)
        if guessed:
            port = min(ports) if len(ports) == hosts.count(host) == 1 else None
            if len(members) == len(profile.hosts) == 1:
                host, port = profile.hosts[0]  # A lone member often calls itself localhost.
        endpoint = Endpoint(host, port) if host and port else None
        addresses.append(MemberAddress(member.id, member.votes, host, endpoint, guessed))
    return addresses


def _host_and_port(member: Member) -> tuple[str | None, int | None]:
    """A member's host and client port. Each is None if it is of no use from another machine."""
    peer = _endpoint(member.address.partition("|")[0].rpartition(":")[0])
    host = peer.host if peer and not _is_wildcard(peer.host) else None
    address = (member.client_address or "").partition(";")[0]
    client = _endpoint(f"0.0.0.0:{address}" if address.isdigit() else address)
    if client is None:
        return host, None
    if _is_wildcard(client.host):
        return host, client.port
    if _is_loopback(client.host) and not (host and _is_loopback(host)):
        return host, None
    return client


def _endpoint(text: str) -> Endpoint | None:
    try:
        return parse_hosts(text)[0]
    except ZkuiError:
        return None


def _is_wildcard(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_unspecified
    return False


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"
