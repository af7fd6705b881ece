"""What an ACL allows this session, as far as a client can tell."""

import contextlib
import functools

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import Unsupported
from zkui.znodes.acl import ALL, OPEN, READ, Acl, AclEntry, digest_id


class Identity:
    """Before 3.7 a server does not say who it takes a session for, so only logins are known."""

    def __init__(self, client: Client) -> None:
        self._client = client
        logins = (login.partition(":") for scheme, login in client.logins if scheme == "digest")
        self.digests = [digest_id(user, password) for user, _, password in logins]
        """The ids that its digest logins have in ACLs."""
        self._known = {("world", "anyone"), ("auth", ""), *(("digest", d) for d in self.digests)}
        self._verdicts: dict[tuple[Acl, int], bool] = {}

    def is_allowed(self, acl: Acl, needed: int) -> bool:
        """False also where it cannot be told. A super user is allowed regardless."""
        if (acl, needed) not in self._verdicts:
            granted = 0
            for entry in acl:
                if entry.permissions & needed & ~granted and self._is_me(entry):
                    granted |= entry.permissions
            self._verdicts[acl, needed] = granted & needed == needed
        return self._verdicts[acl, needed]

    def entry(self) -> AclEntry | None:
        """An entry that gives everything to this session, and to as few others as can be."""
        if self.digests:
            return AclEntry("digest", self.digests[0], ALL)
        narrowest = sorted(self._reported, key=lambda identity: identity[0] == "ip")
        return AclEntry(*narrowest[0], ALL) if narrowest else None

    def opened(self, acl: Acl) -> Acl | None:
        """The ACL with `entry()` added, or None if only showing the node to everyone would do.

        A session that has no entry of its own gets the world's, where it may read already.
        """
        entry = self.entry() or (OPEN[0] if self.is_allowed(acl, READ) else None)
        return (*acl, entry) if entry else None

    @functools.cached_property
    def _reported(self) -> list[tuple[str, str]]:
        with contextlib.suppress(Unsupported):
            identities = self._client.call(requests.who_am_i())
            return [found for found in identities if found.scheme in ("ip", "sasl", "x509")]
        # The server's own rules may shorten a name with a host or a realm.
        user = self._client.sasl_user
        return [("sasl", user)] if user and not set(user) & set("/@") else []

    def _is_me(self, entry: AclEntry) -> bool:
        if (entry.scheme, "" if entry.scheme == "auth" else entry.id) in self._known:
            return True
        if entry.scheme == "ip":
            return any(_covers(entry.id, id) for scheme, id in self._reported if scheme == "ip")
        return entry.scheme != "digest" and (entry.scheme, entry.id) in self._reported


def _covers(network: str, address: str) -> bool:
    import ipaddress

    try:
        return ipaddress.ip_address(address) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        return False
